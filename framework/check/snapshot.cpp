#include "check/snapshot.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <unordered_map>

#include "core/text.h"
#include "report/metrics.h"
#include "report/shortfall.h"
#include "report/timeline/rank_count.h"

namespace tilecheck {
namespace {

constexpr std::size_t kMostSamples = 1000;

// What people ask about first.
constexpr std::array<std::string_view, 12> kLeading{
    "cycles.total", "time.total",  "kernels.time", "communication.time", "flops.total",     "memory.max_tile",
    "memory.total", "memory.peak", "ops.count",    "operators.time",     "accuracy.cosine", "outputs.nonfinite"};

std::string_view base_name(std::string_view query) { return query.substr(0, query.find('[')); }

std::ptrdiff_t rank_of(const SnapshotMetric& metric) {
  const std::string_view name = base_name(metric.info.name);
  if (!is_built_in_metric(name)) return 1;  // Their author cares about them; after cycles only.
  return 2 * (std::ranges::find(kLeading, name) - kLeading.begin());
}

std::vector<double> thinned(const std::vector<double>& samples) {
  const std::size_t count = std::min(samples.size(), kMostSamples);
  std::vector<double> kept;
  for (std::size_t i = 0; i < count; ++i) kept.push_back(samples[i * samples.size() / count]);
  return kept;
}

class SnapshotTaker {
 public:
  explicit SnapshotTaker(const Report& report) {
    snapshot_.device = report.data().device;
    snapshot_.ranks = count_ranks(report);
    snapshot_.losses = count_losses(report);
    if (!report.data().compilation) return;
    const Compilation& compilation = report.compilation();
    snapshot_.fits = compilation.fits;
    if (const std::vector<Shortfall> shortfalls = find_shortfalls(report.data()); !shortfalls.empty())
      snapshot_.shortfall = to_string(shortfalls.front());
    snapshot_.has_origins = !compilation.ops.empty();
    snapshot_.target = target_label(report);
    snapshot_.sizes = given_sizes(report);
    std::unordered_map<std::string_view, const TensorRecord*> tensors;
    for (const TensorRecord& tensor : compilation.tensors) tensors[tensor.name] = &tensor;
    for (const OpRecord& op : compilation.ops) {
      const auto output = op.outputs.empty() ? tensors.end() : tensors.find(op.outputs.front());
      op_rows_[op.name] = snapshot_.rows.size();
      for (const std::string& source : op.sources) op_rows_.emplace(source, snapshot_.rows.size());
      snapshot_.rows.push_back({.name = op.name,
                                .type = op.type,
                                .module = op.module,
                                .location = op.location,
                                .dtype = op.dtype,
                                .sources = op.sources,
                                .fallback = op.fallback});
      if (output != tensors.end())
        snapshot_.rows.back().result = str_cat(output->second->dtype, "[", join(output->second->shape, ","), "]");
    }
  }

  void add(const std::string& query, const Measurement& measurement, bool with_shares) {
    if (snapshot_.find(query) != nullptr) return;
    if (std::isnan(measurement.value)) throw InputError({.where = query, .what = "is NaN. " + measurement.context});
    snapshot_.metrics.push_back({measurement.metric, measurement.value, thinned(measurement.samples)});
    snapshot_.metrics.back().info.name = query;
    if (!with_shares) return;
    for (const Contribution& part : measurement.parts)
      if (part.value != 0) row_of(part).shares[query] += part.value;
  }

  Snapshot finish() {
    std::ranges::stable_sort(snapshot_.metrics, {}, rank_of);
    // Parts arrive largest first, an order that any change of cost would shuffle.
    const auto others = std::ranges::find(snapshot_.rows, false, &SnapshotRow::is_op);
    std::ranges::stable_sort(others, snapshot_.rows.end(), {}, &SnapshotRow::name);
    return std::move(snapshot_);
  }

 private:
  SnapshotRow& row_of(const Contribution& part) {
    if (const auto op = op_rows_.find(part.op); op != op_rows_.end()) return snapshot_.rows[op->second];
    const auto [entry, is_new] = other_rows_.emplace(std::pair(part.name, part.kind), snapshot_.rows.size());
    if (is_new)
      snapshot_.rows.push_back(
          {.name = part.name, .type = part.kind, .module = part.module, .is_op = false, .location = part.location});
    return snapshot_.rows[entry->second];
  }

  Snapshot snapshot_;
  std::unordered_map<std::string, std::size_t> op_rows_;
  std::map<std::pair<std::string, std::string>, std::size_t> other_rows_;
};

}  // namespace

double SnapshotRow::share(const std::string& query) const {
  const auto found = shares.find(query);
  return found == shares.end() ? 0 : found->second;
}

const SnapshotMetric* Snapshot::find(std::string_view query) const {
  const auto found = std::ranges::find_if(metrics, [&](const SnapshotMetric& m) { return m.info.name == query; });
  return found == metrics.end() ? nullptr : &*found;
}

bool Snapshot::has_shares(const std::string& query) const {
  return std::ranges::any_of(rows, [&](const SnapshotRow& row) { return row.shares.contains(query); });
}

MetricValues Snapshot::totals() const {
  MetricValues values;
  for (const SnapshotMetric& metric : metrics) values[metric.info.name] = metric.value;
  return values;
}

std::string target_label(const Report& report) {
  if (!report.data().compilation) return "";
  const auto& target = report.compilation().target;
  return target ? str_cat(target->architecture, "-", target->ipus, "x", target->tiles_per_ipu) : "";
}

std::int64_t count_ranks(const Report& report) {
  return report.data().timeline ? count_ranks(*report.data().timeline).seen : 0;
}

std::map<std::string, Shape> given_sizes(const Report& report) {
  std::map<std::string, Shape> sizes;
  if (!report.data().compilation) return sizes;
  for (const auto& [key, text] : report.compilation().options) {
    if (!key.starts_with("dim.") && !key.starts_with("shape.")) continue;
    for (const std::string_view part : split(text, 'x'))
      if (const auto size = parse_integer(part)) sizes[key].push_back(*size);
  }
  return sizes;
}

double count_losses(const Report& report) {
  if (!report.data().timeline && !report.data().metrics.contains(kLossMetric)) return 0;
  return report.metric(kLossMetric);
}

std::map<std::string, std::string> compiler_versions(const DeviceRecord& device) {
  std::map<std::string, std::string> versions = device.versions;
  versions.erase("tilecheck");
  return versions;
}

bool is_leading(const std::string& query, const MetricValues& all) {
  // A simulator's time is its cycles over the clock; only a measured one has percentiles.
  if (query == "time.total" && all.contains("cycles.total") && !all.contains("time.p90")) return false;
  if (all.contains(query + "[per=step]")) return false;  // The sum depends on how many steps were recorded.
  return std::ranges::find(kLeading, base_name(query)) != kLeading.end() || !is_built_in_metric(base_name(query));
}

Snapshot take_snapshot(const Report& report, const std::vector<std::string>& queries) {
  SnapshotTaker taker(report);
  for (const std::string& query : queries) taker.add(to_string(parse_query(query)), report.measure(query), true);
  return taker.finish();
}

Snapshot take_snapshot(const Report& report, Coverage coverage) {
  SnapshotTaker taker(report);
  const MetricValues totals = report.metrics();
  for (const auto& entry : totals) {
    const Query query = parse_query(entry.first);
    Measurement measurement = evaluate(report.data(), query, Detail::kValue);
    if (coverage == Coverage::kStable && !measurement.metric.exact) continue;
    const bool with_shares = coverage == Coverage::kFull || is_leading(entry.first, totals);
    try {
      if (with_shares) measurement = evaluate(report.data(), query);
    } catch (const InputError&) {  // NOLINT(bugprone-empty-catch): a total given outright may lack some ops' shares.
    }
    taker.add(entry.first, measurement, with_shares);
  }
  return taker.finish();
}

}  // namespace tilecheck
