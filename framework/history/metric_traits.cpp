#include "history/metric_traits.h"

#include <tilecheck/error.h>

#include <algorithm>

#include "check/amount.h"
#include "core/text.h"
#include "history/pattern.h"

namespace tilecheck::history {
namespace {

// Matches any of the words, but not inside a longer one.
Pattern word_pattern(std::string_view words) {
  return {str_cat("(?i)(?<![a-z])(?:", words, ")(?![a-z])"), "the direction pattern"};
}

// "tokensPerSecond" as "tokens Per Second".
std::string with_word_breaks(const std::string& name) {
  static const Pattern kBreak("(?<=[a-z]{2})(?=[A-Z])", "the word pattern");
  return kBreak.replace_all(name, " ");
}

// FLOPS counts operations each second, and FLOPs counts operations. In lower case, a prefix suggests the rate.
constexpr std::string_view kFlopRates = "(?-i:[kKMGTPE]?(?:FLOPS|Flops)|[kmgtpe]flops)";

// Work for each unit of time, energy or money: "ops/ms", "tokens per second", "TOPS/W", "Hz".
bool names_a_rate(const std::string& text) {
  static const Pattern kPer(
      R"((?i)(?:/\s*|(?<![a-z])per[ _-]?)(?:(?:[num]|\xC2\xB5|\xCE\xBC)?s|[num]?secs?|(?:nano|micro|milli)?seconds?|min(?:ute)?s?|h|)"
      R"(hrs?|hours?|days?|cycles?|clk|clock|w|watts?|j|joules?|\$|dollars?)(?![a-z0-9])|(?<=[a-z])[ .*]?s\^?-1$)",
      "the rate pattern");
  static const Pattern kNamed = word_pattern(
      str_cat("[kmgt]?hz|[fiqrtsw]ps|rpm|[kmgt]i?bps|bps|[km]?iops|[mg]ips|[kmgtp]ops|(?-i:OPS)|ipc|", kFlopRates));
  return kPer.search(text) || kNamed.search(text);
}

bool names_a_gain(const std::string& text) {
  static const Pattern kGain = word_pattern(
      "throughput|goodput|bandwidth|bw|speed|speedup|score|utili[sz]ation|efficiency|occupancy|mfu|"
      "(?:hit|frame|bit|data|token|success|pass)[ _]?rate|accuracy|acc|top[_-]?[15]|recall|f1|auc|(?-i:mAP)|m?iou|"
      "psnr|ssim|sq?nr|bleu|cosine|similarity");
  return kGain.search(text).has_value();
}

// Of these, less is better even as a rate or beside a gain: "page faults/s", "top1_error".
bool names_a_loss(const std::string& text) {
  static const Pattern kLoss = word_pattern("errors?|err|loss|faults?|miss(?:es)?|drops?|dropped|failures?|retries");
  return kLoss.search(text).has_value();
}

// The unit knows best: a benchmark called "throughput" may be given in ns/op.
Better likely_direction(const MetricInfo& metric) {
  if (metric.unit == Unit::kSeconds || metric.unit == Unit::kCycles) return Better::kLower;
  const std::string& unit = metric.unit_label;
  if (names_a_loss(unit)) return Better::kLower;
  if (names_a_rate(unit) || names_a_gain(unit)) return Better::kHigher;
  const bool is_cost_of_each = unit.find('/') != std::string::npos;  // "B/op"
  const std::string name = with_word_breaks(metric.name);
  if (is_cost_of_each || names_a_loss(name)) return Better::kLower;
  return names_a_rate(name) || names_a_gain(name) ? Better::kHigher : Better::kLower;
}

// "gb/s" for "copy_gb_s", where the last word alone would mean a time. Empty for "latency_s".
std::string rate_in_name(std::string_view name) {
  static const Pattern kRate(
      "(?i)(?<![a-z])(?<work>[kmgt]i?b|bytes|img|imgs|images|tok|toks|tokens|samples|items|frames|req|reqs|requests|"
      "ops)_(?:s|sec)$",
      "the rate pattern");
  const auto found = kRate.search(name);
  return found ? str_cat((*found)["work"], "/s") : "";
}

}  // namespace

std::string_view unit_in_name(std::string_view name) {
  if (name.ends_with(')') || name.ends_with(']')) {
    const std::size_t open = name.find_last_of("([");
    if (open != std::string_view::npos && name.find('=', open) == std::string_view::npos)
      return trim(name.substr(open + 1, name.size() - open - 2));
  }
  const std::string_view last = name.substr(name.find_last_of("_ ") + 1);  // The whole name, if it is one word.
  const bool misleading = last == "min" || last == "b" || to_lower(name).find("per_") != std::string::npos;
  return find_unit(last) && !misleading ? last : std::string_view();
}

BaseValue in_base_unit(std::string_view metric, double value, std::string_view unit) {
  if (unit.empty()) {
    unit = unit_in_name(metric);
    if (unit == "s" || unit == "sec" || unit == "second") {
      if (std::string rate = rate_in_name(metric); !rate.empty()) return {value, std::move(rate), "s"};
      if (to_lower(metric).find(" per ") != std::string::npos) return {value, "1/s", "s"};
    }
  }
  const std::size_t slash = std::min(unit.find('/'), unit.size());
  const auto scale = find_unit(trim(unit.substr(0, slash)));
  if (!scale) return {value, std::string(unit)};
  const std::string base = stored_unit({.unit = scale->unit});
  static const Pattern kFlopRate(str_cat("^", kFlopRates, "$"), "the rate pattern");
  if (scale->unit == Unit::kFlops && kFlopRate.search(unit)) return {scale->to_base(value), base + "/s", base};
  const std::string_view per = scale->unit == Unit::kSeconds ? "" : unit.substr(slash);
  return {scale->to_base(value), str_cat(base, per)};
}

std::string stored_unit(const MetricInfo& metric) {
  return metric.unit == Unit::kFraction ? "fraction" : base_unit_name(metric);
}

MetricInfo describe_metric(const std::string& name, const MetricTraits& traits) {
  MetricInfo metric{
      .name = name, .unit = Unit::kOther, .unit_label = traits.unit, .exact = traits.exact.value_or(false)};
  for (const Unit unit : {Unit::kCount, Unit::kBytes, Unit::kCycles, Unit::kSeconds, Unit::kFlops, Unit::kFraction})
    if (stored_unit({.unit = unit}) == traits.unit) {
      metric.unit = unit;
      metric.unit_label.clear();
    }
  metric.better = traits.better ? *traits.better : likely_direction(metric);
  return metric;
}

Better parse_better(std::string_view word, const std::string& where) {
  const std::string lower = to_lower(trim(word));
  if (lower == "lower" || lower == "smaller") return Better::kLower;
  if (lower == "higher" || lower == "bigger") return Better::kHigher;
  if (lower == "neither") return Better::kNeither;
  throw InputError(
      {.where = where, .what = quote(word) + " is not a direction", .fix = "write lower, higher or neither"});
}

std::string direction_word(Better better) {
  if (better == Better::kNeither) return "neither";
  return better == Better::kLower ? "lower" : "higher";
}

}  // namespace tilecheck::history
