// A rule that may hold for only some of a gate's subjects: "on ipu-model, sequence=64: cycles.total <= 2M".
#pragma once

#include <map>

#include "check/rule.h"

namespace tilecheck {

struct ScopedRule {
  static ScopedRule parse(std::string_view text, const std::string& where = "");

  // A dimension that the subject lacks matches nothing.
  bool applies_to(const std::string& device, const std::map<std::string, std::int64_t>& sizes) const;
  bool is_scoped() const { return !devices.empty() || !dims.empty(); }

  Rule rule;
  std::string scope{};                 // As written.
  std::vector<std::string> devices{};  // Any of these globs. A name also stands for the device with any argument.
  std::multimap<std::string, std::int64_t> dims{};  // Any of the values of each.
};

}  // namespace tilecheck
