// RNN, GRU and LSTM. The input's share of every gate is one large product; only the state's is made step by step.
#include "graph/ops/recurrent.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "kernels/arithmetic.h"
#include "kernels/fast/product.h"
#include "kernels/kernel.h"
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

double gate_function(const GateFunction& f, double x) {
  switch (f.kind) {
    case GateFunction::Kind::kSigmoid: return 1 / (1 + std::exp(-x));
    case GateFunction::Kind::kTanh: return std::tanh(x);
    case GateFunction::Kind::kRelu: return x < 0 ? 0 : x;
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
template <class T>
void apply_gate_function(T* values, std::int64_t count, const GateFunction& f) {
  if constexpr (std::is_same_v<T, float>) {
    if (f.kind == GateFunction::Kind::kSigmoid) return routines().sigmoid(values, values, count);
    if (f.kind == GateFunction::Kind::kTanh) return routines().tanh(values, values, count);
  }
  for (T& value : std::span(values, count)) value = static_cast<T>(gate_function(f, value));
}

// The floats that are left after quantising to bytes.
Array rounded_to_bytes(const Array& floats) {
  const auto [values, scale, zero_point] = quantised_dynamically(floats);
  return times(minus(values.as(DataType::kFloat32), zero_point), scale).as(floats.dtype);
}

// The input or the state times some gates' rows of W or R, plus their bias.
class GateProduct {
 public:
  void load(Call& call, const Recurrence& r, std::int64_t direction, Input weights, Range gates) {
    const auto of_gates = [&](const Array& all, std::int64_t skipped = 0) {
      return all.sliced(all.rank() - 1, (skipped + gates.first) * r.hidden, gates.count * r.hidden);
    };
    rounds_ = r.quantised;
    if (call.has(kBias)) bias_ = of_gates(call.in(kBias).at(0, direction), weights == kR ? r.gates : 0);
    const std::size_t scale = weights == kW ? kScaleOfW : kScaleOfR;
    if (panels_ && call.is_constant(weights) &&
        (!r.quantised || (call.is_constant(scale) && call.is_constant(scale + 1))))
      return;
    const Array stored = call.in_once(weights).at(0, direction);
    matrix_ = of_gates(r.quantised ? times(minus(stored.as(call.in(kX).dtype), call.in(scale + 1).at(0, direction)),
                                           call.in(scale).at(0, direction))
                                   : stored.permuted({1, 0}));
    if (matrix_.dtype == DataType::kFloat32 && matrix_.elements() > 0)
      panels_ = fast::panels_of(std::exchange(matrix_, {}));
  }

  // The result is row-major, and the caller's to change.
  Array operator()(const Array& exact) const {
    const Array left = rounds_ ? rounded_to_bytes(exact) : exact;
    if (panels_) return fast::multiply(left, *panels_, bias_);
    const Array result = reference::multiply(left.reshaped({1, left.shape[0], left.shape[1]}),
                                             matrix_.reshaped({1, matrix_.shape[0], matrix_.shape[1]}))
                             .at(0, 0);
    return (bias_.defined() ? plus(result, bias_) : result).as(left.dtype).row_major();
  }

 private:
  bool rounds_ = false;
  Array bias_, matrix_;
  std::unique_ptr<fast::RightOperand> panels_;  // In place of the matrix, if that is of float32.
};

// Of one direction. A GRU's candidate may have to wait for its other gates.
struct GateProducts {
  GateProduct of_input, of_state, of_candidate;
};

// One direction of one op, on elements of type T. Gates are [batch, gates * hidden] and states [batch, hidden].
template <class T>
class Direction {
 public:
  Direction(Call& call, const Recurrence& sizes, std::int64_t index, GateProducts& products)
      : call_(call),
        r_(sizes),
        index_(index),
        size_(sizes.hidden),
        products_(products),
        clip_(call.node.real("clip", 0)),
        couples_gates_(call.node.integer("input_forget", 0) != 0),
        resets_after_product_(call.node.integer("linear_before_reset", 0) != 0),
        lengths_(call.has(kLengths) ? call.integers(kLengths) : Shape(r_.batch, r_.steps)),
        hidden_(initial(kInitialHidden)),
        cell_(initial(kInitialCell)),
        peepholes_(call.has(kPeepholes) ? call.in(kPeepholes).at(0, index).row_major() : Array{}) {
    for (const std::int64_t length : lengths_)
      call.node.require(length >= 0 && length <= r_.steps, "a sequence length is out of range");
    const std::vector<GateFunction> all = gate_functions(call.node);
    const std::int64_t count = std::ssize(all) / r_.directions;
    functions_.assign(all.begin() + index * count, all.begin() + (index + 1) * count);
    products.of_input.load(call, r_, index, kW, {0, r_.gates});
    products.of_state.load(call, r_, index, kR, {0, is_gru() ? 2 : r_.gates});
    if (is_gru()) products.of_candidate.load(call, r_, index, kR, {2, 1});
  }

  // `all` is [steps, batch, hidden], and the others [batch, hidden]. The rows of `all` are contiguous.
  void run(const Array& all, const Array& last_hidden, const Array& last_cell) {
    const Array x = r_.batch_first ? call_.in(kX).permuted({1, 0, 2}) : call_.in(kX);
    if (r_.steps > 0) sums_ = products_.of_input(x.reshaped({r_.steps * r_.batch, r_.input}));
    for (std::int64_t step = 0; step < r_.steps; ++step) {
      time_ = r_.reversed || index_ == 1 ? r_.steps - 1 - step : step;
      advance();
      for (std::int64_t b = 0; b < r_.batch; ++b) {
        T* const result = all.data<T>() + time_ * all.strides[0] + b * all.strides[1];
        is_running(b) ? std::copy_n(row(hidden_, b), size_, result) : std::fill_n(result, size_, 0);
      }
    }
    copy_elements(last_hidden, hidden_);
    copy_elements(last_cell, cell_);
  }

 private:
  bool is_gru() const { return r_.gates == 3; }
  // Past its end, a sequence keeps its state and gives zeros.
  bool is_running(std::int64_t b) const { return time_ < lengths_[b]; }
  static T* row(const Array& matrix, std::int64_t i) { return matrix.data<T>() + i * matrix.shape[1]; }
  T* gate(std::int64_t b, std::int64_t which) const { return row(sums_, time_ * r_.batch + b) + which * size_; }

  Array initial(Input input) {
    Array state = Array::filled(data_type_of<T>(), {r_.batch, r_.hidden}, 0);
    if (call_.has(input)) copy_elements(state, call_.in(input).at(r_.batch_first ? 1 : 0, index_));
    return state;
  }

  void activate_gates(T* sums, std::int64_t gates, std::size_t function) const {
    for (std::int64_t i = 0; clip_ > 0 && i < gates * size_; ++i) sums[i] = std::clamp(sums[i], -clip_, clip_);
    apply_gate_function(sums, gates * size_, functions_[function]);
  }

  template <class Visit>
  void for_each_running(Visit visit) const {
    for (std::int64_t b = 0; b < r_.batch; ++b)
      if (is_running(b)) visit(b);
  }

  void advance() {
    const Array from_state = products_.of_state(hidden_);
    for_each_running([&](std::int64_t b) {
      std::transform(row(from_state, b), row(from_state, b + 1), gate(b, 0), gate(b, 0), std::plus());
    });
    if (is_gru()) return advance_gru();
    for_each_running([&](std::int64_t b) {
      if (r_.gates == 4) return advance_lstm(b);
      activate_gates(gate(b, 0), 1, 0);
      std::copy_n(gate(b, 0), size_, row(hidden_, b));
    });
  }

  // ONNX orders the gates update, reset, candidate.
  void advance_gru() {
    const auto reset = [&](const Array& values) {
      for_each_running([&](std::int64_t b) {
        std::transform(row(values, b), row(values, b + 1), gate(b, 1), row(values, b), std::multiplies());
      });
      return values;
    };
    for_each_running([&](std::int64_t b) { activate_gates(gate(b, 0), 2, 0); });
    const Array from_state = resets_after_product_
                                 ? reset(products_.of_candidate(hidden_))
                                 : products_.of_candidate(reset(Array::from(hidden_.to_tensor(hidden_.dtype))));
    for_each_running([&](std::int64_t b) {
      T *const hidden = row(hidden_, b), *const update = gate(b, 0), *const candidate = gate(b, 2);
      std::transform(candidate, candidate + size_, row(from_state, b), candidate, std::plus());
      activate_gates(candidate, 1, 1);
      for (std::int64_t i = 0; i < size_; ++i) hidden[i] = candidate[i] + (hidden[i] - candidate[i]) * update[i];
    });
  }

  // ONNX orders the gates input, output, forget, candidate.
  void advance_lstm(std::int64_t b) {
    T *const cell = row(cell_, b), *const hidden = row(hidden_, b);
    const auto opened = [&](std::int64_t which) {
      T* const sums = gate(b, which);
      if (peepholes_.defined())
        for (std::int64_t i = 0; i < size_; ++i) sums[i] += cell[i] * peepholes_.data<T>()[which * size_ + i];
      activate_gates(sums, 1, 0);
      return sums;
    };
    T *const input = opened(0), *const forget = opened(2), *const candidate = gate(b, 3);
    if (couples_gates_) std::transform(input, input + size_, forget, [](T open) { return 1 - open; });
    activate_gates(candidate, 1, 1);
    for (std::int64_t i = 0; i < size_; ++i) hidden[i] = cell[i] = forget[i] * cell[i] + input[i] * candidate[i];
    apply_gate_function(hidden, size_, functions_[2]);
    std::transform(hidden, hidden + size_, opened(1), hidden, std::multiplies());
  }

  Call& call_;
  const Recurrence& r_;
  const std::int64_t index_, size_;
  GateProducts& products_;
  const T clip_;
  const bool couples_gates_, resets_after_product_;
  const Shape lengths_;
  const Array hidden_, cell_, peepholes_;
  std::vector<GateFunction> functions_;
  Array sums_;  // Of every gate at every time. Each starts as the input's share, and is worked on in place.
  std::int64_t time_ = 0;
};

void recurrent(Call& call) {
  const Recurrence r = recurrence_of(call.node);
  const DataType type = call.in(kX).dtype;
  const Array all = Array::allocate(type, {r.steps, r.directions, r.batch, r.hidden});
  const Array hidden = Array::allocate(type, {r.directions, r.batch, r.hidden}),
              cell = Array::allocate(type, hidden.shape);
  auto& products = call.state<std::array<GateProducts, 2>>();
  with_float_type(type, [&]<class T>(T) {
    for (std::int64_t i = 0; i < r.directions; ++i)
      Direction<T>(call, r, i, products[i]).run(all.at(1, i), hidden.at(0, i), cell.at(0, i));
  });
  call.outputs = {all, hidden, cell};
  if (r.batch_first) call.outputs = {all.permuted({2, 0, 1, 3}), hidden.permuted({1, 0, 2}), cell.permuted({1, 0, 2})};
}

const KernelFamily kRecurrentKernels(
    {{"RNN", recurrent}, {"GRU", recurrent}, {"LSTM", recurrent}, {"com.microsoft.DynamicQuantizeLSTM", recurrent}});

}  // namespace
}  // namespace tilecheck
