#include <algorithm>

#include "check/evidence.h"
#include "check/subject.h"
#include "check/verdict.h"
#include "core/files.h"
#include "core/text.h"
#include "import/model_pair.h"
#include "model/python_entry.h"
#include "report/output_metrics.h"

namespace tilecheck {
namespace {

class SubjectCheck {
 public:
  SubjectCheck(const Subject& subject, OpenOptions common)
      : subject_(subject), options_(std::move(common)), rules_(subject.rules), suite_{subject.name} {}

  SubjectCheck(const Subject& subject, const Report& report, std::optional<Report> baseline)
      : SubjectCheck(subject, {}) {
    report_ = report;
    baseline_report_ = std::move(baseline);
  }

  SuiteResult run() {
    if (!report_ && !attempt("loading", [&] { load(); })) return suite_;
    const bool only_limits_loss = !rules_.empty() && std::ranges::all_of(rules_, is_rule_on_loss) && !uses_baseline();
    if (!only_limits_loss && !attempt("evidence", [&] { require_whole_evidence(*report_, rules_); })) {
      std::erase_if(rules_, [](const Rule& rule) { return !is_rule_on_loss(rule) || rule.uses_baseline(); });
      apply_rules();
      return suite_;
    }
    // With nothing else to check, this stands for the checks that loading made.
    if (!report_->fits() || (rules_.empty() && !uses_baseline()))
      attempt("fits", [&] { add("is valid and fits", validity_and_fit()); });
    // A model that does not fit was not run, and has failed already.
    if (!report_->fits()) std::erase_if(rules_, [](const Rule& rule) { return is_output_metric(rule.query.metric); });
    if (uses_baseline()) settle_baseline();
    if (!uses_baseline() && !subject_.baseline.empty()) note_absent_baseline();
    apply_rules();
    return suite_;
  }

 private:
  // Runs one step, and turns its error into a result.
  bool attempt(const std::string& name, const std::function<void()>& step) {
    try {
      step();
      return true;
    } catch (const DeviceError& error) {
      suite_.cases.push_back({name, Outcome::kDeviceFailed, error.what()});
    } catch (const InternalError& error) {
      suite_.cases.push_back({name, Outcome::kInternalError, error.what()});
    } catch (const Error& error) {
      suite_.cases.push_back({name, Outcome::kBadInput, error.what()});
    } catch (const std::bad_alloc&) {
      suite_.cases.push_back({name, Outcome::kBadInput, "the host is out of memory\n  fix: lower --jobs"});
    } catch (const std::exception& error) {
      suite_.cases.push_back({name, Outcome::kInternalError, InternalError(error.what()).what()});
    }
    return false;
  }

  void add(const std::string& name, const Verdict& verdict) {
    suite_.cases.push_back(
        {name, verdict.passed ? Outcome::kPassed : Outcome::kFailed, verdict.message, verdict.notable});
  }

  void load() {
    options_.device = subject_.device;
    options_.run = subject_.run();
    options_.comparison = subject_.comparison();
    options_.options.plugins = subject_.settings.plugins;
    for (const auto& [key, value] : subject_.settings.options) options_.options.set(key, value);
    report_ = open(subject_.file, options_beside(subject_.file, subject_.baseline, options_));
    const ComparisonFiles asked = options_.comparison.value_or(ComparisonFiles{});
    const std::string format = format_of(subject_.file);
    if (!(asked.expected + asked.reference).empty() && !format.empty() && format != "onnx" && format != "executable")
      throw InputError({subject_.file, "is not a model, so it cannot be run against a reference", "name the model"});
  }

  Verdict validity_and_fit() const {
    if (knows_capacity(*report_)) return judge_fit(*report_);
    return {true, str_cat("It is valid (", report_->label(), "), and gives no capacity that it could exceed.\n")};
  }

  bool uses_baseline() const {
    if (baseline_report_) return true;
    return !subject_.baseline.empty() &&
           (subject_.baseline_use != BaselineUse::kIfThere || file_exists(subject_.baseline));
  }

  // It may never have been committed, or the section may have been renamed. A gate that has only fixed limits, and
  // keeps no baselines, needs no word of it.
  void note_absent_baseline() {
    if (!rules_.empty() && !is_folder(parent_folder(subject_.baseline))) return;
    add("baseline", {true,
                     str_cat("Nothing was compared, as there is no baseline ", subject_.baseline,
                             ".\nRun with --accept to write it, and commit it.\n"),
                     true});
  }

  // Rules that mention the baseline are dropped if it was just accepted, or is missing or unreadable.
  void settle_baseline() {
    if (subject_.baseline_use == BaselineUse::kAccept) {
      attempt("baseline", [&] { accept(); });
    } else if (!baseline_report_ && !file_exists(subject_.baseline) && python_entry(subject_.baseline).empty()) {
      add("baseline", {false, str_cat("There is no baseline ", subject_.baseline, " (", report_->label(),
                                      ").\nRun with --accept to write it, and commit it.\n")});
    } else if (attempt("baseline", [&] { take_up_baseline(); })) {
      return;
    }
    std::erase_if(rules_, [](const Rule& rule) { return rule.uses_baseline(); });
  }

  void open_baseline() {
    auto opened =
        open_snapshot_or_report(subject_.baseline, options_beside(subject_.baseline, subject_.file, options_));
    if (auto* snapshot = std::get_if<Snapshot>(&opened)) {
      baseline_snapshot_ = std::move(*snapshot);
    } else {
      baseline_report_ = std::get<Report>(opened);
    }
  }

  void take_up_baseline() {
    if (!baseline_report_) open_baseline();
    if (baseline_report_) {
      require_whole_baseline(*baseline_report_, rules_);
    } else {
      require_whole_baseline(*baseline_snapshot_, rules_);
    }
    if (std::ranges::none_of(rules_, &Rule::uses_baseline)) add_default_rules();
  }

  void add_default_rules() {
    const Snapshot baseline =
        baseline_report_ ? take_snapshot(*baseline_report_, Coverage::kBrief) : *baseline_snapshot_;
    const Verdict kept = judge_metrics_kept(*report_, baseline);
    if (!kept.passed) add("has the baseline's metrics", kept);
    const std::vector<Rule> defaults = default_baseline_rules(*report_, baseline);
    if (defaults.empty())
      throw InputError({.where = subject_.baseline,
                        .what = "has no leading metric in common with " + subject_.file,
                        .fix = "say what to compare, as in --expect 'METRIC <= baseline'"});
    rules_.insert(rules_.end(), defaults.begin(), defaults.end());
  }

  void accept() {
    const std::string& path = subject_.baseline;
    if (!python_entry(path).empty() || (file_exists(path) && !is_snapshot_file(path)))
      throw InputError({.where = path,
                        .what = "is not a snapshot, so --accept will not overwrite it",
                        .fix = "give --baseline a new file name"});
    std::vector<std::string> queries;
    for (const Rule& rule : rules_)
      if (rule.uses_baseline()) {
        judge(rule, *report_);  // Finds a wrong metric or unit now, not on the next run.
        queries.push_back(to_string(rule.query));
      }
    const bool wrote = save_snapshot(
        queries.empty() ? take_snapshot(*report_, Coverage::kBrief) : take_snapshot(*report_, queries), path);
    add("baseline", {true,
                     str_cat(path, wrote ? " was written (" : " is up to date (", report_->label(), ").",
                             queries.empty() ? " No rule mentions it, so no leading metric may get worse." : ""),
                     wrote});
  }

  void apply_rules() {
    for (const Rule& rule : rules_) attempt(rule.text, [&] { add(rule.text, verdict_of(rule)); });
  }

  Verdict verdict_of(const Rule& rule) const {
    if (baseline_report_) return judge(rule, *report_, *baseline_report_);
    Verdict verdict = judge(rule, *report_, baseline_snapshot_ ? &*baseline_snapshot_ : nullptr);
    if (!verdict.passed && rule.uses_baseline())
      verdict.message += baseline_snapshot_
                             ? "If that is intended, run with --accept and commit " + subject_.baseline + ".\n"
                             : "Give one with --baseline FILE.\n";
    return verdict;
  }

  const Subject& subject_;
  OpenOptions options_;
  std::vector<Rule> rules_;
  SuiteResult suite_;
  std::optional<Report> report_, baseline_report_;
  std::optional<Snapshot> baseline_snapshot_;
};

}  // namespace

SuiteResult check_subject(const Subject& subject, const OpenOptions& common) {
  return SubjectCheck(subject, common).run();
}

SuiteResult check_subject(const Subject& subject, const Report& report, const std::optional<Report>& baseline) {
  return SubjectCheck(subject, report, baseline).run();
}

}  // namespace tilecheck
