#include <tilecheck/device.h>
#include <tilecheck/views.h>

#include "support.h"

namespace tilecheck::python {
namespace {

// For a function that writes a whole report out as text.
template <class View>
auto text_view(View view) {
  return [view](const Report& report) { return to_str(without_gil([&] { return std::invoke(view, report); })); };
}

Report decode_report(const nb::bytes& bytes, const std::string& origin) {
  const std::string_view view(bytes.c_str(), bytes.size());
  return without_gil([&] { return Report::decode(view, origin); });
}

}  // namespace

void bind_reports(nb::module_& module) {
  nb::class_<Report>(module, "Report")
      .def_static("decode", decode_report)
      .def_static("from_driver",
                  [](const std::string& reply) { return without_gil([&] { return report_from_driver(reply); }); })
      .def("to_cbor", [](const Report& self) { return to_bytes(without_gil([&] { return self.to_cbor(); })); })
      .def("to_json", text_view(&Report::to_json))
      .def("summary", text_view(&Report::summary))
      .def("summary_html", text_view(summary_html))
      .def("ops_json", text_view(ops_json))
      .def("save", [](const Report& self, const Path& path) { without_gil([&] { self.save(path); }); })
      .def("metric",
           [](const Report& self, const std::string& query) { return without_gil([&] { return self.metric(query); }); })
      .def("metrics", [](const Report& self) { return without_gil([&] { return self.metrics(); }); })
      .def_prop_ro("label", &Report::label)
      .def_prop_ro("warnings", [](const Report& self) { return self.data().warnings; })
      .def_prop_ro("model_name", [](const Report& self) { return self.data().model ? self.data().model->name : ""; });
}

}  // namespace tilecheck::python
