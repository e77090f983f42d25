#include "core/text.h"
#include "views/visualdl/format.h"
#include "views/visualdl/views.h"

namespace tilecheck::views::visualdl {
namespace {

using profile::CallTimes;
using profile::OperatorRow;

using Side = profile::TimeStats CallTimes::*;
Side side_of(bool is_device) { return is_device ? &CallTimes::device : &CallTimes::host; }

std::vector<OperatorRow> sorted_rows(const Recording& recording, Side side,
                                     const profile::OperatorGrouping& grouping = {}) {
  std::vector<OperatorRow> rows = profile::operator_table(recording, grouping);
  std::ranges::stable_sort(rows, std::greater{}, [&](const OperatorRow& row) { return (row.*side).total; });
  return rows;
}

void write_operator_pie(const Request& request, const Profile& profile, TreeWriter& out) {
  write_stat_columns(out.begin_object());
  for (const bool is_device : {false, true}) {
    if (is_device && !profile::has_device_work(profile.recording())) break;
    const Side side = side_of(is_device);
    std::vector<OperatorRow> rows = sorted_rows(profile.recording(), side);
    keep_first(rows, request.integer("topk"));
    double whole = 0;
    for (const OperatorRow& row : rows) whole += (row.*side).total;
    out.key(is_device ? "gpu" : "cpu").begin_array();
    for (const OperatorRow& row : rows) write_stat_row(out, row.name, row.*side, whole, TimeUnit(request));
    out.end();
  }
  out.end();
}

constexpr std::array<std::string_view, 4> kParts = {"infer_shape", "compute", "node_creation", "others"};
using PartTimes = std::array<Nanoseconds, kParts.size()>;

void add_parts(const OperatorRow& row, Side side, PartTimes& times) {
  times.back() += (row.*side).total;
  for (const CallTimes& child : row.parts) {
    const std::string name = replace_all(child.name, "infer_meta", "infer_shape");
    const auto* part =
        std::find_if(kParts.begin(), kParts.end() - 1, [&](auto word) { return name.find(word) != std::string::npos; });
    times[part - kParts.begin()] += (child.*side).total;
    times.back() -= (child.*side).total;
  }
}

void write_expanded_pie(const Request& request, const Profile& profile, TreeWriter& out) {
  constexpr std::int64_t kMostColumns = 20;
  const Side side = side_of(asks_for_device(request));
  std::vector<OperatorRow> rows = sorted_rows(profile.recording(), side);
  if (const std::int64_t count = request.integer("topk"); count < kMostColumns) keep_first(rows, count);
  std::vector<std::string_view> names;
  std::vector<PartTimes> columns;
  for (const OperatorRow& row : rows) {
    if (std::ssize(names) <= kMostColumns) {
      names.push_back(std::ssize(names) < kMostColumns ? std::string_view(row.name) : "others");
      columns.emplace_back();
    }
    add_parts(row, side, columns.back());
  }
  const TimeUnit unit(request);
  out.begin_object().key("order").list(kParts).key("phase_type").list(names).key("data").begin_array();
  for (std::size_t part = 0; part < kParts.size(); ++part) {
    out.begin_array();
    for (const PartTimes& column : columns) out.value(unit(column[part]));
    out.end();
  }
  out.end().end();
}

void write_children(const OperatorRow& row, WideFormat format, TreeWriter& out) {
  format.has_device = true;
  format.host_whole = row.host.total;
  format.device_whole = row.device.total;
  out.begin_array();
  for (const CallTimes& child : row.parts) {
    format.write_fields(out.begin_object(), child);
    out.end();
  }
  out.end();
}

void write_operator_table(const Request& request, const Profile& profile, TreeWriter& out) {
  const Recording& recording = profile.recording();
  const bool by_shapes = request.text("group_by") != "op_name";
  const auto rows = sorted_rows(recording, side_of(profile::has_device_work(recording)), {.by_shapes = by_shapes});
  const WideFormat format(request, recording, rows);
  format.write_columns(out.begin_object(),
                       by_shapes ? std::vector<std::string>{"input_shape"} : std::vector<std::string>{});
  out.key("events").begin_array();
  for (const OperatorRow& row : rows) {
    if (row.name.find(request.text("search_name")) == std::string::npos) continue;
    format.write_fields(out.begin_object(), row);
    if (by_shapes) out.key("input_shape").list(row.shapes);
    if (!row.parts.empty()) write_children(row, format, out.key("children"));
    out.end();
  }
  out.end().end();
}

// The front end sends a row's list of shapes as JavaScript prints it; JSON is as likely from a script.
std::string without_punctuation(std::string text) {
  std::erase_if(text, [](char character) { return character == ' ' || character == '"'; });
  return text;
}

void write_stack_table(const Request& request, const Profile& profile, TreeWriter& out) {
  const Recording& recording = profile.recording();
  const bool by_shapes = !request.text("group_by").empty() && request.text("group_by") != "op_name";
  const std::string wanted = without_punctuation(request.text("input_shape"));
  auto rows =
      sorted_rows(recording, side_of(profile::has_device_work(recording)), {.by_shapes = by_shapes, .by_stack = true});
  std::erase_if(rows, [&](const OperatorRow& row) {
    const std::string shapes = without_punctuation(join(row.shapes, ","));
    return row.name != request.text("op_name") ||
           (by_shapes && !wanted.empty() && wanted != shapes && wanted != "[" + shapes + "]");
  });
  const WideFormat format(request, recording, rows);
  format.write_columns(out.begin_object(), {"stack"});
  out.key("data").begin_array();
  for (const OperatorRow& row : rows) {
    format.write_fields(out.begin_object().field("key", &row - rows.data()).field("call", row.host.calls), row);
    out.key("stack").list(row.stack.empty() ? std::vector<std::string_view>{} : split(row.stack, ';'));
    if (by_shapes) out.key("input_shape").list(row.shapes);
    out.key("expends").begin_array();
    for (const CallTimes& child : row.parts) write_stat_row(out, child.name, child.host, row.host.total, format.unit);
    out.end().end();
  }
  out.end().end();
}

const RouteRegistration kOperatorsRoutes = {
    {"profiler/operator/pie", for_view("Operator", write_operator_pie)},
    {"profiler/operator/pie_expand", for_view("Operator", write_expanded_pie)},
    {"profiler/operator/table", for_view("Operator", write_operator_table)},
    {"profiler/operator/stack_table", for_view("Operator", write_stack_table)},
};

}  // namespace
}  // namespace tilecheck::views::visualdl
