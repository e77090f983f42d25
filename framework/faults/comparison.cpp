#include "faults/comparison.h"

#include <algorithm>
#include <cmath>

#include "core/closeness.h"
#include "core/elements.h"
#include "core/format.h"
#include "core/text.h"

namespace tilecheck::faults {
namespace {

// A few trials do not reach the worst case, so their spread is multiplied.
constexpr double kSafety = 4;
// After a jump, the trials have seen only some of the values that a device may give.
constexpr double kLargestSpreadWithoutJump = 0.05;

int trials_for(const Graph& graph) {
  constexpr std::size_t kFewOps = 50;
  return (graph.nodes().size() <= kFewOps ? 16 : 6) + kRoundingTrials;
}

double distance(double a, double b) {
  if (a == b || (std::isnan(a) && std::isnan(b))) return 0;
  return std::isfinite(a) && std::isfinite(b) ? std::abs(a - b) : HUGE_VAL;
}

// The median, which a mask's huge values do not move as they would a mean.
double typical_size(std::vector<double> values) {
  std::erase_if(values, [](double x) { return !std::isfinite(x); });
  if (values.empty()) return 0;
  for (double& value : values) value = std::abs(value);
  const auto middle = values.begin() + (std::ssize(values) - 1) / 2;
  std::ranges::nth_element(values, middle);
  return *middle;
}

std::string position_text(std::int64_t index, const Shape& shape) {
  Shape position(shape.size());
  for (std::size_t i = shape.size(); i-- > 0; index /= shape[i]) position[i] = index % shape[i];
  return shape_text(position);
}

}  // namespace

Comparison::Comparison(const Specimen& specimen, Precision precision, const Tensors* right)
    : specimen_(specimen),
      precision_(precision),
      right_(right),
      exact_(evaluate_exactly(*specimen.graph, specimen.inputs_in_order(), precision)) {}

std::optional<Difference> Comparison::find_difference(const Tensors& actual, const Margin& margin) {
  if (spread_.empty() && !compare(actual, margin)) return std::nullopt;
  if (spread_.empty()) measure_spread();
  return compare(actual, margin);
}

void Comparison::measure_spread() {
  std::vector<std::vector<double>> exact;
  for (const Tensor& output : exact_.outputs) {
    exact.push_back(output.defined() ? output.values() : std::vector<double>{});
    spread_.emplace_back(exact.back().size());
  }
  for (int trial = 0; trial < trials_for(*specimen_.graph); ++trial) {
    Evaluation noisy;
    try {
      noisy = evaluate_with_noise(*specimen_.graph, specimen_.inputs_in_order(), precision_, trial);
    } catch (const InputError& error) {
      noisy.undefined.assign(exact.size(), error.what());
    }
    exact_.has_jumped |= noisy.has_jumped;
    for (std::size_t i = 0; i < exact.size(); ++i) {
      std::string& undefined = exact_.undefined[i];
      if (undefined.empty() && !noisy.undefined[i].empty()) undefined = "with other rounding, " + noisy.undefined[i];
      if (undefined.empty() && noisy.outputs[i].shape() != exact_.outputs[i].shape())
        undefined = "its size depends on rounding";
      if (!undefined.empty()) continue;
      const std::vector<double> values = noisy.outputs[i].values();
      for (std::size_t k = 0; k < values.size(); ++k)
        spread_[i][k] = std::max(spread_[i][k], distance(values[k], exact[i][k]));
    }
  }
}

std::vector<double> Comparison::allowance(std::size_t output, const Tensor& expected, const Margin& margin) const {
  const bool is_float = is_floating(expected.dtype());
  std::vector<double> allowed = expected.values();
  const double typical = typical_size(allowed);
  // Another device rounds too.
  const double safety = right_ != nullptr ? 2 * kSafety : kSafety;
  for (std::size_t i = 0; i < allowed.size(); ++i) {
    const double size = std::isfinite(allowed[i]) ? std::max(std::abs(allowed[i]), typical) : 0;
    const double spread = spread_.empty() ? 0 : spread_[output][i];
    const bool has_jumped = is_float ? exact_.has_jumped && spread > kLargestSpreadWithoutJump * size : spread > 0;
    const double beyond = margin.tolerance.absolute + margin.tolerance.relative * size;
    allowed[i] = has_jumped ? HUGE_VAL : safety * spread + (is_float || margin.covers_integers ? beyond : 0);
  }
  return allowed;
}

std::string Comparison::compare_elements(std::size_t output, const Tensor& actual, const Tensor& expected,
                                         const Margin& margin, std::vector<double>& allowed) {
  const std::vector<double> got = actual.values(), wanted = expected.values();
  std::int64_t wrong = 0, excused = 0;
  std::size_t worst = 0;
  for (std::size_t k = 0; k < got.size(); ++k) {
    const double error = distance(got[k], wanted[k]), size = std::abs(wanted[k]);
    // An element that rounding leaves no digit of may have been divided by zero.
    const bool has_no_digits = !spread_.empty() && size > 0 && spread_[output][k] > std::max(size, 1.0);
    if ((excuses_overflow_ || has_no_digits) && !std::isfinite(got[k]) && error > 0) allowed[k] = HUGE_VAL;
    if (std::isinf(allowed[k])) {
      excused += error > margin.tolerance.absolute + margin.tolerance.relative * size ? 1 : 0;
    } else if (error > allowed[k] || (allowed[k] == 0 && distance_of_wide_integers(actual, expected, k) > 0)) {
      if (wrong++ == 0 || error > distance(got[worst], wanted[worst])) worst = k;
    }
  }
  is_undecided_ |= 2 * excused > std::ssize(got);
  if (excused > 0)
    doubts_.push_back(str_cat(
        "the output ", quote(specimen_.graph->outputs()[output].name), " differs in ", plural(excused, "element"),
        ", but ", exact_.overflow.empty() ? "rounding, a tie or an overflow can explain that" : exact_.overflow));
  if (wrong == 0) return "";
  return str_cat(" is wrong in ", wrong, " of ", plural(std::ssize(got), "element"), ": at ",
                 position_text(static_cast<std::int64_t>(worst), expected.shape()), " it is ",
                 std::isnan(got[worst]) ? "NaN" : format_number(got[worst]), ", but should be ",
                 format_number(wanted[worst]));
}

std::optional<Difference> Comparison::compare(const Tensors& actual, const Margin& margin) {
  Difference difference;
  doubts_.clear();
  is_undecided_ = false;
  for (std::size_t i = 0; i < exact_.outputs.size(); ++i) {
    const std::string& name = specimen_.graph->outputs()[i].name;
    const std::string output = "the output " + quote(name);
    const Tensor expected = right_ != nullptr && right_->contains(name) ? right_->at(name) : exact_.outputs[i];
    if (!exact_.undefined[i].empty() || expected.shape() != exact_.outputs[i].shape()) {
      is_undecided_ = true;
      const bool is_undefined = !exact_.undefined[i].empty();
      doubts_.push_back(str_cat(output, " cannot be judged: ",
                                is_undefined ? exact_.undefined[i] : "the other device gives it a wrong shape"));
      continue;
    }
    std::vector<double> allowed = allowance(i, expected, margin);
    const auto found = actual.find(name);
    if (found == actual.end() || found->second.shape() != expected.shape()) {
      difference.is_in_shape = true;
      difference.detail = found == actual.end() ? output + " is missing"
                                                : str_cat(output, " has the shape ", shape_text(found->second.shape()),
                                                          ", but should have ", shape_text(expected.shape()));
    } else {
      const std::string wrong = compare_elements(i, found->second, expected, margin, allowed);
      if (difference.detail.empty() && !wrong.empty()) difference.detail = output + wrong;
    }
    difference.expected[name] = expected;
    difference.allowed[name] = Tensor({DataType::kFloat64, expected.shape()}, allowed);
  }
  return difference.detail.empty() ? std::nullopt : std::optional(std::move(difference));
}

}  // namespace tilecheck::faults
