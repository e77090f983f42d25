// RNN, GRU and LSTM. The input's share of every gate is one large product; only the state's is made step by step.
#include "graph/ops/recurrent.h"

#include <algorithm>
#include <cmath>

#include "kernels/arithmetic.h"
#include "kernels/kernel.h"
#include "kernels/onednn.h"
#include "kernels/ops/quantise.h"
#include "kernels/reference.h"

namespace tilecheck {
namespace {

enum Input : std::size_t {
  kX,
  kW,
  kR,
  kBias,
  kLengths,
  kInitialHidden,
  kInitialCell,
  kPeepholes,
  kScaleOfW,
  kScaleOfR = kScaleOfW + 2
};

double rare_gate_function(const GateFunction& f, double x) {
  switch (f.kind) {
    case GateFunction::Kind::kAffine: return f.alpha * x + f.beta;
    case GateFunction::Kind::kLeakyRelu: return x < 0 ? f.alpha * x : x;
    case GateFunction::Kind::kThresholdedRelu: return x > f.alpha ? x : 0;
    case GateFunction::Kind::kScaledTanh: return f.alpha * std::tanh(f.beta * x);
    case GateFunction::Kind::kHardSigmoid: return std::clamp(f.alpha * x + f.beta, 0.0, 1.0);
    case GateFunction::Kind::kElu: return x < 0 ? f.alpha * std::expm1(x) : x;
    case GateFunction::Kind::kSoftsign: return x / (1 + std::abs(x));
    default: return std::max(x, 0.0) + std::log1p(std::exp(-std::abs(x)));
  }
}

// In place.
void apply_gate_function(const Array& array, const GateFunction& f) {
  switch (f.kind) {
    case GateFunction::Kind::kSigmoid: return activate(array, {Activation::Kind::kSigmoid});
    case GateFunction::Kind::kTanh: return activate(array, {Activation::Kind::kTanh});
    case GateFunction::Kind::kRelu: return activate(array, {Activation::Kind::kRelu});
    default: copy_elements(array, mapped(array, [&](double x) { return rare_gate_function(f, x); }).as(array.dtype));
  }
}

// The floats that are left after quantising to bytes.
Array rounded_to_bytes(const Array& floats) {
  const auto [values, scale, zero_point] = quantised_dynamically(floats);
  return times(minus(values.as(DataType::kFloat32), zero_point), scale).as(floats.dtype);
}

// The primitives of one direction: for the input, for the state, and for a GRU's candidate.
using Products = std::array<onednn::Cache, 3>;

// One direction of one op. Gates are [batch, gates * hidden] and states [batch, hidden].
class Direction {
 public:
  Direction(Call& call, const Recurrence& sizes, std::int64_t index, Products& products)
      : call_(call), r_(sizes), index_(index), products_(products), type_(call.in(kX).dtype) {
    const std::vector<GateFunction> all = gate_functions(call.node);
    const std::int64_t count = std::ssize(all) / r_.directions;
    functions_.assign(all.begin() + index * count, all.begin() + (index + 1) * count);
    hidden_ = initial(kInitialHidden);
    cell_ = initial(kInitialCell);
  }

  // `all` is [steps, batch, hidden], and the others [batch, hidden].
  void run(const Array& all, const Array& last_hidden, const Array& last_cell) {
    const Shape lengths = call_.has(kLengths) ? call_.integers(kLengths) : Shape(r_.batch, r_.steps);
    for (const std::int64_t length : lengths)
      call_.node.require(length >= 0 && length <= r_.steps, "a sequence length is out of range");
    const Array x = r_.batch_first ? call_.in(kX).permuted({1, 0, 2}) : call_.in(kX);
    const Array from_input = multiply(0, x.reshaped({r_.steps * r_.batch, r_.input}), kW, 0, r_.gates)
                                 .reshaped({r_.steps, r_.batch, r_.gates * r_.hidden});
    for (std::int64_t step = 0; step < r_.steps; ++step) {
      const std::int64_t time = r_.reversed || index_ == 1 ? r_.steps - 1 - step : step;
      const Array old_hidden = hidden_, old_cell = cell_;
      advance(from_input.at(0, time));
      copy_elements(all.at(0, time), hidden_);
      for (std::int64_t b = 0; b < r_.batch; ++b) {
        if (time < lengths[b]) continue;  // Past its end, a sequence keeps its state and gives zeros.
        copy_elements(all.at(0, time).at(0, b), Array::filled(type_, {}, 0));
        copy_elements(hidden_.at(0, b), old_hidden.at(0, b));
        if (r_.gates == 4) copy_elements(cell_.at(0, b), old_cell.at(0, b));
      }
    }
    copy_elements(last_hidden, hidden_);
    copy_elements(last_cell, cell_);
  }

 private:
  Array initial(Input input) {
    return call_.has(input) ? call_.in(input).at(r_.batch_first ? 1 : 0, index_)
                            : Array::filled(type_, {r_.batch, r_.hidden}, 0);
  }

  Array gates(const Array& all, std::int64_t first, std::int64_t count = 1) const {
    return all.sliced(all.rank() - 1, first * r_.hidden, count * r_.hidden);
  }

  // W or R of this direction, as floats of [input or hidden, gates * hidden].
  Array all_gates(Input weights) {
    const Array stored = call_.in(weights).at(0, index_);
    if (!r_.quantised) return stored.permuted({1, 0});
    const std::size_t scale = weights == kW ? kScaleOfW : kScaleOfR;
    return times(minus(stored.as(type_), call_.in(scale + 1).at(0, index_)), call_.in(scale).at(0, index_));
  }

  bool are_fixed(Input weights) const {
    const std::size_t scale = weights == kW ? kScaleOfW : kScaleOfR;
    return call_.is_constant(weights) && (!r_.quantised || (call_.is_constant(scale) && call_.is_constant(scale + 1)));
  }

  // The input or the state times some gates' rows of W or R, plus their bias.
  Array multiply(std::size_t product, const Array& exact, Input weights, std::int64_t first, std::int64_t count) {
    const Array left = r_.quantised ? rounded_to_bytes(exact) : exact;
    const auto matrix = [&] { return gates(all_gates(weights), first, count); };
    const Array bias = call_.has(kBias)
                           ? gates(call_.in(kBias).at(0, index_), first + (weights == kR ? r_.gates : 0), count)
                           : Array{};
    const Shape shape{left.shape[1], count * r_.hidden};
    if (type_ == DataType::kFloat32 && left.elements() > 0)
      return onednn::multiply(products_[product], left, {matrix, shape, are_fixed(weights)}, bias, {});
    const Array result =
        reference::multiply(left.reshaped({1, left.shape[0], shape[0]}), matrix().reshaped({1, shape[0], shape[1]}))
            .at(0, 0)
            .as(type_);
    return bias.defined() ? plus(result, bias) : result;
  }

  // Takes a fresh array, or a part of one that is not read again.
  Array activated(const Array& sums, std::size_t function) const {
    Array result = sums.row_major();
    if (const float limit = call_.node.real("clip", 0); limit > 0)
      activate(result, {Activation::Kind::kClip, -limit, limit});
    apply_gate_function(result, functions_[function]);
    return result;
  }

  void advance(const Array& from_input) {
    if (r_.gates == 3) return advance_gru(from_input);
    const Array sums = plus(from_input, multiply(1, hidden_, kR, 0, r_.gates));
    r_.gates == 4 ? advance_lstm(sums) : void(hidden_ = activated(sums, 0));
  }

  void advance_gru(const Array& from_input) {
    const Array both = activated(plus(gates(from_input, 0, 2), multiply(1, hidden_, kR, 0, 2)), 0);
    const Array update = gates(both, 0), reset = gates(both, 1);
    const Array from_state = call_.node.integer("linear_before_reset", 0) != 0
                                 ? times(multiply(2, hidden_, kR, 2, 1), reset)
                                 : multiply(2, times(hidden_, reset), kR, 2, 1);
    const Array candidate = activated(plus(gates(from_input, 2), from_state), 1);
    hidden_ = plus(candidate, times(minus(hidden_, candidate), update));
  }

  // ONNX orders the gates input, output, forget, cell.
  void advance_lstm(const Array& sums) {
    const auto gate = [&](std::int64_t i) {
      return activated(call_.has(kPeepholes)
                           ? plus(gates(sums, i), times(cell_, gates(call_.in(kPeepholes).at(0, index_), i)))
                           : gates(sums, i),
                       0);
    };
    const Array input = gate(0);
    const Array forget =
        call_.node.integer("input_forget", 0) != 0 ? minus(Array::filled(type_, input.shape, 1), input) : gate(2);
    cell_ = plus(times(forget, cell_), times(input, activated(gates(sums, 3), 1)));
    const Array squashed = Array::allocate(type_, cell_.shape);
    copy_elements(squashed, cell_);
    apply_gate_function(squashed, functions_[2]);
    hidden_ = times(gate(1), squashed);
  }

  Call& call_;
  const Recurrence& r_;
  std::int64_t index_;
  Products& products_;
  DataType type_;
  std::vector<GateFunction> functions_;
  Array hidden_, cell_;
};

void recurrent(Call& call) {
  const Recurrence r = recurrence_of(call.node);
  const DataType type = call.in(kX).dtype;
  const Array all = Array::allocate(type, {r.steps, r.directions, r.batch, r.hidden});
  const Array hidden = Array::allocate(type, {r.directions, r.batch, r.hidden}),
              cell = Array::allocate(type, hidden.shape);
  auto& products = call.state<std::array<Products, 2>>();
  for (std::int64_t i = 0; i < r.directions; ++i)
    Direction(call, r, i, products[i]).run(all.at(1, i), hidden.at(0, i), cell.at(0, i));
  call.outputs = {all, hidden, cell};
  if (r.batch_first) call.outputs = {all.permuted({2, 0, 1, 3}), hidden.permuted({1, 0, 2}), cell.permuted({1, 0, 2})};
}

const KernelFamily kRecurrentKernels(
    {{"RNN", recurrent}, {"GRU", recurrent}, {"LSTM", recurrent}, {"com.microsoft.DynamicQuantizeLSTM", recurrent}});

}  // namespace
}  // namespace tilecheck
