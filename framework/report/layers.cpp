#include "report/layers.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "core/text.h"

namespace tilecheck {
namespace {

constexpr double kAlike = 0.1;

std::string without_layer_numbers(std::string_view place) {
  std::vector<std::string_view> steps = split(place, '.');
  for (std::string_view& step : steps)
    if (parse_integer(step)) step = "*";
  return join(steps, ".");
}

// "{0-2,5}", or "3" for one alone.
std::string list_layer_numbers(const std::set<std::int64_t>& numbers) {
  std::vector<std::string> ranges;
  for (auto number = numbers.begin(); number != numbers.end();) {
    const std::int64_t first = *number;
    std::int64_t last = first;
    for (++number; number != numbers.end() && *number - 1 == last; ++number) ++last;
    ranges.push_back(first == last ? str_cat(first) : str_cat(first, "-", last));
  }
  return numbers.size() == 1 ? ranges.front() : "{" + join(ranges, ",") + "}";
}

std::string list_places(const std::set<std::string_view>& places) {
  std::map<std::size_t, std::set<std::int64_t>> numbers;  // By their step in the path.
  for (const std::string_view place : places) {
    const std::vector<std::string_view> steps = split(place, '.');
    for (std::size_t i = 0; i < steps.size(); ++i)
      if (const auto number = parse_integer(steps[i])) numbers[i].insert(*number);
  }
  std::vector<std::string> steps;
  for (const std::string_view step : split(*places.begin(), '.'))
    steps.push_back(numbers.contains(steps.size()) ? list_layer_numbers(numbers.at(steps.size())) : std::string(step));
  return join(steps, ".");
}

std::vector<std::vector<std::size_t>> groups_of_alike(const std::vector<LayerPart>& parts) {
  std::vector<std::vector<std::size_t>> groups;
  std::map<std::pair<std::string, std::string_view>, std::size_t> open;
  for (std::size_t i = 0; i < parts.size(); ++i) {
    const auto [entry, is_new] =
        open.try_emplace({without_layer_numbers(parts[i].place), parts[i].kind}, groups.size());
    const double first = is_new ? 0 : parts[groups[entry->second].front()].value;
    if (is_new || parts[i].place.empty() || !(std::abs(parts[i].value - first) <= kAlike * std::abs(first))) {
      entry->second = groups.size();
      groups.emplace_back();
    }
    groups[entry->second].push_back(i);
  }
  return groups;
}

}  // namespace

std::string LayerRow::name_with(const std::string& first_name) const {
  return count == 1 ? first_name : str_cat(first_name, " and ", count - 1, " like it");
}

std::vector<LayerRow> fold_layers(const std::vector<LayerPart>& parts) {
  std::vector<LayerRow> rows;
  for (const std::vector<std::size_t>& group : groups_of_alike(parts)) {
    std::set<std::string_view> places;
    double sum = 0;
    for (const std::size_t i : group) {
      places.insert(parts[i].place);
      sum += parts[i].value;
    }
    if (places.size() > 1)
      rows.push_back({group.front(), group.size(), sum, list_places(places)});
    else
      for (const std::size_t i : group) rows.push_back({.first = i, .sum = parts[i].value});
  }
  std::ranges::sort(rows, {}, &LayerRow::first);
  if (rows.size() < parts.size())
    std::ranges::stable_sort(rows, {}, [&](const LayerRow& row) {
      return std::pair((row.sum < 0) != (parts.front().value < 0), -std::abs(row.sum));
    });
  return rows;
}

}  // namespace tilecheck
