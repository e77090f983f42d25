#include "views/visualdl/format.h"

#include <charconv>

#include "core/text.h"

namespace tilecheck::views::visualdl {

double rounded(double value) {
  std::array<char, 48> text{};
  const auto [end, error] = std::to_chars(text.begin(), text.end(), value, std::chars_format::fixed, 2);
  if (error == std::errc()) std::from_chars(text.data(), end, value);
  return value;
}

double percent(double part, double whole) { return whole == 0 ? 0 : rounded(100 * part / whole); }
double kibibytes(double bytes) { return rounded(bytes / 1024); }

std::string as_text(double value) {
  std::string text = fmt::format("{:.2f}", value);
  if (text.ends_with('0')) text.pop_back();
  return text;
}

TimeUnit::TimeUnit(const Request& request) {
  const std::string unit = request.text("time_unit");
  if (unit == "us") nanoseconds_ = 1e3;
  if (unit == "ms") nanoseconds_ = 1e6;
  if (unit == "s") nanoseconds_ = 1e9;
}

bool asks_for_device(const Request& request) {
  const std::string type = to_lower(request.text("device_type"));
  if (type != "cpu" && type != "gpu")
    throw InputError({.where = "device_type", .what = "expected cpu or gpu, found " + quote(type)});
  return type == "gpu";
}

void write_times(TreeWriter& out, const profile::TimeStats& stats, const TimeUnit& unit, const std::string& prefix) {
  out.field(prefix + "total_time", unit(stats.total)).field(prefix + "avg_time", unit(stats.mean()));
  out.field(prefix + "max_time", unit(stats.longest)).field(prefix + "min_time", unit(stats.shortest));
}

void write_stat_columns(TreeWriter& out) {
  out.key("column_name").list(std::array{"name", "calls", "total_time", "avg_time", "max_time", "min_time", "ratio"});
}

void write_stat_row(TreeWriter& out, std::string_view name, const profile::TimeStats& stats, double whole,
                    const TimeUnit& unit) {
  write_times(out.begin_object().field("name", name).field("calls", stats.calls), stats, unit);
  out.field("ratio", percent(stats.total, whole)).end();
}

WideFormat::WideFormat(const Request& request, const Recording& recording,
                       const std::vector<profile::OperatorRow>& rows)
    : unit(request), has_device(profile::has_device_work(recording)) {
  for (const profile::OperatorRow& row : rows) {
    host_whole += row.host.total;
    device_whole += row.device.total;
  }
}

void WideFormat::write_columns(TreeWriter& out, const std::vector<std::string>& after_calls) const {
  out.key("column_name").begin_array().value("name").value("calls");
  for (const std::string& column : after_calls) out.value(column);
  for (const std::string side : {"cpu_", "gpu_"}) {
    if (side == "gpu_" && !has_device) break;
    for (const char* figure : {"total_time", "avg_time", "max_time", "min_time", "ratio"}) out.value(side + figure);
  }
  out.end().field("has_gpu", has_device);
}

void WideFormat::write_fields(TreeWriter& out, const profile::CallTimes& row) const {
  write_times(out.field("name", row.name).field("calls", row.host.calls), row.host, unit, "cpu_");
  out.field("cpu_ratio", percent(row.host.total, host_whole));
  if (!has_device) return;
  write_times(out, row.device, unit, "gpu_");
  out.field("gpu_ratio", percent(row.device.total, device_whole));
}

std::vector<profile::KernelRow> kernel_rows(const Recording& recording, bool by_launch) {
  const bool classic = follows_visualdl(recording);
  return profile::kernel_table(recording,
                               {by_launch, classic, classic ? KernelNames::classic() : KernelNames::current()});
}

DeviceDescription describe_device(const Profile& profile) {
  const Recording& recording = profile.recording();
  const auto track = std::ranges::find_if(recording.tracks, [](const Track& each) { return each.device.has_value(); });
  const std::int64_t id = track == recording.tracks.end() ? 0 : *track->device;
  if (recording.format == TraceFormat::kDerived) return {.id = id, .name = profile.report.label()};
  const auto device = std::ranges::find(recording.devices, id, &DeviceProperties::id);
  if (device == recording.devices.end()) return {.id = id};
  return {id, device->name, as_text(static_cast<double>(device->memory) / (1 << 30)) + " GB",
          device->compute_capability};
}

}  // namespace tilecheck::views::visualdl
