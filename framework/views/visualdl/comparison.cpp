// Two profiles by stage, or by operator within a stage. Times are those of the mean step, so that captures of
// different lengths compare.
#include "check/diff.h"
#include "core/text.h"
#include "profile/analysis/stages.h"
#include "report/timeline/event_times.h"
#include "views/visualdl/format.h"

namespace tilecheck::views::visualdl {
namespace {

const std::array<std::string, 2> kSides = {"cpu", "gpu"};

class SnapshotBuilder {
 public:
  explicit SnapshotBuilder(const Profile& profile)
      : snapshot_{.device = profile.report.data().device},
        steps_(static_cast<double>(std::max<std::size_t>(profile.recording().steps.size(), 1))) {
    for (const std::string& side : kSides) snapshot_.metrics.push_back({{.name = side, .exact = false}});
  }

  void add(std::string_view name, bool is_device, Nanoseconds time) {
    const auto [row, is_new] = rows_.try_emplace(name, snapshot_.rows.size());
    if (is_new) snapshot_.rows.push_back({.name = std::string(name), .is_op = false});
    const std::size_t side = is_device ? 1 : 0;
    snapshot_.rows[row->second].shares[kSides[side]] += static_cast<double>(time) / steps_;
    snapshot_.metrics[side].value += static_cast<double>(time) / steps_;
  }

  Snapshot take() { return std::move(snapshot_); }

 private:
  Snapshot snapshot_;
  double steps_;
  std::map<std::string_view, std::size_t> rows_;
};

Snapshot by_stage(const Request& /*request*/, const Profile& profile) {
  const profile::StageTable table = profile::stage_table(profile.recording());
  SnapshotBuilder builder(profile);
  for (std::size_t stage = 0; stage < kStageNames.size(); ++stage) {
    if (table.host[stage].calls == 0) continue;
    builder.add(kStageNames[stage], false, table.host[stage].total);
    builder.add(kStageNames[stage], true, table.device[stage].total);
  }
  return builder.take();
}

// Time goes to the innermost operator, so the rows add up.
Snapshot by_operator(const Request& request, const Profile& profile) {
  const std::string name = request.text("phase_name");
  const auto stage = std::ranges::find(kStageNames, name) - kStageNames.begin();
  if (stage == std::ssize(kStageNames) && name != "ProfileStep") {
    throw InputError({"phase_name", "there is no stage " + quote(name), "use ProfileStep, " + join(kStageNames, ", ")});
  }
  const Recording& recording = profile.recording();
  const std::vector<Nanoseconds> self = self_times(recording);
  const std::vector<Index> owners = owning_operators(recording);
  SnapshotBuilder builder(profile);
  for (Index i = 0; i < recording.events.size(); ++i) {
    const Event& event = recording.events[i];
    if (owners[i] == kNoIndex || event.kind == EventKind::kDeviceOther ||
        profile::step_row_of(recording, event.step) == kNoIndex ||
        (name != "ProfileStep" && event.stage != static_cast<Stage>(stage))) {
      continue;
    }
    builder.add(recording.name_of(recording.events[owners[i]]), is_on_device(event.kind), self[i]);
  }
  return builder.take();
}

struct Row {
  std::string name;
  std::array<double, 2> base{}, exp{}, change{};  // By side.
};

std::vector<Row> compare(const Snapshot& base, const Snapshot& exp) {
  std::vector<Row> rows;
  std::map<std::string, std::size_t> positions;
  const auto row_named = [&](const std::string& name) -> Row& {
    const auto [entry, is_new] = positions.try_emplace(name, rows.size());
    return is_new ? rows.emplace_back(Row{name}) : rows[entry->second];
  };
  const Diff diff = diff_snapshots(base, exp);
  for (std::size_t side = 0; side < kSides.size(); ++side) {
    for (const SnapshotRow& row : base.rows) row_named(row.name).base[side] = row.share(kSides[side]);
    for (const SnapshotRow& row : exp.rows) row_named(row.name).exp[side] = row.share(kSides[side]);
    for (const RowChange& row : diff.metrics[side].rows) row_named(row.name).change[side] = row.change();
  }
  return rows;
}

using Writer = void (*)(const std::vector<Row>&, const TimeUnit&, TreeWriter&);

void write_order(const std::vector<Row>& rows, TreeWriter& out) {
  out.key("order").begin_array();
  for (const Row& row : rows) out.value(row.name);
  out.end();
}

void write_sides(const std::vector<Row>& rows, std::array<double, 2> Row::* times, const TimeUnit& unit,
                 TreeWriter& out) {
  for (std::size_t side = 0; side < kSides.size(); ++side) {
    out.key(kSides[side]).begin_array();
    for (const Row& row : rows) out.value(unit((row.*times)[side]));
    out.end();
  }
}

void write_totals(const std::vector<Row>& rows, const TimeUnit& unit, TreeWriter& out) {
  write_order(rows, out);
  write_sides(rows, &Row::base, unit, out.key("base").begin_object());
  write_sides(rows, &Row::exp, unit, out.end().key("exp").begin_object());
  out.end();
}

void write_changes(const std::vector<Row>& rows, const TimeUnit& unit, TreeWriter& out) {
  write_order(rows, out);
  write_sides(rows, &Row::change, unit, out);
}

void write_table(const std::vector<Row>& rows, const TimeUnit& unit, TreeWriter& out) {
  out.key("column_name").begin_array().value("name");
  for (const std::string& side : kSides) {
    out.value("base_" + side + "_time")
        .value("exp_" + side + "_time")
        .value(side + "_diff")
        .value(side + "_diff_ratio");
  }
  out.end().key("data").begin_array();
  for (const Row& row : rows) {
    out.begin_object().field("name", row.name);
    for (std::size_t i = 0; i < kSides.size(); ++i) {
      out.field("base_" + kSides[i] + "_time", unit(row.base[i])).field("exp_" + kSides[i] + "_time", unit(row.exp[i]));
      out.field(kSides[i] + "_diff", unit(row.change[i])).key(kSides[i] + "_diff_ratio");
      row.base[i] == 0 ? out.null() : out.value(percent(row.change[i], row.base[i]));
    }
    out.end();
  }
  out.end();
}

Handler comparison(bool within_stage, Writer write) {
  return [=](const Request& request, TreeWriter& out) {
    const auto base = find_profile(request, "base_"), exp = find_profile(request, "exp_");
    if (!base || !exp) {
      out.null();
      return;
    }
    const auto take = within_stage ? by_operator : by_stage;
    std::vector<Row> rows = compare(take(request, *base), take(request, *exp));
    if (within_stage) {
      std::ranges::stable_sort(rows, std::greater{},
                               [](const Row& row) { return std::abs(row.change[0]) + std::abs(row.change[1]); });
    }
    out.begin_object().field("base_source", base->report.label()).field("exp_source", exp->report.label());
    write(rows, TimeUnit(request), out);
    out.end();
  };
}

const RouteRegistration kComparisonRoutes = {
    {"profiler/comparison/phase", comparison(false, write_totals)},
    {"profiler/comparison/phase_diff", comparison(false, write_changes)},
    {"profiler/comparison/phase_table", comparison(false, write_table)},
    {"profiler/comparison/phase_inner", comparison(true, write_totals)},
    {"profiler/comparison/phase_diff_inner", comparison(true, write_changes)},
    {"profiler/comparison/phase_table_inner", comparison(true, write_table)},
};

}  // namespace
}  // namespace tilecheck::views::visualdl
