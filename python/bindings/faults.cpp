// reduce and hunt.
#include <tilecheck/faults.h>
#include <tilecheck/open.h>

#include "support.h"

namespace tilecheck::python {
namespace {

Suspect make_suspect(const OpenOptions& open, const std::string& against, std::optional<double> relative,
                     std::optional<double> absolute, std::optional<double> timeout) {
  Suspect suspect{.device = open.device, .options = open.options, .against = against, .timeout_seconds = timeout};
  if (relative || absolute)
    suspect.tolerance = {relative.value_or(Tolerance{}.relative), absolute.value_or(Tolerance{}.absolute)};
  return suspect;
}

FaultSearch reduce_model(const Model& model, const Suspect& suspect, const Path& out, const Tensors& inputs,
                         const std::string& check) {
  return without_gil([&] { return reduce(model, {out, inputs, check}, suspect); });
}

FaultSearch hunt_device(const Suspect& suspect, const Path& out, std::int64_t seed, std::optional<double> seconds,
                        std::optional<std::int64_t> count, std::pair<std::int64_t, std::int64_t> shard,
                        const std::optional<Model>& like, const std::vector<Path>& known) {
  const HuntRequest request{out, seed, seconds, count, shard.first, shard.second, like, {known.begin(), known.end()}};
  return without_gil([&] { return hunt(request, suspect); });
}

}  // namespace

void bind_faults(nb::module_& module) {
  const auto any = nb::arg();
  const auto optional = nb::arg().none();
  nb::class_<Suspect>(module, "Suspect").def_static("of", make_suspect, any, any, optional, optional, optional);
  nb::class_<Finding>(module, "Finding")
      .def_prop_ro("kind", [](const Finding& self) { return to_string(self.kind); })
      .def_prop_ro("folder", [](const Finding& self) { return Path(self.folder); })
      .def_prop_ro("detail", [](const Finding& self) { return to_str(self.detail); })
      .def_ro("blamed_pass", &Finding::pass)
      .def_ro("op_types", &Finding::op_types);
  nb::class_<FaultSearch>(module, "FaultSearch")
      .def_ro("findings", &FaultSearch::findings)
      .def_ro("warnings", &FaultSearch::warnings)
      .def_prop_ro("message", [](const FaultSearch& self) { return to_str(self.message()); });
  module.def("reduce", reduce_model);
  module.def("hunt", hunt_device, any, any, any, optional, optional, any, optional, any);
}

}  // namespace tilecheck::python
