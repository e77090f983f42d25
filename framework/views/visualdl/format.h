// Figures as VisualDL writes them, and the few places where its own Paddle traces get its own definitions.
#pragma once

#include "profile/analysis/kernels.h"
#include "profile/analysis/operators.h"
#include "views/routes.h"

namespace tilecheck::views::visualdl {

double rounded(double value);               // To two decimals, as printf does.
double percent(double part, double whole);  // 0 of nothing.
double kibibytes(double bytes);
std::string as_text(double value);  // Rounded, as Python prints it: 50.0, 71.8, 71.82.

// Converts to the request's `time_unit`, which is nanoseconds unless it names another.
class TimeUnit {
 public:
  explicit TimeUnit(const Request& request);
  double operator()(double nanoseconds) const { return rounded(nanoseconds / nanoseconds_); }

 private:
  double nanoseconds_ = 1;
};

// Whether `device_type` is gpu. Throws InputError unless it is that or cpu.
bool asks_for_device(const Request& request);

// The keys total_time, avg_time, max_time and min_time, each after the prefix.
void write_times(TreeWriter& out, const profile::TimeStats& stats, const TimeUnit& unit,
                 const std::string& prefix = "");
void write_stat_columns(TreeWriter& out);
void write_stat_row(TreeWriter& out, std::string_view name, const profile::TimeStats& stats, double whole,
                    const TimeUnit& unit);

// Rows with host and device times side by side, whose ratios are against two totals.
struct WideFormat {
  TimeUnit unit;
  bool has_device = false;
  double host_whole = 0;
  double device_whole = 0;

  WideFormat(const Request& request, const Recording& recording, const std::vector<profile::OperatorRow>& rows);
  void write_columns(TreeWriter& out, const std::vector<std::string>& after_calls = {}) const;
  void write_fields(TreeWriter& out, const profile::CallTimes& row) const;
};

// For Paddle traces VisualDL's own answers are kept: its old tensor-core names, no kernels without a launch, no
// memory events outside host events, and host time in communication. Other traces get the definitions of our metrics.
inline bool follows_visualdl(const Recording& recording) { return recording.format == TraceFormat::kPaddle; }
std::vector<profile::KernelRow> kernel_rows(const Recording& recording, bool by_launch = false);

struct DeviceDescription {
  std::int64_t id = 0;
  std::string name = "-", memory = "-", compute_capability = "-";
};
DeviceDescription describe_device(const Profile& profile);

template <class Row>
void keep_first(std::vector<Row>& rows, std::int64_t count) {
  if (count > 0 && count < std::ssize(rows)) rows.resize(static_cast<std::size_t>(count));
}

}  // namespace tilecheck::views::visualdl
