#include "session/accuracy/nearness.h"

#include <algorithm>
#include <cfloat>
#include <cmath>

#include "core/closeness.h"
#include "core/elements.h"
#include "core/text.h"
#include "session/non_finite.h"

namespace tilecheck {
namespace {

struct Sums {
  long double actual = 0, expected = 0, products = 0, differences = 0;  // Of squares, which may not fit a double.
  double max_error = 0;
  std::int64_t compared = 0, unmatched = 0;
};

// A mask of the least float32 would drown every other element. In float16 it is clamped.
bool is_masked_on_both_sides(double actual, double expected) {
  constexpr double kMask = -1e9, kClampedMask = -15000;
  return expected <= kMask && actual <= kClampedMask;
}

enum class Masks : std::uint8_t { kLeftOut, kCounted };

Sums sums_of(std::span<const double> actual, std::span<const double> expected, Masks masks = Masks::kLeftOut) {
  Sums sums;
  for (std::size_t i = 0; i < actual.size(); ++i) {
    const long double a = actual[i], b = expected[i];
    if (!std::isfinite(a) || !std::isfinite(b)) {
      const bool is_same = a == b || (std::isnan(a) && std::isnan(b));
      sums.unmatched += is_same ? 0 : 1;
      continue;
    }
    sums.max_error = std::max(sums.max_error, std::min(std::abs(actual[i] - expected[i]), DBL_MAX));
    ++sums.compared;
    if (masks == Masks::kLeftOut && is_masked_on_both_sides(actual[i], expected[i])) continue;
    sums.actual += a * a;
    sums.expected += b * b;
    sums.products += a * b;
    sums.differences += (a - b) * (a - b);
  }
  return sums;
}

bool is_all_zeros(const Sums& sums) { return sums.actual == 0 && sums.expected == 0; }

// Two tensors of zeros have no direction to compare. One of zeros is like no other.
std::optional<double> cosine_of(const Sums& sums) {
  if (is_all_zeros(sums)) return std::nullopt;
  if (sums.differences == 0) return 1;
  const long double lengths = std::sqrt(sums.actual) * std::sqrt(sums.expected);
  return lengths == 0 ? 0 : std::clamp(static_cast<double>(sums.products / lengths), -1.0, 1.0);
}

void compare_with(const Tensor& expected, const Tensor& actual, OutputRecord& record) {
  if (actual.shape() != expected.shape()) {
    record.uncompared =
        str_cat("has the shape ", shape_text(actual.shape()), ", and should have ", shape_text(expected.shape()));
    return;
  }
  Sums sums = sums_of(actual.values(), expected.values());
  if (is_all_zeros(sums)) sums = sums_of(actual.values(), expected.values(), Masks::kCounted);  // They drown nothing.
  for (std::int64_t i = 0; !is_floating(actual.dtype()) && i < actual.elements(); ++i)
    sums.max_error = std::max(sums.max_error, distance_of_wide_integers(actual, expected, i));
  record.unmatched = sums.unmatched;
  if (sums.compared == 0) {
    if (actual.elements() > 0) record.uncompared = "has no finite element to compare";
    return;
  }
  record.cosine = cosine_of(sums);
  record.max_error = sums.max_error;
}

}  // namespace

double relative_error(std::span<const double> actual, std::span<const double> expected) {
  std::vector<double> unmasked(actual.begin(), actual.end());
  for (std::size_t i = 0; i < unmasked.size(); ++i)
    if (is_masked_on_both_sides(actual[i], expected[i])) unmasked[i] = expected[i];
  const Sums sums = sums_of(unmasked, expected);
  if (sums.unmatched > 0) return kUnmatchedError;
  return sums.differences == 0
             ? 0
             : static_cast<double>(std::sqrt(sums.differences / std::max(sums.actual, sums.expected)));
}

std::vector<OutputRecord> record_outputs(const Tensors& outputs, const Tensors* expected) {
  std::vector<OutputRecord> records;
  for (const auto& [name, tensor] : outputs) {
    const NonFinite found = count_non_finite(tensor);
    OutputRecord& record = records.emplace_back(OutputRecord{name, tensor.elements(), found.nans + found.infinities});
    if (expected == nullptr) continue;
    if (expected->contains(name))
      compare_with(expected->at(name), tensor, record);
    else
      record.uncompared = "has no expected value";
  }
  if (expected != nullptr)
    for (const auto& entry : *expected)
      if (!outputs.contains(entry.first))
        records.push_back({.name = entry.first, .uncompared = "is not one of the model's"});
  return records;
}

}  // namespace tilecheck
