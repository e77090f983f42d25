#include "check/diff.h"

#include <algorithm>
#include <cmath>

#include "check/amount.h"
#include "check/row_matching.h"
#include "core/text.h"
#include "report/layers.h"
#include "report/metrics.h"
#include "report/timeline/waiting.h"

namespace tilecheck {
namespace {

constexpr double kFocusShare = 0.8;

std::vector<RowChange> changed_rows(const std::vector<RowPair>& pairs, const std::string& query) {
  const auto effect_on_total = [&](const SnapshotRow& row) {
    return parts_are_losses(query) ? 0 - row.share(query) : row.share(query);
  };
  std::vector<RowChange> rows;
  for (const auto& [before, after] : pairs) {
    const SnapshotRow& known = after != nullptr ? *after : *before;
    RowChange row{.name = known.name,
                  .type = known.type,
                  .module = known.module,
                  .location = known.location,
                  .sources = known.sources,
                  .is_op = known.is_op};
    if (before != nullptr) row.before = effect_on_total(*before);
    if (after != nullptr) row.after = effect_on_total(*after);
    if (before != nullptr && before->name != known.name) row.old_name = before->name;
    if (!nearly_equal(row.before.value_or(0), row.after.value_or(0))) rows.push_back(std::move(row));
  }
  return rows;
}

// The first release kept one row for all of the host's streams. Against such a snapshot, they count as one again.
void merge_streams_if_old(std::vector<RowChange>& rows) {
  const auto old = std::ranges::find(rows, kOutsideOps, &RowChange::name);
  const auto is_stream = [](const RowChange& row) { return !row.is_op && row.type == kHostStreamKind; };
  if (old == rows.end()) return;
  for (const RowChange& row : rows) {
    if (!is_stream(row)) continue;
    old->before = old->before.value_or(0) + row.before.value_or(0);
    old->after = old->after.value_or(0) + row.after.value_or(0);
  }
  std::erase_if(rows, [&](const RowChange& row) {
    return is_stream(row) || nearly_equal(row.before.value_or(0), row.after.value_or(0));
  });
}

std::vector<OpTypeChange> changes_by_type(const std::vector<RowChange>& rows) {
  std::map<std::string, OpTypeChange> by_type;
  for (const RowChange& row : rows) {
    if (row.type.empty() || (!row.is_op && row.type != kHostStreamKind)) continue;
    OpTypeChange& sum = by_type.try_emplace(row.type, OpTypeChange{row.type}).first->second;
    sum.change += row.change();
    ++sum.ops;
  }
  std::vector<OpTypeChange> types;
  for (const auto& [type, sum] : by_type)
    if (sum.change != 0) types.push_back(sum);
  return types;
}

// A stored snapshot has no reasons, so an op counts only if it is new or has changed its type.
std::map<std::string, std::int64_t> new_fallbacks(const std::vector<RowPair>& pairs) {
  std::map<std::string, std::int64_t> counts;
  for (const auto& [before, after] : pairs)
    if (after != nullptr && !after->fallback.empty() && (before == nullptr || before->dtype != after->dtype))
      ++counts[after->fallback];
  return counts;
}

std::vector<OpNames> unlike_ops(const std::vector<RowPair>& pairs) {
  std::vector<OpNames> ops;
  const auto name_of = [](const SnapshotRow* row) { return row != nullptr && row->is_op ? row->name : ""; };
  for (const auto& [before, after] : pairs)
    if (name_of(before) != name_of(after)) ops.push_back({name_of(before), name_of(after)});
  return ops;
}

void rank(MetricChange& change) {
  // The rows of a median or a peak need not add up to its change.
  double sum = 0;
  for (const RowChange& row : change.rows) sum += row.change();
  const double total = sum != 0 ? sum : change.after - change.before;
  const auto order = [&](double moved) { return std::pair(total < 0 ? moved > 0 : moved < 0, -std::abs(moved)); };
  std::ranges::stable_sort(change.rows, {},
                           [&](const RowChange& row) { return std::pair(row.is_waiting(), order(row.change())); });

  std::map<std::string, double> own, with_children;
  for (const RowChange& row : change.rows) {
    if (row.module.empty()) continue;
    own[row.module] += row.change();
    for (std::size_t end = row.module.size(); end != std::string::npos && end > 0; end = row.module.rfind('.', end - 1))
      with_children[row.module.substr(0, end)] += row.change();
  }
  for (const auto& [path, moved] : own)
    if (moved != 0) change.modules.push_back({path, moved});
  std::ranges::stable_sort(change.modules, {}, [&](const ModuleChange& module) { return order(module.change); });
  if (change.metric.combine == Combine::kSum) change.types = changes_by_type(change.rows);
  std::ranges::stable_sort(change.types, {}, [&](const OpTypeChange& type) { return order(type.change); });

  // Walks out from the module that moved most.
  if (change.modules.empty() || sum == 0) return;
  const std::string& first = change.modules.front().path;
  for (std::size_t end = first.size(); end != std::string::npos && end > 0 && !change.focus;
       end = first.rfind('.', end - 1))
    if (const std::string path = first.substr(0, end); with_children[path] / sum >= kFocusShare)
      change.focus = {path, with_children[path]};
}

std::string describe(const DeviceRecord& device) {
  return str_cat(device.hardware.empty() ? "unnamed hardware" : quote(device.hardware), " (", device_label(device),
                 ")");
}

}  // namespace

bool RowChange::is_waiting() const { return !is_op && type == kWaitingKind; }

bool MetricChange::changed() const { return !nearly_equal(before, after); }

double MetricChange::waiting() const {
  double moved = 0;
  for (const RowChange& row : rows) moved += row.is_waiting() ? row.change() : 0;
  return moved;
}

bool MetricChange::is_mostly_waiting() const {
  double work = 0;
  for (const RowChange& row : rows) work += row.is_waiting() ? 0 : row.change();
  return std::abs(waiting()) > std::abs(work);
}

Diff diff_snapshots(const Snapshot& before, const Snapshot& after) {
  Diff diff{.before = before.device,
            .after = after.device,
            .fitted = before.fits,
            .fits = after.fits,
            .shortfall = after.shortfall};
  const std::vector<RowPair> pairs = match_rows(before, after);
  diff.regroupings = find_regroupings(before, after);
  diff.type_changes = find_type_changes(pairs);
  diff.unlike_ops = unlike_ops(pairs);
  diff.new_fallbacks = new_fallbacks(pairs);
  for (const SnapshotMetric& metric : after.metrics) {
    const std::string& query = metric.info.name;
    const SnapshotMetric* old = before.find(query);
    if (old == nullptr || base_unit_name(old->info) != base_unit_name(metric.info)) {
      diff.only_after.push_back(query);
      if (old != nullptr) diff.only_before.push_back(query);
      continue;
    }
    MetricChange change{metric.info, old->value, metric.value};
    change.metric.exact = metric.info.exact && old->info.exact;
    const double without_parts = parts_are_losses(query) ? 1 : 0;
    if ((before.has_shares(query) || old->value == without_parts) &&
        (after.has_shares(query) || metric.value == without_parts))
      change.rows = changed_rows(pairs, query);
    merge_streams_if_old(change.rows);
    rank(change);
    diff.metrics.push_back(std::move(change));
  }
  for (const SnapshotMetric& metric : before.metrics)
    if (after.find(metric.info.name) == nullptr) diff.only_before.push_back(metric.info.name);
  return diff;
}

std::string hardware_mismatch(const DeviceRecord& before, const DeviceRecord& after) {
  // Two runtimes on one named machine may be compared; with no machine named, the device is all there is to go by.
  const bool same = before.figures == after.figures && before.hardware == after.hardware &&
                    (!before.hardware.empty() || before.name == after.name);
  return same ? "" : str_cat("the earlier figures are from ", describe(before), " and these from ", describe(after));
}

}  // namespace tilecheck
