// Verdicts on one report, for any test framework. A question that cannot be answered throws InputError, so nothing
// passes for want of evidence: an unknown metric, a trace that lost events, a budget on an op that is not there.
#pragma once

#include <tilecheck/report.h>
#include <tilecheck/verify.h>

#include <functional>

#pragma GCC visibility push(default)
namespace tilecheck {

struct Verdict {
  bool passed = false;
  /// The figure, its device and the limit on one line; after a failure, the ops or tensors responsible below it.
  std::string message{};
  bool notable = false;  ///< A pass that says something, such as a figure that differs from its baseline.
};

/// One-line rules that must all hold, such as "memory.max_tile <= 560 KiB".
class Rules {
 public:
  explicit Rules(const std::vector<std::string>& rules);

  std::string text() const;
  bool uses_baseline() const;
  Verdict judge(const Report& report) const;
  Verdict judge(const Report& report, const Report& baseline) const;

 private:
  struct Parsed;
  std::shared_ptr<const Parsed> parsed_;
};

/// Applies any test to a metric's value, in base units. `whole` says that the test takes only whole numbers.
Verdict judge_metric(const Report& report, const std::string& query, const std::function<bool(double)>& accepts,
                     bool whole);

/// Whether the model fits the device's memory, and if not, what fills it. The report must give a capacity.
Verdict judge_fit(const Report& report);

/// Whether every element agrees, and if not, which differs most.
Verdict judge_tensor(const Tensor& actual, const Tensor& expected, Tolerance tolerance);

struct SnapshotOptions {
  std::vector<std::string> metrics{};     ///< Queries to keep. By default, every exact metric.
  std::vector<std::string> tolerances{};  ///< Such as "2%" or "cycles.*=max(2%, 30)". By default, nothing may move.
  bool update = false;                    ///< Write the file, unless it already holds the same, and pass.
  std::string update_flag = "--update-snapshots";  ///< What a failure tells its reader to run with.
};

/// "NAME.DEVICE.TARGET.json": each device and target has a snapshot of its own.
std::string snapshot_file_name(std::string_view name, const Report& report);
/// A missing file fails. A mismatch lists each metric that moved too far, with the change per op.
Verdict match_snapshot(const Report& report, const std::string& path, const SnapshotOptions& options = {});

}  // namespace tilecheck
#pragma GCC visibility pop
