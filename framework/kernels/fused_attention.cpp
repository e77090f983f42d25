#include "kernels/fused_attention.h"

#include <tilecheck/interrupt.h>

#include <algorithm>
#include <chrono>
#include <mutex>
#include <numeric>

#include "kernels/execute.h"
#include "kernels/threads.h"

namespace tilecheck {
namespace {

template <class Item, class Sought>
int position_in(const std::vector<Item>& items, const Sought& sought) {
  const auto found = std::ranges::find(items, sought);
  return found == items.end() ? -1 : static_cast<int>(found - items.begin());
}

// The matrix of an operand that goes into one matrix of a result. Those are counted in row-major order.
Array matrix_for(const Array& operand, const Shape& result, std::int64_t index) {
  Shape shape = result;
  shape.end()[-2] = operand.rank() >= 2 ? operand.shape.end()[-2] : 1;
  shape.back() = operand.shape.back();
  Array matrix = operand.broadcast_to(shape);
  for (int dim = matrix.rank() - 3; dim >= 0; index /= shape[dim--]) matrix = matrix.at(dim, index % shape[dim]);
  return matrix;
}

// The result keeps its rank, so that an op's axis keeps its meaning.
Shape band_shape(std::size_t rank, std::int64_t rows, std::int64_t columns) {
  Shape shape(rank - 2, 1);
  shape.insert(shape.end(), {rows, columns});
  return shape;
}

// One node of the group, with the shapes of a band.
class BandStep {
 public:
  BandStep(const Node& whole, const AttentionGroup& group, const std::vector<const Value*>& group_inputs)
      : whole_(whole), band_(std::make_unique<DetachedNode>(whole)), rows_(group.rows_in_band) {
    Shape& result = band_->node().outputs[0]->type.shape;
    result = band_shape(result.size(), rows_, result.back());
    for (const Value* input : whole.inputs) {
      const int step = input == nullptr ? -1 : position_in(group.nodes, input->producer);
      operands_.push_back({.step = step, .group_input = position_in(group_inputs, input)});
    }
  }

  // Of the earlier steps' results, each is let go by its last reader, which can then work in place.
  void take_if_last_reader(std::vector<bool>& read_later) {
    for (auto operand = operands_.rbegin(); operand != operands_.rend(); ++operand) {
      if (operand->step < 0) continue;
      operand->is_last_read = !read_later[operand->step];
      read_later[operand->step] = true;
    }
  }

  void start_run(const std::vector<Array>& group_inputs, std::int64_t first_row) {
    const Shape& result = whole_.output().shape;
    first_row_in_matrix_ = first_row % result.end()[-2];
    for (std::size_t i = 0; i < operands_.size(); ++i) {
      if (operands_[i].group_input < 0 || is(whole_, kKeepsOrder)) continue;
      operands_[i].matrix = matrix_for(group_inputs[operands_[i].group_input], result, first_row / result.end()[-2]);
      if (is_right_operand(i)) fix_right_operand();
    }
  }

  Array run_band(std::vector<Array>& results, std::int64_t first_row_in_run) {
    if (is(whole_, kKeepsOrder)) return result_read_by(operands_[0], results);
    std::vector<Array> inputs(operands_.size());
    for (std::size_t i = 0; i < operands_.size(); ++i) {
      if (!whole_.has_input(i)) continue;
      const Operand& operand = operands_[i];
      inputs[i] = operand.step >= 0 ? result_read_by(operand, results) : operand.matrix;
      if (is_right_operand(i)) continue;
      if (operand.step < 0 && inputs[i].shape[0] > 1)
        inputs[i] = inputs[i].sliced(0, first_row_in_matrix_ + first_row_in_run, rows_);
      inputs[i] = inputs[i].reshaped(
          band_shape(whole_.output().shape.size(), inputs[i].shape.end()[-2], inputs[i].shape.back()));
      band_->node().inputs[i]->type.shape = inputs[i].shape;
    }
    return execute(band_->node(), std::move(inputs), state_).front();
  }

 private:
  struct Operand {
    int step, group_input;  // Where it comes from; the other is -1.
    bool is_last_read = false;
    Array matrix{};  // Of a group's input, for this run.
  };

  static Array result_read_by(const Operand& operand, std::vector<Array>& results) {
    return operand.is_last_read ? std::exchange(results[operand.step], {}) : results[operand.step];
  }

  bool is_right_operand(std::size_t input) const { return input == 1 && is_matmul(whole_); }

  // For the bands of a run, the keys or values are a constant, which a product lays out only once.
  void fix_right_operand() {
    const Array& matrix = operands_[1].matrix;
    Value& right = *band_->node().inputs[1];
    right.type.shape = matrix.shape;
    const auto copy = [matrix, dtype = right.type.dtype] { return matrix.to_tensor(dtype); };
    right.constant = std::make_shared<const Constant>(right.type, Constant::Source{copy});
    state_ = {};
  }

  const Node& whole_;
  std::unique_ptr<DetachedNode> band_;
  std::int64_t rows_, first_row_in_matrix_ = 0;
  std::vector<Operand> operands_;
  NodeState state_;
};

std::vector<BandStep> band_steps(const AttentionGroup& group, const std::vector<const Value*>& inputs) {
  std::vector<BandStep> steps;
  for (const Node* node : group.nodes) steps.emplace_back(*node, group, inputs);
  std::vector<bool> read_later(steps.size());
  for (auto step = steps.rbegin(); step != steps.rend(); ++step) step->take_if_last_reader(read_later);
  return steps;
}

// Writes the rows of these runs to `output`, which is one matrix. Gives the seconds that each step took.
std::vector<double> run_bands(const AttentionGroup& group, std::vector<BandStep> steps,
                              const std::vector<Array>& inputs, Range runs, const Array& output) {
  using Clock = std::chrono::steady_clock;
  std::shared_ptr<ArrayPool::Blocks> blocks;
  const ArrayPool pool(blocks);
  std::vector<double> seconds(steps.size());
  std::vector<Array> results(steps.size());
  const std::int64_t rows = group.rows_in_band;
  for (std::int64_t run = runs.first; run < runs.end(); ++run) {
    InterruptScope::stop_if_asked();
    for (BandStep& step : steps) step.start_run(inputs, run * group.rows_in_run);
    for (std::int64_t row = 0; row < group.rows_in_run; row += rows) {
      const std::int64_t first = std::min(row, group.rows_in_run - rows);  // The last band overlaps the one before.
      for (std::size_t i = 0; i < steps.size(); ++i) {
        const auto start = Clock::now();
        results[i] = steps[i].run_band(results, first);
        seconds[i] += std::chrono::duration<double>(Clock::now() - start).count();
      }
      copy_elements(output.sliced(0, run * group.rows_in_run + first, rows),
                    results.back().reshaped({rows, output.shape[1]}));
    }
  }
  return seconds;
}

}  // namespace

FusedAttention::FusedAttention(AttentionGroup group) : group_(std::move(group)) {
  for (const Node* node : group_.nodes)
    for (const Value* input : node->inputs)
      if (input != nullptr && position_in(group_.nodes, input->producer) < 0 && position_in(inputs_, input) < 0)
        inputs_.push_back(input);
  constants_.resize(inputs_.size());
}

FusedAttention::Result FusedAttention::run(std::vector<Array> inputs) {
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    if (!inputs[i].defined() && !constants_[i].defined()) constants_[i] = Array::from(inputs_[i]->constant->get());
    if (!inputs[i].defined()) inputs[i] = constants_[i];
    if (inputs[i].elements() == 1) inputs[i] = inputs[i].reshaped({1, 1});
  }
  const TensorType& type = nodes().back()->output();
  const std::int64_t columns = type.shape.back(), rows = type.elements() / columns;
  const Array output = Array::allocate(type.dtype, {rows, columns});
  const double steps = static_cast<double>(nodes().front()->output().elements()) * static_cast<double>(columns);

  std::vector<double> shares(nodes().size());
  std::mutex adding;
  share_out(rows / group_.rows_in_run, steps, [&](Range runs) {
    const std::vector<double> seconds = run_bands(group_, band_steps(group_, inputs_), inputs, runs, output);
    const std::scoped_lock lock(adding);
    std::ranges::transform(shares, seconds, shares.begin(), std::plus());
  });
  const double total = std::accumulate(shares.begin(), shares.end(), 0.0);
  for (double& share : shares) share /= total;
  return {output.reshaped(type.shape), std::move(shares)};
}

}  // namespace tilecheck
