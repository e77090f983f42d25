#include "kernels/fast/product.h"

#include <algorithm>

#include "kernels/kernel.h"

namespace tilecheck::fast {
namespace {

// So many rows of kMostLines words stay in the second-level cache while every panel passes them.
constexpr std::int64_t kMostRows = 192;
// Whole rows of no more words than this stay there too. Then the panels can be read straight through.
constexpr std::int64_t kMostCachedWords = 32768;
// Of right operands that are laid out for one use.
constexpr std::int64_t kMostWordsPackedAtOnce = 16384;

std::int64_t parts_of(std::int64_t count, std::int64_t most) { return (count + most - 1) / most; }

// A product takes its lines in passes: each has several whole taps, or a piece of one.
class Passes {
 public:
  Passes(std::int64_t taps, std::int64_t tap_depth)
      : taps_(taps),
        tap_depth_(tap_depth),
        pieces_(parts_of(tap_depth, kMostLines)),
        count_(pieces_ > 1 ? taps * pieces_ : parts_of(taps, kMostLines / tap_depth)) {}

  struct Pass {
    Range taps, words;  // The words are those of each tap.
    Range lines;
  };

  std::int64_t count() const { return count_; }
  Pass operator[](std::int64_t index) const {
    Pass pass{.words = {0, tap_depth_}};
    if (pieces_ == 1) {
      pass.taps = Range{0, taps_}.part(index, count_);
    } else {
      const Range groups = Range{0, parts_of(tap_depth_, kLineGroup)}.part(index % pieces_, pieces_);
      pass.taps = {index / pieces_, 1};
      pass.words = {groups.first * kLineGroup,
                    std::min(groups.end() * kLineGroup, tap_depth_) - groups.first * kLineGroup};
    }
    pass.lines = {pass.taps.first * tap_depth_ + pass.words.first, pass.taps.count * pass.words.count};
    return pass;
  }

 private:
  std::int64_t taps_, tap_depth_, pieces_, count_;
};

class Multiplication {
 public:
  Multiplication(const ResultRows& result, const LeftRows& left, const RightOperand& right, std::int64_t matrix)
      : result_(result),
        left_(left),
        right_(right),
        matrix_(matrix),
        passes_(std::ssize(left.taps), right.depth / std::ssize(left.taps)) {}

  void run(Range rows, Range panels) const {
    for (std::int64_t i = 0, bands = parts_of(rows.count, kMostRows); i < bands; ++i)
      run_band(rows.part(i, bands), panels);
  }

 private:
  struct Place {
    std::int64_t panel;
    Passes::Pass pass;
  };

  void run_band(Range rows, Range panels) const {
    const bool by_panel = rows.count * right_.depth <= kMostCachedWords;
    const auto place_of = [&](std::int64_t step) -> Place {
      if (by_panel) return {panels.first + step / passes_.count(), passes_[step % passes_.count()]};
      return {panels.first + step % panels.count, passes_[step / panels.count]};
    };
    Place next = place_of(0);
    for (std::int64_t step = 0, steps = panels.count * passes_.count(); step < steps; ++step) {
      const Place now = next;
      if (step + 1 < steps) next = place_of(step + 1);
      run_step(rows, now, next);
    }
  }

  void run_step(Range rows, const Place& now, const Place& next) const {
    const Passes::Pass& pass = now.pass;
    alignas(64) Word room[kMostLines * kMostPanelWidth];
    const Word* lines = right_.stored(matrix_, now.panel, pass.lines.first);
    if (lines == nullptr) right_.make(now.panel, pass.lines, room);

    const Range columns = right_.columns_of(now.panel);
    Word* const result = result_.start + rows.first * result_.stride + columns.first;
    const Word* const bias = result_.bias != nullptr ? result_.bias + columns.first : nullptr;
    const bool is_first = pass.lines.first == 0, is_last = pass.lines.end() == right_.depth;
    const PanelProduct product{.left = left_.start + rows.first * left_.stride + pass.words.first,
                               .row_offsets = left_.offsets != nullptr ? left_.offsets + rows.first : nullptr,
                               .tap_offsets = &left_.taps[pass.taps.first],
                               .rows = rows.count,
                               .row_stride = left_.stride,
                               .taps = pass.taps.count,
                               .depth = pass.words.count,
                               .is_only_row = left_.count == 1,
                               .lines = lines != nullptr ? lines : room,
                               .next_lines = right_.stored(matrix_, next.panel, next.pass.lines.first),
                               .next_words = lines != nullptr ? next.pass.lines.count * right_.width_of(next.panel) : 0,
                               .result = result,
                               .result_stride = result_.stride,
                               .columns = columns.count,
                               .addend = is_first ? bias : result,
                               .addend_stride = is_first ? 0 : result_.stride,
                               .ramp = is_last ? result_.ramp : Ramp{}};
    (right_.has_pairs ? routines().multiply_pairs : routines().multiply_floats)(product);
  }

  const ResultRows& result_;
  const LeftRows& left_;
  const RightOperand& right_;
  std::int64_t matrix_;
  Passes passes_;
};

// Words whose last dimension is contiguous.
Array rows_in_words(const Array& left) {
  const Array words = in_words(left, left.rank() - 1);
  return words.strides.back() == 1 || words.shape.back() == 1 ? words : words.row_major();
}

}  // namespace

Ramp ramp_of(const Activation& activation) {
  switch (activation.kind) {
    case Activation::Kind::kRelu: return {.least = 0};
    case Activation::Kind::kLeakyRelu: return {.slope = activation.alpha};
    case Activation::Kind::kClip: return {.least = activation.alpha, .greatest = activation.beta};
    default: return {};
  }
}

void finish_activation(const Array& result, const Activation& activation) {
  using enum Activation::Kind;
  const Activation::Kind kind = activation.kind;
  if (kind != kNone && kind != kRelu && kind != kLeakyRelu && kind != kClip) activate(result, activation);
}

void multiply_into(const ResultRows& result, const LeftRows& left, const RightOperand& right, std::int64_t matrix) {
  const Multiplication multiplication(result, left, right, matrix);
  const double steps = static_cast<double>(left.count) * static_cast<double>(right.depth * right.columns);
  if (left.count > right.columns)
    share_out(left.count, steps, [&](Range rows) { multiplication.run(rows, {0, right.panels()}); });
  else
    share_out(right.panels(), steps, [&](Range panels) { multiplication.run({0, left.count}, panels); });
}

std::unique_ptr<RightOperand> panels_of(const Array& matrix) {
  const Array words = in_words(matrix, 0);
  return std::make_unique<Panels>(words.broadcast_to({1, words.shape[0], words.shape[1]}));
}

Array multiply(const Array& left, const RightOperand& right, const Array& bias, const Activation& activation) {
  const Array rows = rows_in_words(left), addend = bias.defined() ? bias.row_major() : bias;
  Array result = Array::allocate(rows.dtype, {rows.shape[0], right.columns});
  multiply_into({result.data<Word>(), right.columns, addend.data<Word>(), ramp_of(activation)},
                {rows.data<Word>(), rows.shape[0], rows.strides[0]}, right, 0);
  finish_activation(result, activation);
  return result;
}

Array multiply_each(const Array& left, const Array& right) {
  const Array lefts = rows_in_words(left), rights = in_words(right, 1);
  const std::int64_t rows = lefts.shape[1], depth = lefts.shape[2], columns = rights.shape[2];
  Array result = Array::allocate(lefts.dtype, {lefts.shape[0], rows, columns});
  const std::int64_t at_once = parts_of(kMostWordsPackedAtOnce, depth * std::max(columns, kMostPanelWidth));
  share_out(lefts.shape[0], static_cast<double>(result.elements()) * static_cast<double>(depth), [&](Range mine) {
    for (std::int64_t first = mine.first; first < mine.end(); first += at_once) {
      const std::int64_t count = std::min(at_once, mine.end() - first);
      const Panels panels(rights.sliced(0, first, count));
      for (std::int64_t i = first; i < first + count; ++i)
        multiply_into({result.data<Word>() + i * rows * columns, columns},
                      {lefts.data<Word>() + i * lefts.strides[0], rows, lefts.strides[1]}, panels, i - first);
    }
  });
  return result;
}

}  // namespace tilecheck::fast
