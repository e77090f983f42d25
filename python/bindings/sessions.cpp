// Options, devices, sessions and verification.
#include <tilecheck/fit.h>
#include <tilecheck/open.h>
#include <tilecheck/verify.h>

#include "support.h"

namespace tilecheck::python {
namespace {

void bind_options(nb::module_& module) {
  nb::enum_<AnchorKind>(module, "AnchorKind")
      .value("ALL", AnchorKind::kAll)
      .value("FINAL", AnchorKind::kFinal)
      .value("EVERY_N", AnchorKind::kEveryN)
      .value("SUM", AnchorKind::kSum);
  nb::class_<Options>(module, "Options")
      .def(nb::init<>())
      .def("set", [](Options& self, const std::string& key, const std::string& value) { self.set(key, value); })
      .def("add_plugin", [](Options& self, const Path& path) { self.plugins.push_back(path); })
      .def("add_anchor", [](Options& self, const std::string& tensor, AnchorKind kind, int period) {
        self.anchors.push_back({tensor, kind, period});
      });
  nb::class_<OpenOptions>(module, "OpenOptions")
      .def(nb::init<>())
      .def_rw("format", &OpenOptions::format)
      .def_rw("device", &OpenOptions::device)
      .def_rw("options", &OpenOptions::options)
      .def_rw("devices", &OpenOptions::devices);
}

void bind_devices(nb::module_& module) {
  nb::enum_<Capability>(module, "Capability")
      .value("tile_model", kTileModel)
      .value("cycles", kCycles)
      .value("measured_time", kMeasuredTime)
      .value("execution", kExecution)
      .value("hardware", kHardware)
      .value("own_passes", kOwnPasses);
  nb::class_<DeviceInfo>(module, "DeviceInfo")
      .def_ro("name", &DeviceInfo::name)
      .def_ro("ipus", &DeviceInfo::ipus)
      .def("has", [](const DeviceInfo& self, Capability capability) { return self.has(capability); })
      .def("honours", &DeviceInfo::honours);
  nb::class_<DeviceCache>(module, "DeviceCache")
      .def(nb::init<>())
      .def("info", [](const DeviceCache& self, const std::string& name) {
        return without_gil([&] { return self.open(name)->info(); });
      });
  module.def("require_device", require_device);
}

Session session_of_model(const Model& model, const OpenOptions& open) {
  return without_gil([&] { return Session(model, open.devices.open(open.device), open.options); });
}

Session session_of_file(const Path& path, const OpenOptions& open) {
  return without_gil([&] { return open_session(path, open); });
}

Tensors run_session(Session& session, const Tensors& inputs, const std::string& name) {
  return without_gil([&] { return session.run(inputs, name); });
}

Tensors compare_session(Session& session, const Tensors& inputs, const Tensors& expected,
                        const std::optional<Model>& reference, const std::string& name) {
  return without_gil([&] { return session.compare(inputs, {expected, reference}, name); });
}

void bind_fit(nb::module_& module) {
  nb::class_<Fit>(module, "Fit")
      .def_ro("fits", &Fit::fits)
      .def_ro("ipus", &Fit::ipus)
      .def_ro("dims", &Fit::dims)
      .def_prop_ro("limit", [](const Fit& self) { return to_str(self.limit); })
      .def_prop_ro("report", [](const Fit& self) { return self.report; });
  module.def("fit", [](const Model& model, const OpenOptions& open, const std::string& grow,
                       const std::vector<std::pair<std::string, std::string>>& formulas, bool keeps_ipus) {
    return without_gil(
        [&] { return fit(model, *open.devices.open(open.device), open.options, {grow, formulas, keeps_ipus}); });
  });
}

void bind_session(nb::module_& module) {
  nb::class_<Model>(module, "Model")
      .def_static("load", [](const Path& path) { return without_gil([&] { return Model::load(path); }); })
      .def_static("from_bytes",
                  [](const nb::bytes& bytes) { return Model::from_bytes({bytes.c_str(), bytes.size()}); });
  nb::class_<Session>(module, "Session")
      .def_static("of_model", session_of_model)
      .def_static("of_file", session_of_file)
      .def("prepare", [](Session& self) { without_gil([&] { self.prepare(); }); })
      .def("inputs", &Session::inputs)
      .def("random_inputs", [](const Session& self) { return without_gil([&] { return random_inputs(self); }); })
      .def("run", run_session)
      .def("compare", compare_session, nb::arg(), nb::arg(), nb::arg().none(), nb::arg())
      .def("report", [](const Session& self) { return without_gil([&] { return self.report(); }); })
      .def("summary",
           [](Session& self, bool reset) { return to_str(without_gil([&] { return self.summary(reset); })); })
      .def("serialized_graph",
           [](const Session& self) { return to_bytes(without_gil([&] { return self.serialized_graph(); })); })
      .def("save_executable",
           [](const Session& self, const Path& path) { without_gil([&] { self.save_executable(path); }); });
  module.def("with_outputs", with_outputs);
  module.def("open", [](const std::vector<Path>& paths, const OpenOptions& options) {
    return without_gil([&] { return open(std::vector<std::string>(paths.begin(), paths.end()), options); });
  });
}

Verification verify_model(const Model& model, const OpenOptions& open, const std::string& against,
                          const Tensors& inputs, std::optional<double> relative, std::optional<double> absolute,
                          bool suggest, const std::optional<Model>& reference) {
  VerifyRequest request{.against = against, .inputs = inputs, .suggest = suggest, .reference = reference};
  if (relative || absolute)
    request.tolerance = {relative.value_or(Tolerance{}.relative), absolute.value_or(Tolerance{}.absolute)};
  return without_gil([&] { return verify(model, open.device, open.options, request); });
}

}  // namespace

void bind_sessions(nb::module_& module) {
  bind_devices(module);
  bind_options(module);
  bind_session(module);
  bind_fit(module);
  nb::class_<Verification>(module, "Verification")
      .def_prop_ro("passed", &Verification::passed)
      .def_prop_ro("message", [](const Verification& self) { return to_str(self.message()); })
      .def_ro("keep_in_float32", &Verification::keep_in_float32)
      .def_ro("warnings", &Verification::warnings);
  module.def("verify", verify_model, nb::arg(), nb::arg(), nb::arg(), nb::arg(), nb::arg().none(), nb::arg().none(),
             nb::arg(), nb::arg().none());
}

}  // namespace tilecheck::python
