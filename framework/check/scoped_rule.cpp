#include "check/scoped_rule.h"

#include <tilecheck/device.h>

#include <algorithm>

#include "core/problem.h"
#include "core/text.h"

namespace tilecheck {
namespace {

void add_condition(ScopedRule& scoped, std::string_view condition) {
  const std::size_t equals = condition.find('=');
  if (equals == std::string_view::npos || condition.starts_with("driver:")) {
    if (condition.find('*') == std::string_view::npos) require_device(std::string(condition));
    scoped.devices.emplace_back(condition);
    return;
  }
  const std::optional<std::int64_t> size = parse_integer(trim(condition.substr(equals + 1)));
  if (!size) throw InputError({.what = "expected a device or NAME=N, found " + quote(condition)});
  scoped.dims.emplace(trim(condition.substr(0, equals)), *size);
}

}  // namespace

// A device's name may hold a colon, but no space follows that one.
ScopedRule ScopedRule::parse(std::string_view text, const std::string& where) {
  text = trim(text);
  const std::size_t colon = std::min(text.find(": "), text.find(":\t"));
  if (!equals_ignoring_case(text.substr(0, 3), "on ") || colon == std::string_view::npos)
    return {Rule::parse(text, where)};
  ScopedRule scoped{Rule::parse(text.substr(colon + 1), where), std::string(text.substr(0, colon))};
  try {
    for (const std::string_view condition : split(text.substr(2, colon - 2), ','))
      add_condition(scoped, trim(condition));
  } catch (const InputError& error) {
    throw InputError(inside(where.empty() ? quote(text) : where, error.problem()));
  }
  return scoped;
}

bool ScopedRule::applies_to(const std::string& device, const std::map<std::string, std::int64_t>& sizes) const {
  const auto names_it = [&](const std::string& glob) {
    return glob_matches(glob, device) || device.starts_with(glob + ":");
  };
  const auto has_a_listed_size = [&](const auto& dim) {
    const auto [first, last] = dims.equal_range(dim.first);
    return sizes.contains(dim.first) &&
           std::any_of(first, last, [&](const auto& each) { return each.second == sizes.at(dim.first); });
  };
  return (devices.empty() || std::ranges::any_of(devices, names_it)) && std::ranges::all_of(dims, has_a_listed_size);
}

}  // namespace tilecheck
