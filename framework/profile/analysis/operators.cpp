#include "profile/analysis/operators.h"

#include <map>
#include <numeric>

#include "core/text.h"
#include "report/timeline/event_times.h"

namespace tilecheck::profile {
namespace {

// Signatures that differ only in types or scalars print alike, and so share a number.
std::vector<Index> number_shapes(const Recording& recording) {
  std::map<std::vector<std::string>, Index> numbers = {{{}, kNoIndex}};
  std::vector<Index> result;
  for (const Signature& signature : recording.signatures) {
    result.push_back(numbers.try_emplace(describe_shapes(signature), static_cast<Index>(result.size())).first->second);
  }
  return result;
}

void add_part(OperatorRow& row, const std::string& name, Nanoseconds host, Nanoseconds device) {
  auto part = std::ranges::find(row.parts, name, &CallTimes::name);
  if (part == row.parts.end()) part = row.parts.insert(part, {.name = name});
  part->host.add(host);
  part->device.add(device);
}

}  // namespace

std::vector<std::string> describe_shapes(const Signature& signature) {
  std::vector<std::string> texts;
  for (const Argument& argument : signature) {
    std::vector<std::string> shapes;
    for (const auto& dims : argument.shapes) shapes.push_back(str_cat('[', join(dims, ", "), ']'));
    const std::string list = join(shapes, ", ");
    if (argument.is_output || !argument.value.empty()) continue;
    if (!argument.name.empty()) {
      texts.push_back(str_cat(argument.name, ":[", list, ']'));
    } else if (!list.empty() && list != "[]") {
      texts.push_back(shapes.size() == 1 ? list : str_cat('[', list, ']'));
    }
  }
  return texts;
}

std::vector<OperatorRow> operator_table(const Recording& recording, const OperatorGrouping& grouping) {
  const std::vector<Event>& events = recording.events;
  const std::vector<Nanoseconds> self = self_times(recording), device = device_times(recording);
  const std::vector<Index> shape_numbers = grouping.by_shapes ? number_shapes(recording) : std::vector<Index>{};
  const auto text = [&](Index index) { return index == kNoIndex ? "" : recording.strings[index]; };

  std::vector<OperatorRow> rows;
  std::vector<Nanoseconds> latest;
  std::map<std::array<Index, 4>, Index> numbers;
  std::vector<Index> row_around(events.size(), kNoIndex);
  std::vector<bool> is_under_work(events.size());
  for (Index i = 0; i < events.size(); ++i) {
    const Event& event = events[i];
    if (event.parent != kNoIndex) {
      const Event& parent = events[event.parent];
      row_around[i] = row_around[event.parent];
      is_under_work[i] =
          is_under_work[event.parent] || (parent.work != kNoIndex && recording.works[parent.work].is_known);
      if (parent.kind == grouping.kind && event.kind != EventKind::kOperator && event.kind < EventKind::kLaunch) {
        add_part(rows[row_around[i]], recording.name_of(event), event.duration, device[i]);
      }
    }
    if (is_device_work(event.kind) && row_around[i] != kNoIndex) rows[row_around[i]].self_device += event.duration;
    if (event.kind != grouping.kind) continue;

    const std::array<Index, 4> key = {
        event.name, grouping.by_shapes && event.detail != kNoIndex ? shape_numbers[event.detail] : kNoIndex,
        grouping.by_label ? event.label : kNoIndex, grouping.by_stack ? event.stack : kNoIndex};
    const auto [entry, is_new] = numbers.try_emplace(key, static_cast<Index>(rows.size()));
    if (is_new) {
      OperatorRow& row = rows.emplace_back();
      row.name = recording.name_of(event);
      if (key[1] != kNoIndex) row.shapes = describe_shapes(recording.signatures[key[1]]);
      row.label = text(key[2]);
      row.stack = text(key[3]);
      latest.push_back(0);
    }
    row_around[i] = entry->second;
    OperatorRow& row = rows[entry->second];
    row.host.add(event.duration);
    row.device.add(device[i]);
    row.self_host += self[i];
    row.work.add(recording, event);
    row.is_outermost_work |= !is_under_work[i];
    latest[entry->second] = std::max(latest[entry->second], event.end());
  }

  std::vector<Index> order(rows.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater{}, [&](Index row) { return latest[row]; });
  std::vector<OperatorRow> sorted;
  for (const Index row : order) sorted.push_back(std::move(rows[row]));
  return sorted;
}

bool has_kind(const Recording& recording, EventKind kind) {
  return std::ranges::find(recording.events, kind, &Event::kind) != recording.events.end();
}

bool has_device_work(const Recording& recording) {
  return std::ranges::any_of(recording.events, is_device_work, &Event::kind);
}

}  // namespace tilecheck::profile
