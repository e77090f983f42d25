#include "session/tensor_comparison.h"

#include <algorithm>
#include <cmath>

#include "core/closeness.h"
#include "core/elements.h"
#include "core/text.h"
#include "graph/op_def.h"
#include "session/non_finite.h"

namespace tilecheck {
namespace {

constexpr Tolerance kNarrowTolerance{.relative = 5e-2, .absolute = 1e-3};

// An attention mask is at most this. In float16 it is clamped, but to a value that is still beyond kClampedMask.
constexpr double kMask = -1e9, kLargestFloat16 = 65504, kClampedMask = 15000;

// A mask that float16 cannot hold does its job as long as it stays huge. An overflow is different: it gives an infinity
// where the right value is not a mask. In an output only the very same value will do.
bool is_same_mask(double actual, double expected, bool may_be_clamped) {
  if (actual == expected) return expected <= kMask;
  if (!may_be_clamped || !(std::abs(expected) > kLargestFloat16) || std::signbit(actual) != std::signbit(expected))
    return false;
  return std::isinf(actual) ? expected <= kMask : std::abs(actual) >= kClampedMask;
}

// Masked elements are left out, and so do not widen the tolerance of the others either.
std::optional<std::string> unmasked_difference(const Tensor& actual, const Tensor& expected, const Tolerance& tolerance,
                                               bool may_be_clamped) {
  const Closeness closeness{tolerance.relative, tolerance.absolute, true};
  if (!actual.defined()) return "it is not among the outputs";
  if (actual.shape() != expected.shape() || !is_floating(expected.dtype()))
    return difference(actual, expected, closeness);
  std::vector<double> got = actual.values(), wanted = expected.values();
  for (std::size_t i = 0; i < got.size(); ++i)
    if (is_same_mask(got[i], wanted[i], may_be_clamped)) got[i] = wanted[i] = 0;
  const TensorType wide{DataType::kFloat64, expected.shape()};
  return difference(Tensor(wide, got), Tensor(wide, wanted), closeness);
}

bool is_only_zeros(const Tensor& tensor) {
  return is_floating(tensor.dtype()) && tensor.elements() > 1 &&
         std::ranges::count(tensor.values(), 0) == tensor.elements();
}

}  // namespace

void TensorComparison::add(const Sighting& seen) {
  const auto expected = reference_.find(seen.name);
  if (result_.divergence || expected == reference_.end()) return;
  const Tolerance tolerance =
      request_.tolerance.value_or(narrow_ || is_narrow_float(seen.tensor.dtype()) ? kNarrowTolerance : Tolerance{});
  ++result_.tensors_compared;
  Divergence where{.tensor = seen.name};
  if (seen.op != nullptr) {
    where.op = seen.op->name;
    where.module = seen.op->module;
  }
  if (auto detail = unmasked_difference(seen.tensor, expected->second, tolerance, narrow_ && !seen.is_output)) {
    where.detail = *std::move(detail);
    result_.divergence = std::move(where);
    return;
  }
  if (seen.tensor.elements() > 0) saw_elements_ = true;
  if (seen.is_output && is_only_zeros(seen.tensor))
    result_.warnings.push_back(str_cat("the output ", quote(seen.name), " is all zeros, which shows little"));
  if (seen.tensor.elements() == 0 && seen.is_output) note_empty(where);
  note_non_finite(seen, std::move(where));
}

Verification TensorComparison::result() const {
  Verification result = result_;
  // NaN leaves no trace in an output of indices or truth values, so there the tensors before it must tell.
  if (!result.divergence && (has_void_output_ || !has_float_output_)) result.divergence = first_void_;
  if (!result.divergence && !saw_elements_) result.divergence = first_empty_;
  return result;
}

// A detector may find nothing in random inputs.
void TensorComparison::note_empty(Divergence where) {
  result_.warnings.push_back(str_cat("the output ", quote(where.tensor), " is empty on both sides"));
  where.only_nan = true;
  where.detail = "empty";
  if (!first_empty_) first_empty_ = std::move(where);
}

void TensorComparison::note_non_finite(const Sighting& seen, Divergence where) {
  const NonFinite found = count_non_finite(seen.tensor);
  where.only_nan = true;
  where.detail = found.all_nan() ? "all NaN" : "all infinite or NaN";
  if (found.all()) not_finite_.emplace(seen.name, where);
  // Infinities on the way may be a mask's, so they count only where they are an output or are ranked, as by ArgMax.
  if (!first_void_ && found.all() && (found.nans > 0 || seen.is_output)) first_void_ = std::move(where);
  if (!first_void_ && seen.op != nullptr && seen.op->understood() && is(*seen.op, kRanks))
    if (const auto ranked = not_finite_.find(seen.op->inputs[0]->name); ranked != not_finite_.end())
      first_void_ = ranked->second;
  if (!seen.is_output) return;
  has_float_output_ = has_float_output_ || is_floating(seen.tensor.dtype());
  has_void_output_ = has_void_output_ || found.all();
  if (found.any())
    result_.warnings.push_back(
        str_cat("the output ", quote(seen.name), " is not finite on either side: ", to_string(found)));
}

}  // namespace tilecheck
