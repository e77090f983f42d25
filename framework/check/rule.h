// The one-line rule language: "cycles.total[op=/layer4/*] <= baseline + 1%".
#pragma once

#include "check/amount.h"
#include "report/query.h"

namespace tilecheck {

enum class Comparison : std::uint8_t { kLess, kAtMost, kEqual, kNotEqual, kAtLeast, kGreater };

struct Rule {
  struct Offset {
    double sign = 1;
    Margin margin;
  };

  // Throws InputError, at `where` if that is given, for text that is not a rule. A "# comment" may follow it.
  static Rule parse(std::string_view text, const std::string& where = "");

  bool uses_baseline() const { return !amount.has_value(); }

  std::string text;        // As written, without its comment.
  std::string where;       // "models.rules:12", or empty.
  std::string limit_text;  // What follows the comparison.
  Query query;
  Comparison comparison = Comparison::kAtMost;

  // The limit is (`amount` or else `factor` times the baseline) plus the offsets, give or take `band`.
  std::optional<Amount> amount;
  double factor = 1;
  std::vector<Offset> offsets;
  std::optional<Margin> band;
};

}  // namespace tilecheck
