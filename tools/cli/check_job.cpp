#include "cli/check_job.h"

#include <algorithm>
#include <atomic>
#include <mutex>
#include <thread>

#include "check/snapshot_check.h"
#include "cli/load.h"
#include "core/files.h"
#include "core/text.h"

namespace tilecheck::cli {
namespace {

// Runs one step of a job, and turns its error into a result.
void attempt(SuiteResult& suite, const std::string& name, const std::function<void()>& step) {
  try {
    step();
  } catch (const DeviceError& error) {
    suite.cases.push_back({name, Outcome::kDeviceFailed, error.what()});
  } catch (const std::bad_alloc&) {
    suite.cases.push_back({name, Outcome::kBadInput, "the host is out of memory\n  fix: lower --jobs"});
  } catch (const std::exception& error) {
    suite.cases.push_back({name, Outcome::kBadInput, error.what()});
  }
}

CaseResult result_of(const std::string& name, const Verdict& verdict) {
  return {name, verdict.passed ? Outcome::kPassed : Outcome::kFailed, verdict.message, verdict.notable};
}

class JobRun {
 public:
  explicit JobRun(const CheckJob& job) : job_(job), rules_(job.rules), suite_{job.name} {}

  SuiteResult run() {
    attempt(suite_, "loading", [&] { report_ = load_report(job_.file, job_.flags); });
    if (!report_) return suite_;
    attempt(suite_, "fits", [&] {
      // With no rules, this stands for the checks that loading made.
      if (!report_->fits() || (rules_.empty() && !job_.baseline_given))
        suite_.cases.push_back(result_of("is valid and fits", judge_fit(*report_)));
    });
    const std::size_t before_baseline = suite_.cases.size();
    if (!job_.baseline.empty() && (job_.baseline_given || has_baseline_rule()))
      attempt(suite_, "baseline", [&] { job_.accept ? accept() : load_baseline(); });
    const bool baseline_settled = suite_.cases.size() > before_baseline;  // Accepted, missing or unreadable.
    for (const Rule& rule : rules_)
      if (!rule.uses_baseline() || !baseline_settled)
        attempt(suite_, rule.text, [&] { suite_.cases.push_back(result_of(rule.text, verdict_of(rule))); });
    return suite_;
  }

 private:
  bool has_baseline_rule() const { return std::ranges::any_of(rules_, &Rule::uses_baseline); }

  Verdict verdict_of(const Rule& rule) const {
    if (baseline_report_) return judge(rule, *report_, *baseline_report_);
    Verdict verdict = judge(rule, *report_, baseline_snapshot_ ? &*baseline_snapshot_ : nullptr);
    if (!verdict.passed && rule.uses_baseline())
      verdict.message += baseline_snapshot_
                             ? "If that is intended, run with --accept and commit " + job_.baseline + ".\n"
                             : "Give one with --baseline FILE.\n";
    return verdict;
  }

  void load_baseline() {
    if (!file_exists(job_.baseline)) {
      suite_.cases.push_back({"baseline", Outcome::kFailed,
                              str_cat("There is no baseline ", job_.baseline, " (", report_->label(),
                                      ").\nRun with --accept to write it, and commit it.\n")});
      return;
    }
    if (is_snapshot_file(job_.baseline))
      baseline_snapshot_ = decode_snapshot(read_file(job_.baseline), job_.baseline);
    else
      baseline_report_ = load_report(job_.baseline, job_.flags);
    if (has_baseline_rule()) return;
    const std::vector<Rule> defaults = default_baseline_rules(
        *report_, baseline_report_ ? take_snapshot(*baseline_report_, Coverage::kBrief) : *baseline_snapshot_);
    if (defaults.empty())
      throw InputError({.where = job_.baseline,
                        .what = "has no leading metric in common with " + job_.file,
                        .fix = "say what to compare, as in --expect 'METRIC <= baseline'"});
    rules_.insert(rules_.end(), defaults.begin(), defaults.end());
  }

  void accept() {
    if (file_exists(job_.baseline) && !is_snapshot_file(job_.baseline))
      throw InputError({.where = job_.baseline,
                        .what = "is not a snapshot, so --accept will not overwrite it",
                        .fix = "give --baseline a new file name"});
    std::vector<std::string> queries;
    for (const Rule& rule : rules_)
      if (rule.uses_baseline()) {
        judge(rule, *report_);  // Finds a wrong metric or unit now, not on the next run.
        queries.push_back(to_string(rule.query));
      }
    const bool wrote = save_snapshot(
        queries.empty() ? take_snapshot(*report_, Coverage::kBrief) : take_snapshot(*report_, queries), job_.baseline);
    suite_.cases.push_back(
        {"baseline", Outcome::kPassed,
         str_cat(job_.baseline, wrote ? " was written (" : " is up to date (", report_->label(), ")."), wrote});
  }

  const CheckJob& job_;
  std::vector<Rule> rules_;
  SuiteResult suite_;
  std::optional<Report> report_, baseline_report_;
  std::optional<Snapshot> baseline_snapshot_;
};

}  // namespace

std::vector<SuiteResult> run_check_jobs(const std::vector<CheckJob>& jobs, std::size_t threads,
                                        const std::function<void(std::size_t, const SuiteResult&)>& finished) {
  std::vector<SuiteResult> results(jobs.size());
  std::mutex reporting;
  std::exception_ptr reporting_error;
  for (const bool timed : {false, true}) {
    std::atomic<std::size_t> next = 0;
    const auto work = [&] {
      for (std::size_t i = next++; i < jobs.size(); i = next++) {
        if (jobs[i].flags.repeat.has_value() != timed) continue;
        results[i] = JobRun(jobs[i]).run();
        const std::scoped_lock lock(reporting);
        try {
          finished(i, results[i]);
        } catch (...) {
          reporting_error = std::current_exception();
        }
      }
    };
    std::vector<std::jthread> helpers;
    for (std::size_t i = 1; !timed && i < std::min(threads, jobs.size()); ++i) helpers.emplace_back(work);
    work();
  }
  if (reporting_error) std::rethrow_exception(reporting_error);
  return results;
}

std::vector<Flag> ResultFiles::after(std::vector<Flag> own) {
  own.insert(own.end(), {{"--junit", &junit, "Write the results as JUnit XML", "FILE"},
                         {"--markdown", &markdown, "Write a summary in Markdown", "FILE"}});
  return own;
}

Status ResultFiles::write(const std::vector<SuiteResult>& results, const std::string& title) const {
  if (!junit.empty()) print_or_write(junit, to_junit(results));
  if (!markdown.empty()) print_or_write(markdown, to_markdown(results, title));
  if (count_of(results, Outcome::kBadInput) > 0) return Status::kBadInput;
  if (count_of(results, Outcome::kDeviceFailed) > 0) return Status::kDeviceFailed;
  return count_of(results, Outcome::kFailed) > 0 ? Status::kFailed : Status::kPassed;
}

}  // namespace tilecheck::cli
