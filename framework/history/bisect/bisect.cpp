// Measures both ends of a step, lets git choose the commits between, and measures the one that it ends on afresh.
#include <tilecheck/bisect.h>
#include <tilecheck/interrupt.h>

#include <cmath>

#include "check/diff.h"
#include "core/format.h"
#include "core/text.h"
#include "history/bisect/git.h"
#include "history/bisect/measurer.h"
#include "report/metrics.h"

namespace tilecheck {
namespace history {
namespace {

class StepHunt {
 public:
  explicit StepHunt(const BisectOptions& options)
      : options_(options),
        step_(sought_step(options)),
        measurer_(options, step_),
        good_(resolve_commit(step_.good)),
        bad_(resolve_commit(step_.bad)),
        git_(good_, bad_) {}

  Bisection run() {
    if (!step_.description.empty()) options_.progress("Looking for the step in " + step_.description);
    const std::optional<TwoLevels> ends = measure_levels(sampler(good_), sampler(bad_), step_.expected);
    if (!ends)
      throw InputError({.what = "the command cannot measure " + describe_commit(checked_out_),
                        .fix = "name other ends with --good and --bad"});
    if (!ends->are_apart)
      return {.text = str_cat("The step does not show between ", describe_commit(good_), " and ", describe_commit(bad_),
                              ":\n  ", describe(*ends), "\nIt may have come from the machine or its software.\n")};
    options_.progress("The ends are apart: " + describe(*ends));
    for (std::string commit = git_.begin(); !commit.empty();) commit = git_.mark(commit, side_of(commit, *ends));
    return conclude(*ends);
  }

 private:
  Sampler sampler(const std::string& commit) {
    return [this, commit, name = describe_commit(commit)](std::size_t count) {
      GitBisect::check_out(checked_out_ = commit);
      std::vector<double> values;
      while (values.size() < count) {
        InterruptScope::stop_if_asked();
        const std::optional<double> value = measurer_.measure(name);
        if (!value) return std::vector<double>{};
        values.push_back(*value);
      }
      return values;
    };
  }

  std::string kind_of_figures() const { return measurer_.figures().empty() ? "" : ", " + measurer_.figures(); }

  std::string describe(const TwoLevels& levels) const {
    const MetricInfo& metric = measurer_.metric();
    return str_cat(format_beside(levels.good, levels.bad, metric), " -> ",
                   format_beside(levels.bad, levels.good, metric), " (", format_change(levels.good, levels.bad, metric),
                   "; ", plural(levels.count, "run"), " of each", kind_of_figures(), ")");
  }

  Side side_of(const std::string& commit, const TwoLevels& ends) {
    const std::optional<Placing> placing = place_between(sampler(commit), ends);
    if (!placing) {
      options_.progress("skipped  " + describe_commit(commit));
      return Side::kUnmeasurable;
    }
    options_.progress(str_cat(placing->is_bad ? "bad      " : "good     ", describe_commit(commit), ": ",
                              format_value(placing->value, measurer_.metric()), " (", plural(placing->count, "run"),
                              kind_of_figures(), ")"));
    return placing->is_bad ? Side::kBad : Side::kGood;
  }

  Bisection conclude(const TwoLevels& ends) {
    const std::vector<std::string> suspects = GitBisect::suspects();
    if (suspects.size() > 1) {
      std::string text = "The step is in one of these commits, which cannot be measured apart:\n";
      for (const std::string& commit : suspects) text += str_cat("  ", describe_commit(commit), "\n");
      return {.text = text};
    }
    const std::string& commit = suspects.front();
    Expectation expected = step_.expected;
    expected.direction = ends.bad > ends.good ? 1 : -1;
    const auto own = measure_levels(sampler(resolve_commit(commit + "^")), sampler(commit), expected);
    if (!own || !own->are_apart)
      return {.text = str_cat("The search ended at ", describe_commit(commit),
                              ", which does not differ from its parent:\n  ",
                              own ? describe(*own) : "one of the two cannot be measured",
                              "\nThe change may be spread over several commits.\n")};
    constexpr double kMostOfIt = 0.75;
    const double share = (own->bad - own->good) / (ends.bad - ends.good);
    return {commit, str_cat("The step came with ", describe_commit(commit), "\n  ", describe(*own), "\n",
                            share < kMostOfIt ? str_cat("That is ", std::lround(100 * share),
                                                        "% of it. Other commits made the rest.\n")
                                              : "")};
  }

  const BisectOptions& options_;
  SoughtStep step_;
  Measurer measurer_;
  std::string good_, bad_, checked_out_;
  GitBisect git_;
};

}  // namespace
}  // namespace history

Bisection bisect(const BisectOptions& options) { return history::StepHunt(options).run(); }

}  // namespace tilecheck
