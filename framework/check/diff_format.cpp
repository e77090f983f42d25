// A diff as text, Markdown or JSON.
#include <algorithm>
#include <cmath>

#include <tilecheck/results.h>
#include "check/amount.h"
#include "check/diff.h"
#include "core/format.h"
#include "core/text.h"
#include "core/tree_writer.h"
#include "report/layers.h"
#include "report/metrics.h"
#include "report/ops.h"

namespace tilecheck {
namespace {

using Table = std::vector<std::vector<std::string>>;

constexpr std::size_t kMostOpposingRows = 2;
constexpr std::size_t kLongestName = 100;  // A kernel's name can fill a screen.

std::string shortened(const std::string& name) {
  if (name.size() <= kLongestName) return name;
  std::size_t end = kLongestName;
  while (end > 0 && (static_cast<unsigned char>(name[end]) & 0xC0U) == 0x80) --end;
  return name.substr(0, end) + "...";
}

std::string history_of(const RowChange& row, const MetricInfo& metric) {
  if (!row.before || !row.after) return row.before ? "removed" : "new";
  return str_cat(format_beside(*row.before, *row.after, metric), " -> ", format_beside(*row.after, *row.before, metric),
                 row.old_name.empty() ? "" : ", was " + shortened(row.old_name));
}

// The user's name for a compiled op: its module, else the ops that it stands for, else nothing.
std::string users_name(const RowChange& row) {
  const bool name_says_it = row.sources.empty() || std::ranges::count(row.sources, row.name) > 0;
  return !row.module.empty() || name_says_it ? row.module : shortened(list_sources(row.sources));
}

// "blocks.1.up, model.py:14", or as much of that as is known.
std::string place_of(const RowChange& row) {
  const std::string name = users_name(row);
  return str_cat(name, name.empty() || row.location.empty() ? "" : ", ", row.location);
}

enum class RowKind { kWork, kWaiting };

struct RowTable {
  Table table;
  std::size_t listed = 0;  // Of the change's rows, several of which may share a line.
};

// The first rows that moved with the total, and a few that moved against it.
RowTable row_table(const MetricChange& change, RowKind wanted, std::size_t most_rows) {
  std::vector<const RowChange*> rows;
  std::vector<LayerPart> parts;
  for (const RowChange& row : change.rows) {
    if (row.is_waiting() != (wanted == RowKind::kWaiting)) continue;
    rows.push_back(&row);
    const bool adds_up = change.metric.combine == Combine::kSum;
    parts.push_back({adds_up ? place_to_fold(row.name, row.type, row.module) : "", row.type, row.change()});
  }
  RowTable result;
  std::size_t with = 0, against = 0;
  for (const LayerRow& folded : fold_layers(parts)) {
    const RowChange& row = *rows[folded.first];
    const bool along = (row.change() > 0) == (rows.front()->change() > 0);
    if (along ? ++with > most_rows : ++against > std::max(kMostOpposingRows, most_rows / 2)) continue;
    result.table.push_back({format_signed(folded.sum, change.metric), folded.name_with(shortened(row.name)), row.type,
                            folded.count > 1 ? folded.places : place_of(row), history_of(row, change.metric)});
    result.listed += folded.count;
  }
  return result;
}

// Empty where it would only repeat the ops.
Table type_table(const MetricChange& change, std::size_t most_rows) {
  Table table;
  if (change.types.size() < 2 || change.rows.size() <= most_rows) return table;
  for (const OpTypeChange& type : change.types)
    if (table.size() < most_rows || type.change * change.types.front().change < 0)
      table.push_back({format_signed(type.change, change.metric), type.type, str_cat(type.ops, " changed")});
  table.resize(std::min(table.size(), most_rows + kMostOpposingRows));
  return table;
}

// Empty where it would only repeat the ops.
Table module_table(const MetricChange& change, std::size_t most_rows) {
  const auto in_modules = std::ranges::count_if(change.rows, [](const RowChange& row) { return !row.module.empty(); });
  Table table;
  if (std::ssize(change.modules) == in_modules || change.modules.size() < 2) return table;
  std::vector<LayerPart> parts;
  for (const ModuleChange& module : change.modules) parts.push_back({module.path, "", module.change});
  for (const LayerRow& row : fold_layers(parts))
    if (table.size() < most_rows)
      table.push_back(
          {format_signed(row.sum, change.metric), row.count > 1 ? row.places : change.modules[row.first].path});
  return table;
}

std::string verdict_word(const MetricChange& change) {
  const std::string effect = effect_of(change.after - change.before, change.metric);
  return effect.empty() || change.metric.exact ? effect : effect + " (noisy)";
}

Table totals_table(const Diff& diff) {
  Table table;
  for (const MetricChange& change : diff.metrics)
    if (change.changed())
      table.push_back({change.metric.name, format_beside(change.before, change.after, change.metric),
                       format_beside(change.after, change.before, change.metric),
                       format_change(change.before, change.after, change.metric), verdict_word(change)});
  return table;
}

std::string devices_of(const Diff& diff) {
  const std::string before = device_label(diff.before), after = device_label(diff.after);
  return before == after ? after : before + " -> " + after;
}

// The largest move of a row that does more than wait.
double largest_move_of_work(const MetricChange* change) {
  double largest = 0;
  for (const RowChange& row : change->rows)
    if (!row.is_waiting()) largest = std::max(largest, std::abs(row.change()));
  return largest;
}

// A step's time, its kernels' and its operators' tell of one change. The one in which some work moved most says why.
void put_cause_first(std::vector<const MetricChange*>& changes) {
  const auto is_time = [](const MetricChange* change) { return change->metric.unit == Unit::kSeconds; };
  std::vector<const MetricChange*> times;
  std::ranges::copy_if(changes, std::back_inserter(times), is_time);
  std::ranges::stable_sort(times, std::greater{}, largest_move_of_work);
  auto next = times.begin();
  for (const MetricChange*& change : changes)
    if (is_time(change)) change = *next++;
}

std::string as_text(const Diff& diff, std::size_t most_rows, bool all) {
  Table totals = totals_table(diff);
  std::string text = fit_change(diff);
  if (!text.empty()) text += "\n\n";
  text +=
      str_cat(totals.empty() ? "No total changed (" : "Changes (", devices_of(diff), totals.empty() ? ").\n" : "):\n");
  if (!totals.empty()) totals.insert(totals.begin(), {"metric", "old", "new", "change"});
  text += format_table(totals, "lrrll");
  for (const std::string& line : diff_remarks(diff)) text += line + "\n";
  for (const MetricChange* change : explained_metrics(diff, all))
    text += str_cat("\n", change->metric.name, ": ", format_change(change->before, change->after, change->metric), "\n",
                    blame(*change, most_rows));
  return text;
}

std::string markdown_table(const std::string& header, const Table& table) {
  if (table.empty()) return "";
  std::string text = "\n" + header + "\n|";
  for (std::size_t i = 0; i < table.front().size(); ++i) text += "---|";
  for (const auto& row : table) {
    text += "\n|";
    for (const std::string& cell : row) text += " " + escape_markdown(cell) + " |";
  }
  return text + "\n";
}

std::string as_markdown(const Diff& diff, std::size_t most_rows, bool all) {
  std::string text = "## Changes (" + escape_markdown(devices_of(diff)) + ")\n";
  if (const std::string fit = fit_change(diff); !fit.empty()) text += "\n**" + escape_markdown(fit) + "**\n";
  text += markdown_table("| metric | old | new | change | |", totals_table(diff));
  for (const std::string& line : diff_remarks(diff)) text += "\n" + escape_markdown(line) + "\n";
  for (const MetricChange* change : explained_metrics(diff, all)) {
    text += "\n### " + escape_markdown(change->metric.name) + "\n";
    text += markdown_table("| change | op | type | module | |", row_table(*change, RowKind::kWork, most_rows).table);
    text +=
        markdown_table("| waiting | op | type | module | |", row_table(*change, RowKind::kWaiting, most_rows).table);
    text += markdown_table("| change | type | |", type_table(*change, most_rows));
    text += markdown_table("| change | module |", module_table(*change, most_rows));
    for (const std::string& line : change_remarks(*change)) text += "\n" + escape_markdown(line) + "\n";
  }
  return text;
}

void write_row(TreeWriter& out, const RowChange& row) {
  out.begin_object().field("name", row.name).field("type", row.type).field("change", row.change());
  if (!row.old_name.empty()) out.field("oldName", row.old_name);
  if (!row.module.empty()) out.field("module", row.module);
  if (!row.location.empty()) out.field("location", row.location);
  if (row.before) out.field("old", *row.before);
  if (row.after) out.field("new", *row.after);
  out.end();
}

std::string as_json(const Diff& diff) {
  TreeWriter out(TreeFormat::kJson);
  out.begin_object().field("format", "tilecheck-diff").field("version", 1);
  out.field("oldDevice", device_label(diff.before)).field("newDevice", device_label(diff.after));
  out.field("oldFits", diff.fitted).field("newFits", diff.fits);
  out.key("onlyOld").list(diff.only_before).key("onlyNew").list(diff.only_after).key("regrouped").begin_array();
  for (const Regrouping& each : diff.regroupings)
    out.begin_object().key("sources").list(each.sources).key("old").list(each.before).key("new").list(each.after).end();
  out.end().key("retyped").begin_array();
  for (const TypeChange& each : diff.type_changes)
    out.begin_object().field("name", each.op).field("old", each.before).field("new", each.after).end();
  out.end().key("metrics").begin_array();
  for (const MetricChange& change : diff.metrics) {
    out.begin_object().field("name", change.metric.name).field("unit", base_unit_name(change.metric));
    out.field("old", change.before).field("new", change.after).key("ops").begin_array();
    for (const RowChange& row : change.rows) write_row(out, row);
    out.end().key("modules").begin_array();
    for (const ModuleChange& module : change.modules)
      out.begin_object().field("path", module.path).field("change", module.change).end();
    out.end().key("types").begin_array();
    for (const OpTypeChange& type : change.types)
      out.begin_object().field("type", type.type).field("change", type.change).end();
    out.end().end();
  }
  return out.end().end().take();
}

}  // namespace

std::string version_change(const DeviceRecord& before, const DeviceRecord& after) {
  std::vector<std::string> changes;
  for (const auto& [tool, version] : compiler_versions(before))
    if (const auto now = after.versions.find(tool); now != after.versions.end() && now->second != version)
      changes.push_back(str_cat(tool, " was ", version, " and is now ", now->second));
  return changes.empty() ? "" : "The compiler has changed: " + join(changes, "; ") + ".\n";
}

std::vector<std::string> structural_changes(const Diff& diff) {
  constexpr std::size_t kMostOfAKind = 5;
  std::vector<std::string> lines;
  const auto add = [&](const auto& changes, const char* rest) {
    for (std::size_t i = 0; i < std::min(changes.size(), kMostOfAKind); ++i) lines.push_back(describe(changes[i]));
    if (changes.size() > kMostOfAKind) lines.push_back(str_cat(changes.size() - kMostOfAKind, rest));
  };
  add(diff.type_changes, " more changed their type.");
  add(diff.regroupings, " more were regrouped.");
  for (const auto& [reason, count] : diff.new_fallbacks)
    if (count > 1) lines.push_back(str_cat(count, " ops are now ", reason, "."));
  return lines;
}

std::vector<std::string> diff_remarks(const Diff& diff) {
  std::vector<std::string> lines = structural_changes(diff);
  if (const std::string versions = version_change(diff.before, diff.after); !versions.empty())
    lines.emplace_back(trim(versions));
  const auto same = std::ranges::count_if(diff.metrics, [](const MetricChange& change) { return !change.changed(); });
  if (same > 0) lines.push_back(plural(same, "metric") + " did not change.");
  if (!diff.only_before.empty()) lines.push_back("Only in the old: " + join(diff.only_before, ", ") + ".");
  if (!diff.only_after.empty()) lines.push_back("Only in the new: " + join(diff.only_after, ", ") + ".");
  const std::string mismatch = hardware_mismatch(diff.before, diff.after);
  if (!mismatch.empty() && std::ranges::any_of(diff.metrics, [](const MetricChange& c) { return !c.metric.exact; }))
    lines.push_back("Measured figures are not comparable: " + mismatch + ".");
  return lines;
}

std::string fit_change(const Diff& diff) {
  if (diff.fits) return diff.fitted ? "" : str_cat("The model now fits (", diff.after.figures, ").");
  return str_cat(diff.fitted ? "The model no longer fits (" : "The model still does not fit (", diff.after.figures, ")",
                 diff.shortfall.empty() ? "" : ": ", diff.shortfall, ".");
}

std::vector<const MetricChange*> explained_metrics(const Diff& diff, bool all) {
  MetricValues totals;
  for (const MetricChange& change : diff.metrics) totals[change.metric.name] = change.after;
  std::vector<const MetricChange*> changes;
  for (const MetricChange& change : diff.metrics)
    if (!change.rows.empty() && (all || is_leading(change.metric.name, totals))) changes.push_back(&change);
  const auto first =
      std::ranges::find_if(diff.metrics, [](const MetricChange& change) { return !change.rows.empty(); });
  if (changes.empty() && first != diff.metrics.end()) changes.push_back(&*first);
  if (!all) put_cause_first(changes);
  if (diff.fitted && !diff.fits)
    std::ranges::stable_partition(changes, [](const MetricChange* each) { return each->metric.unit == Unit::kBytes; });
  return changes;
}

std::vector<std::string> change_remarks(const MetricChange& change) {
  std::vector<std::string> lines;
  if (change.is_mostly_waiting())
    lines.push_back(str_cat("Most of it is the host waiting for the device (",
                            format_signed(change.waiting(), change.metric), "); kernels.time says for what."));
  if (change.focus && change.rows.size() > 1)
    lines.push_back(str_cat("Most of it is in module ", change.focus->path, " (",
                            format_signed(change.focus->change, change.metric), ")."));
  return lines;
}

std::string effect_of(double change, const MetricInfo& metric) {
  if (change == 0 || metric.better == Better::kNeither) return "";
  return (change < 0) == (metric.better == Better::kLower) ? "better" : "worse";
}

std::string format_signed(double change, const MetricInfo& metric) {
  return (change < 0 ? "-" : "+") + format_difference(std::abs(change), metric);
}

std::string format_change(double before, double after, const MetricInfo& metric) {
  if (nearly_equal(before, after)) return "no change in the total";
  std::string amount = format_signed(after - before, metric);
  if (before == 0 || metric.unit == Unit::kFraction) return amount;
  const double share = std::abs((after - before) / before);
  return share < 0.00005 ? amount : str_cat(amount, ", ", after < before ? "-" : "+", format_percent(share));
}

std::string blame(const MetricChange& change, std::size_t most_rows) {
  if (change.rows.empty()) return "";
  const RowTable work = row_table(change, RowKind::kWork, most_rows),
                 waits = row_table(change, RowKind::kWaiting, most_rows);
  std::string text;
  if (!work.table.empty()) text += "The change comes from:\n" + format_table(work.table, "rllll");
  if (!waits.table.empty()) text += "Waiting for the device:\n" + format_table(waits.table, "rllll");
  if (const std::size_t listed = work.listed + waits.listed; listed < change.rows.size())
    text += str_cat("  and ", change.rows.size() - listed, " more\n");
  if (const Table types = type_table(change, most_rows); !types.empty())
    text += "By type:\n" + format_table(types, "rll");
  if (const Table modules = module_table(change, most_rows); !modules.empty())
    text += "By module:\n" + format_table(modules, "rl");
  for (const std::string& line : change_remarks(change)) text += line + "\n";
  return text;
}

std::string headline(const MetricChange& change, const DeviceRecord& device) {
  constexpr std::size_t kMostNamed = 3;
  constexpr double kLeastShareOfFirst = 0.25;
  const double first = change.rows.front().change();
  std::vector<std::string> causes;
  for (const RowChange& row : change.rows) {
    if (causes.size() == kMostNamed || row.change() / first < kLeastShareOfFirst) break;
    const std::string cause = str_cat(users_name(row).empty() ? shortened(row.name) : users_name(row),
                                      row.location.empty() ? "" : " (" + row.location + ")");
    if (std::ranges::count(causes, cause) == 0) causes.push_back(cause);
  }
  if (change.is_mostly_waiting()) causes = {"waiting for the device"};
  return str_cat(change.metric.name, ": ", format_change(change.before, change.after, change.metric), " (",
                 device.figures, "), led by ", join(causes, ", "), ".\n");
}

std::string format_diff(const Diff& diff, DiffFormat format, std::size_t most_rows, bool blame_all) {
  if (format == DiffFormat::kJson) return as_json(diff);
  return format == DiffFormat::kText ? as_text(diff, most_rows, blame_all) : as_markdown(diff, most_rows, blame_all);
}

}  // namespace tilecheck
