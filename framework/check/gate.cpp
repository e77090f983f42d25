#include <tilecheck/gate.h>

#include <algorithm>
#include <atomic>
#include <mutex>
#include <set>
#include <thread>

#include "check/subject.h"
#include "core/text.h"

namespace tilecheck {
namespace {

// Takes results from several threads, and tells the job of them in the order of the subjects.
class OrderedResults {
 public:
  OrderedResults(const GateJob& job, std::size_t count) : job_(job), results_(count) {}

  void put(std::size_t index, SuiteResult result) {
    const std::scoped_lock lock(mutex_);
    results_[index] = std::move(result);
    for (; told_ < results_.size() && results_[told_]; ++told_) {
      try {
        if (job_.finished) job_.finished(*results_[told_], told_, results_.size());
      } catch (...) {
        listener_error_ = std::current_exception();
      }
    }
  }

  void warn(const std::string& warning) {
    const std::scoped_lock lock(mutex_);
    if (job_.warn && warned_.insert(warning).second) job_.warn(warning);
  }

  GateResult take() {
    if (listener_error_) std::rethrow_exception(listener_error_);
    GateResult all;
    for (std::optional<SuiteResult>& result : results_) all.suites.push_back(std::move(*result));
    return all;
  }

 private:
  const GateJob& job_;
  std::mutex mutex_;
  std::vector<std::optional<SuiteResult>> results_;
  std::size_t told_ = 0;
  std::set<std::string> warned_;  // A model at several sizes would repeat itself.
  std::exception_ptr listener_error_;
};

void in_parallel(const std::vector<std::size_t>& indices, std::size_t threads,
                 const std::function<void(std::size_t)>& work) {
  std::atomic<std::size_t> next = 0;
  const auto take_work = [&] {
    for (std::size_t i = next++; i < indices.size(); i = next++) work(indices[i]);
  };
  std::vector<std::jthread> others;
  for (std::size_t i = 1; i < std::min(threads, indices.size()); ++i) others.emplace_back(take_work);
  take_work();
}

}  // namespace

std::string GateResult::text() const {
  std::string text;
  for (const SuiteResult& suite : suites) text += to_text(suite);
  return text + tally_line(suites) + "\n";
}

GateResult run_gate(const GateJob& job) {
  const std::vector<Subject> subjects = plan_subjects(job);
  OrderedResults results(job, subjects.size());
  const OpenOptions common{.format = job.format, .warn = [&](const std::string& warning) { results.warn(warning); }};
  const auto check = [&](std::size_t index) { results.put(index, check_subject(subjects[index], common)); };

  // Those that may be timed come last, and have the machine to themselves.
  std::vector<std::size_t> untimed, timed;
  for (std::size_t i = 0; i < subjects.size(); ++i) (subjects[i].run() == RunModel::kNo ? untimed : timed).push_back(i);
  in_parallel(untimed, job.jobs > 0 ? job.jobs : std::thread::hardware_concurrency(), check);
  std::ranges::for_each(timed, check);
  return results.take();
}

GateResult check_report(const std::string& name, const Report& report, const std::vector<std::string>& rules,
                        const std::optional<Report>& baseline) {
  if (rules.empty() && !baseline) throw InputError({.what = "there is nothing to check", .fix = "give a rule"});
  Subject subject{.name = name, .file = name, .baseline = baseline ? "the baseline" : ""};
  for (const std::string& text : rules) {
    subject.rules.push_back(Rule::parse(text));
    if (subject.rules.back().uses_baseline() && !baseline)
      throw InputError({quote(text), "there is no baseline", "give the report to compare with"});
  }
  return {{check_subject(subject, report, baseline)}};
}

}  // namespace tilecheck
