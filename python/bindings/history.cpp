#include <tilecheck/history.h>

#include "support.h"

namespace tilecheck::python {
namespace {

void bind_history_requests(nb::module_& module) {
  nb::class_<HistoryAddOptions>(module, "HistoryAddOptions")
      .def(nb::init<>())
      .def_rw("commit", &HistoryAddOptions::commit)
      .def_rw("branch", &HistoryAddOptions::branch)
      .def_rw("time", &HistoryAddOptions::time)
      .def_rw("model", &HistoryAddOptions::model)
      .def_rw("device", &HistoryAddOptions::device)
      .def_rw("config", &HistoryAddOptions::config)
      .def_rw("tags", &HistoryAddOptions::tags)
      .def_rw("versions", &HistoryAddOptions::versions)
      .def_rw("keep_reports", &HistoryAddOptions::keep_reports)
      .def_rw("higher_is_better", &HistoryAddOptions::higher_is_better)
      .def_rw("lower_is_better", &HistoryAddOptions::lower_is_better);
  nb::class_<HistorySelection>(module, "HistorySelection")
      .def(nb::init<>())
      .def_rw("model", &HistorySelection::model)
      .def_rw("metric", &HistorySelection::metric)
      .def_rw("device", &HistorySelection::device)
      .def_rw("tags", &HistorySelection::tags)
      .def_rw("branch", &HistorySelection::branch)
      .def_rw("commit", &HistorySelection::commit);
}

void bind_history_results(nb::module_& module) {
  nb::class_<HistoryAdded>(module, "HistoryAdded")
      .def_ro("new_runs", &HistoryAdded::new_runs)
      .def_ro("notes", &HistoryAdded::notes);
  nb::class_<HistoryVerdict>(module, "HistoryVerdict")
      .def_ro("passed", &HistoryVerdict::passed)
      .def_ro("suites", &HistoryVerdict::suites)
      .def_ro("summary", &HistoryVerdict::summary);
  nb::class_<HistoryPoint>(module, "HistoryPoint")
      .def_ro("value", &HistoryPoint::value)
      .def_ro("commit", &HistoryPoint::commit)
      .def_ro("time", &HistoryPoint::time);
  nb::class_<HistorySeries>(module, "HistorySeries")
      .def_ro("subject", &HistorySeries::subject)
      .def_prop_ro("metric", [](const HistorySeries& self) { return self.metric.name; })
      .def_ro("figures", &HistorySeries::figures)
      .def_ro("points", &HistorySeries::points);
}

using Tolerances = std::vector<std::string>;

}  // namespace

void bind_history(nb::module_& module) {
  bind_history_requests(module);
  bind_history_results(module);
  nb::class_<History>(module, "History")
      .def(nb::init<Path>())
      .def("add",
           [](History& self, const Report& report, const HistoryAddOptions& options) {
             return without_gil([&] { return self.add(report, options); });
           })
      .def("add_file",
           [](History& self, const Path& path, const HistoryAddOptions& options) {
             return without_gil([&] { return self.add_files({path}, options); });
           })
      .def("gate",
           [](const History& self, const HistorySelection& selection, const Tolerances& tolerances) {
             return without_gil([&] { return self.gate({selection, tolerances}); });
           })
      .def("accept",
           [](History& self, const HistorySelection& selection, const Tolerances& tolerances) {
             return without_gil([&] { return self.accept({selection, tolerances}); });
           })
      .def("drop", [](History& self, const HistorySelection& selection) { without_gil([&] { self.drop(selection); }); })
      .def("series",
           [](const History& self, const HistorySelection& selection) {
             return without_gil([&] { return self.series(selection); });
           })
      .def("report",
           [](const History& self, const std::string& night, const HistorySelection& selection) {
             return without_gil([&] { return self.report(night, selection); });
           })
      .def("diff",
           [](const History& self, const std::string& before, const std::string& after,
              const HistorySelection& selection) {
             return to_str(without_gil([&] { return self.diff(before, after, selection); }));
           })
      .def("changes", [](const History& self, const HistorySelection& selection) {
        return to_str(without_gil([&] { return self.list_changes(selection); }));
      });
}

}  // namespace tilecheck::python
