#include "report/number_ranges.h"

#include <tilecheck/error.h>

#include <cmath>

#include "core/text.h"
#include "report/fields.h"

namespace tilecheck {
namespace {

// The path grows from its end, and only once something is wrong.
struct Fault {
  std::string path, what;
};

template <class T>
std::optional<Fault> find_fault(const T& value);

template <class Key, class T>
std::optional<Fault> find_fault_below(const Key& key, const T& value) {
  std::optional<Fault> fault = find_fault(value);
  if (fault) fault->path = str_cat("/", key, fault->path);
  return fault;
}

struct FieldChecker {
  std::optional<Fault> fault;

  template <class T>
  void required(const char* key, const T& member, const char* /*meaning*/) {
    if (!fault) fault = find_fault_below(key, member);
  }
  template <class T>
  void optional(const char* key, const T& member, const char* meaning) {
    required(key, member, meaning);
  }
};

template <class T>
std::optional<Fault> find_fault(const T& value) {
  if constexpr (std::is_same_v<T, bool> || std::is_same_v<T, std::string> || std::is_enum_v<T>) {
    return std::nullopt;
  } else if constexpr (std::is_integral_v<T>) {
    return value < 0 ? std::optional(Fault{"", "is negative"}) : std::nullopt;
  } else if constexpr (std::is_floating_point_v<T>) {
    return std::isfinite(value) ? std::nullopt : std::optional(Fault{"", "is not finite"});
  } else if constexpr (IsQuantity<T>) {
    return value.count() > kMaxCount ? Fault{"", str_cat("is more than ", kMaxCount)} : find_fault(value.count());
  } else if constexpr (IsOptional<T>) {
    return value ? find_fault(*value) : std::nullopt;
  } else if constexpr (IsMap<T>) {
    for (const auto& [key, item] : value)
      if (auto fault = find_fault_below(key, item)) return fault;
    return std::nullopt;
  } else if constexpr (IsList<T>) {
    for (std::size_t i = 0; i < value.size(); ++i)
      if (auto fault = find_fault_below(i, value[i])) return fault;
    return std::nullopt;
  } else {
    FieldChecker checker;
    fields(checker, value);
    return checker.fault;
  }
}

}  // namespace

void check_numbers(const ReportData& report, const std::string& origin) {
  if (const auto fault = find_fault(report))
    throw InputError({.where = str_cat(origin, ": ", fault->path), .what = fault->what});
}

}  // namespace tilecheck
