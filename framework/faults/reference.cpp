#include "faults/reference.h"

#include <tilecheck/interrupt.h>

#include <algorithm>
#include <cfloat>
#include <cmath>

#include "core/random.h"
#include "core/text.h"
#include "faults/undefined.h"
#include "graph/value_map.h"
#include "kernels/arithmetic.h"

namespace tilecheck::faults {
namespace {

// Above these, float32 does the work and weights get no noise. Both are well within the noise of the other operand.
constexpr std::int64_t kMostFlopsInFloat64 = 10'000'000, kMostWeightsWithNoise = 1 << 16;

struct FloatFormat {
  double noise;  // Relative: some units in the last place.
  double smallest, largest;
};

// Compilers take float64 down to float32 unasked, and ONNX's attributes are float32, so the two have the same noise.
FloatFormat format_of(DataType type) {
  if (type == DataType::kFloat16) return {0x1p-9, 0x1p-14, 65504};
  if (type == DataType::kBFloat16) return {0x1p-6, FLT_MIN, FLT_MAX};
  return {0x1p-19, FLT_MIN, FLT_MAX};
}

bool is_ordinary_float(DataType type) { return type <= DataType::kFloat64; }
bool is_nan(double x) { return std::isnan(x); }
bool is_infinite(double x) { return std::isinf(x); }

// Sums and products are good to some digits. Approximations, as of tanh, are only good to some decimal places.
bool is_plain_arithmetic(const Node& node) {
  return is(node, kCasts) || is(node, kMultiplies) || (is(node, kElementwise) && node.inputs.size() > 1);
}

class Evaluator {
 public:
  Evaluator(Precision precision, std::optional<int> trial)
      : precision_(precision), trial_(trial), random_(trial.value_or(0) / 2 + 1) {}

  Evaluation run(const Graph& graph, const std::vector<Tensor>& inputs) {
    for (std::size_t i = 0; i < inputs.size(); ++i) slots_[graph.inputs()[i]] = source(*graph.inputs()[i], inputs[i]);
    for (const Node& node : graph.nodes()) {
      InterruptScope::stop_if_asked();
      step(node);
    }
    for (const Output& output : graph.outputs()) {
      const Slot& slot = slot_of(*output.value);
      const DataType type = is_floating(output.value->type.dtype) ? DataType::kFloat64 : output.value->type.dtype;
      result_.outputs.push_back(slot.undefined.empty() ? slot.array.as(type).to_tensor(type) : Tensor());
      result_.undefined.push_back(slot.undefined);
    }
    return std::move(result_);
  }

 private:
  struct Slot {
    Array array{};
    std::string undefined{};
    std::size_t reads = 0;
  };

  // The type that the device computes in.
  DataType computed_type(DataType stored) const {
    return precision_ == Precision::kFloat16 && stored == DataType::kFloat32 ? DataType::kFloat16 : stored;
  }

  Slot source(const Value& value, const Tensor& tensor) {
    Slot slot{Array::from(tensor)};
    if (!is_ordinary_float(tensor.dtype())) return slot;
    if (any_element(slot.array, is_nan)) slot.undefined = quote(value.name) + " holds NaN";
    if (computed_type(tensor.dtype()) != tensor.dtype() && trial_) {
      const Array lowered = Array::from(tensor.cast(DataType::kFloat16));
      if (*trial_ % 2 == 1) slot.array = lowered;
      result_.has_jumped |= any_element(lowered, is_infinite);
    }
    return slot;
  }

  Slot& slot_of(const Value& value) {
    if (!slots_.contains(&value)) slots_[&value] = source(value, value.constant->get());
    return slots_[&value];
  }

  void step(const Node& node) {
    std::vector<Array> operands;
    std::string undefined;
    for (const Value* input : node.inputs) {
      if (input == nullptr) {
        operands.emplace_back();
        continue;
      }
      Slot& slot = slot_of(*input);
      operands.push_back(slot.array);
      if (undefined.empty()) undefined = slot.undefined;
      if (++slot.reads == input->users.size() && !input->is_output()) slot.array = {};
    }
    std::vector<Array> results(node.outputs.size());
    if (undefined.empty()) {
      std::string reason = why_undefined(node, operands);
      if (reason.empty()) reason = compute(node, operands, results);
      if (!reason.empty()) undefined = result_.overflow.empty() ? node.describe() + " " + reason : result_.overflow;
    }
    for (std::size_t i = 0; i < results.size(); ++i) slots_[node.outputs[i]] = {results[i], undefined};
  }

  // An infinity that the model holds, as a mask does, is meant. One that an op makes hangs on the sign of a zero.
  static std::string why_not_numbers(const Node& node, const std::vector<Array>& operands,
                                     const std::vector<Array>& results) {
    const auto has = [](const std::vector<Array>& arrays, bool (*kind)(double)) {
      return std::ranges::any_of(arrays, [&](const Array& each) {
        return each.defined() && is_floating(each.dtype) && any_element(each, kind);
      });
    };
    if (is(node, kView) || !has(results, [](double x) { return !std::isfinite(x); })) return "";
    if (has(results, is_nan)) return "gives NaN";
    return has(operands, is_infinite) || is(node, kFills) ? "" : "gives an infinity";
  }

  // Gives why the results are no numbers, or "".
  std::string compute(const Node& node, std::vector<Array> operands, std::vector<Array>& results) {
    const bool rounds = rounds_its_result(node, operands);
    // The error of a long sum grows with the root of its length.
    const auto flops = static_cast<double>(cost_of(node).flops.count());
    const double growth = std::max(1.0, std::sqrt(flops / std::max<double>(node.output().elements(), 1)) / 16);
    for (std::size_t i = 0; rounds && i < operands.size(); ++i)
      if (gets_noise(node, i)) operands[i] = rounded_operand(node, i, operands[i], growth);

    results = run_widened(node, operands, flops);
    if (std::string reason = why_not_numbers(node, operands, results); !reason.empty()) return reason;
    const double term = rounds && trial_ == 0 ? largest_term(node, operands) : 0;
    if (trial_ && picks_among_equals(node)) break_ties(node, operands, results.back());
    for (std::size_t i = 0; rounds && i < results.size(); ++i)
      if (is_ordinary_float(node.output(i).dtype))
        results[i] = rounded_result(node, node.output(i).dtype, results[i], term);
    return "";
  }

  bool rounds_its_result(const Node& node, const std::vector<Array>& operands) const {
    if (!is(node, kCasts)) return !is_exact(node);
    const DataType from = computed_type(node.input(0).dtype), to = computed_type(node.output().dtype);
    if (!is_floating(to) || from == to) return false;
    constexpr double kWholeInAnyFloat = 256;
    if (!is_floating(from)) return any_element(operands[0], [](double x) { return std::abs(x) > kWholeInAnyFloat; });
    return !is_ordinary_float(to) || format_of(to).noise > format_of(from).noise ||
           format_of(to).largest < format_of(from).largest;
  }

  static bool gets_noise(const Node& node, std::size_t i) {
    if (!reads_input(node, i) || !is_ordinary_float(node.input(i).dtype)) return false;
    // A negative number has only whole powers.
    const bool is_exponent = i == 1 && node.type == "Pow";
    return !is_exponent && (!node.inputs[i]->constant || node.input(i).elements() <= kMostWeightsWithNoise);
  }

  static std::vector<Array> run_widened(const Node& node, const std::vector<Array>& operands, double flops) {
    const bool needs_own_types = is(node, kKeepsPrecision) || !node.bodies.empty() || node.def->custom_kernel ||
                                 !node.def->roles.scales.empty() || node.outputs[0]->is_bounded;
    if (needs_own_types) return run_as_typed(node, operands);
    const bool is_heavy = is(node, kMultiplies) && flops > kMostFlopsInFloat64;
    const auto wide = retyped(node, is_ordinary_float, is_heavy ? DataType::kFloat32 : DataType::kFloat64);
    return run_as_typed(wide->node(), operands);
  }

  // From a half to a whole in size, so that no element goes without.
  double noise() {
    const double unit = random_.signed_unit();
    return (trial_.value_or(0) % 2 == 0 ? 1 : -1) * (unit + std::copysign(1.0, unit)) / 2;
  }

  Array rounded_operand(const Node& node, std::size_t i, const Array& operand, double growth) {
    const FloatFormat format = format_of(computed_type(node.input(i).dtype));
    if (!trial_) {
      const double limit = std::log(format.largest);
      const bool multiplies_all = node.type.ends_with("Prod");
      double product = 1;
      result_.may_overflow_inside |= any_element(operand, [&](double x) {
        if (multiplies_all) product *= std::max(std::abs(x), 1.0);
        return std::abs(x) > limit || product > format.largest;
      });
      return operand;
    }
    if (rounds_coarsely()) return operand;
    return mapped(operand, [&](double x) { return x * (1 + growth * format.noise * noise()); });
  }

  bool rounds_coarsely() const { return trial_ && *trial_ < kRoundingTrials; }

  // Each trial has a grid of its own, so two near values are parted by a line of only some.
  double coarsely_rounded(double x, double relative, double absolute) const {
    const int coarseness = trial_.value_or(0) - 2;
    const double step =
        std::ldexp(std::max(std::ldexp(relative, std::ilogb(x == 0 ? 1 : x)), 4 * absolute), coarseness);
    return std::round(x / step) * step;
  }

  // What a sum of many terms can lose altogether, as a share of the noise.
  static double largest_term(const Node& node, const std::vector<Array>& operands) {
    if (!is(node, kReduces) && !is(node, kMultiplies)) return 0;
    double term = 1;
    for (std::size_t i = 0; i < (is(node, kMultiplies) ? std::min<std::size_t>(operands.size(), 2) : 1); ++i) {
      double largest = 0;
      any_element(operands[i], [&](double x) {
        if (std::isfinite(x)) largest = std::max(largest, std::abs(x));
        return false;
      });
      term *= largest;
    }
    return term;
  }

  Array rounded_result(const Node& node, DataType stored, const Array& exact, double term) {
    const DataType type = computed_type(stored);
    const FloatFormat format = format_of(type);
    // A mask at the end of the range does not overflow just for our noise.
    const auto overflows = [&](double x) {
      return std::isfinite(x) && std::abs(x) > format.largest * (1 + 8 * format.noise);
    };
    if (any_element(exact, overflows)) {
      result_.has_jumped = true;
      if (result_.overflow.empty()) result_.overflow = str_cat(node.describe(), " overflows ", type);
    }
    if (!trial_) return exact;
    const double least = is_plain_arithmetic(node) ? format.smallest : std::max(format.smallest, format.noise / 8);
    const double lost = term * format.noise / 4;
    // Such a result may even miss a zero, or have the wrong sign near one.
    const bool is_approximated = !is_plain_arithmetic(node) && is(node, kElementwise) && !node.def->exponent;
    return mapped(exact, [&](double x) {
      const double shift = noise(), size = std::abs(x);
      // A device may keep more range than it was asked for, so only half of the trials overflow.
      if (overflows(x) && *trial_ % 4 >= 2) return std::copysign(HUGE_VAL, x);
      if (!std::isfinite(x)) return x;
      if (rounds_coarsely()) return size <= lost ? 0 : coarsely_rounded(x, format.noise, least);
      if (is_approximated) return x + shift * (size * format.noise + least);
      if (x == 0) return x;
      return std::copysign(std::max(0.0, size + shift * (size * format.noise + least)), x);
    });
  }

  void break_ties(const Node& node, std::vector<Array> operands, Array& picked) {
    constexpr double kNudge = 1e-12;
    if (node.inputs[0]->is_bounded || node.outputs[0]->is_bounded) return;
    DetachedNode ranking(node);
    ranking.node().inputs[0]->type.dtype = DataType::kFloat64;
    if (node.outputs.size() > 1 || node.type == "Hardmax") ranking.node().outputs[0]->type.dtype = DataType::kFloat64;
    operands[0] = mapped(operands[0], [&](double x) { return x + kNudge * noise() * std::max(1.0, std::abs(x)); });
    const Array other = run_as_typed(ranking.node(), operands).back();
    result_.has_jumped |= other.to_tensor(other.dtype).values() != picked.to_tensor(picked.dtype).values();
    picked = other;
  }

  Precision precision_;
  std::optional<int> trial_;
  Random random_;
  ValueMap<Slot> slots_;
  Evaluation result_;
};

}  // namespace

Evaluation evaluate_exactly(const Graph& graph, const std::vector<Tensor>& inputs, Precision precision) {
  return Evaluator(precision, std::nullopt).run(graph, inputs);
}

Evaluation evaluate_with_noise(const Graph& graph, const std::vector<Tensor>& inputs, Precision precision, int trial) {
  return Evaluator(precision, trial).run(graph, inputs);
}

}  // namespace tilecheck::faults
