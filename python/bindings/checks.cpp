// Rules, snapshots and diffs.
#include <tilecheck/diff.h>
#include <tilecheck/gate.h>
#include <tilecheck/judge.h>

#include "support.h"

namespace tilecheck::python {
namespace {

using Strings = std::vector<std::string>;

Verdict judge_rule(const Report& report, const std::string& rule, const std::optional<Report>& baseline) {
  return without_gil([&] { return baseline ? Rules({rule}).judge(report, *baseline) : Rules({rule}).judge(report); });
}

GateResult check_rules(const std::string& name, const Report& report, const Strings& rules,
                       const std::optional<Report>& baseline) {
  return without_gil([&] { return check_report(name, report, rules, baseline); });
}

Verdict judge_snapshot(const Report& report, const Path& path, const Strings& metrics, const Strings& tolerances,
                       bool update, const std::string& update_flag) {
  return without_gil([&] { return match_snapshot(report, path, {metrics, tolerances, update, update_flag}); });
}

// Both give the text, and the warnings that were heard on the way.
template <class Subject, class Diff>
auto diff_with(Diff diff) {
  return [diff](const Subject& before, const Subject& after, const Strings& metrics, std::size_t most_ops,
                DiffFormat format, OpenOptions open) {
    Strings warnings;
    open.warn = [&](const std::string& warning) { warnings.push_back(warning); };
    const std::string text = without_gil([&] { return diff(before, after, {metrics, most_ops, format, open}); });
    return std::pair(to_str(text), warnings);
  };
}

void bind_results(nb::module_& module) {
  nb::class_<Verdict>(module, "Verdict")
      .def_ro("passed", &Verdict::passed)
      .def_ro("notable", &Verdict::notable)
      .def_prop_ro("message", [](const Verdict& self) { return to_str(self.message); });

  nb::enum_<Outcome>(module, "Outcome")
      .value("PASSED", Outcome::kPassed)
      .value("FAILED", Outcome::kFailed)
      .value("BAD_INPUT", Outcome::kBadInput)
      .value("DEVICE_FAILED", Outcome::kDeviceFailed)
      .value("INTERNAL_ERROR", Outcome::kInternalError);
  nb::class_<CaseResult>(module, "CaseResult")
      .def_ro("outcome", &CaseResult::outcome)
      .def_prop_ro("message", [](const CaseResult& self) { return to_str(self.message); });
  nb::class_<SuiteResult>(module, "SuiteResult")
      .def_ro("cases", &SuiteResult::cases)
      .def("brief_text", [](const SuiteResult& self) { return to_str(to_text(self, true)); });
  nb::class_<GateResult>(module, "GateResult")
      .def_ro("suites", &GateResult::suites)
      .def_prop_ro("outcome", [](const GateResult& self) { return overall_outcome(self.suites); })
      .def("text", [](const GateResult& self) { return to_str(self.text()); });
}

}  // namespace

void bind_checks(nb::module_& module) {
  bind_results(module);
  module.def("judge_rule", judge_rule, nb::arg(), nb::arg(), nb::arg().none());
  module.def("check_rules", check_rules, nb::arg(), nb::arg(), nb::arg(), nb::arg().none());
  module.def("judge_snapshot", judge_snapshot);
  module.def("snapshot_suffix", [](const Report& report) { return snapshot_file_name("", report); });

  nb::enum_<DiffFormat>(module, "DiffFormat")
      .value("text", DiffFormat::kText)
      .value("markdown", DiffFormat::kMarkdown)
      .value("json", DiffFormat::kJson);
  module.def("diff_reports", diff_with<Report>(&diff_reports));
  module.def("diff_files", diff_with<Path>(&diff_files));
}

}  // namespace tilecheck::python
