// The right operand of a product, laid out in the order in which it is read.
#pragma once

#include "kernels/array.h"
#include "kernels/routines.h"
#include "kernels/threads.h"

namespace tilecheck::fast {

// The most lines of a panel that are multiplied at once. They stay in the first-level cache while rows pass them.
inline constexpr std::int64_t kMostLines = 256;
// Where the lines of a panel are cut, they are cut at a multiple of this.
inline constexpr std::int64_t kLineGroup = 16;

// An int16 array as words of two neighbours along a dimension, which becomes the innermost. An odd one out is paired
// with zero. Any other array is returned as it is.
Array in_words(const Array& array, int dim);

// Matrices of `depth` lines and `columns` columns, cut into panels.
class RightOperand {
 public:
  RightOperand(const RightOperand&) = delete;
  RightOperand& operator=(const RightOperand&) = delete;
  virtual ~RightOperand() = default;

  const std::int64_t depth, columns;
  const bool has_pairs;  // Of int16. Otherwise its words are floats.

  std::int64_t panels() const { return (columns + full_width_ - 1) / full_width_; }
  Range columns_of(std::int64_t panel) const;
  std::int64_t width_of(std::int64_t panel) const;  // Its columns, and zeros up to a whole vector.

  // Lines of a panel: where they are stored, or null if they are not.
  virtual const Word* stored(std::int64_t matrix, std::int64_t panel, std::int64_t first_line) const = 0;
  // Makes lines that are not stored. There is room for kMostLines.
  virtual void make(std::int64_t /*panel*/, Range /*lines*/, Word* /*room*/) const {}

 protected:
  RightOperand(std::int64_t lines, std::int64_t column_count, bool pairs)
      : depth(lines), columns(column_count), has_pairs(pairs) {}
  std::int64_t padded_columns() const { return (columns + lanes_ - 1) / lanes_ * lanes_; }

 private:
  std::int64_t lanes_ = routines().lanes, full_width_ = 2 * lanes_;
};

class Panels final : public RightOperand {
 public:
  // [matrices, depth, columns] of words, in any layout. An int32 is taken for a pair.
  explicit Panels(const Array& matrices);
  const Word* stored(std::int64_t matrix, std::int64_t panel, std::int64_t first_line) const override;

 private:
  Word* start_of(std::int64_t matrix, std::int64_t panel, std::int64_t line) const;
  void copy_lines(const Array& matrices, std::int64_t matrix, std::int64_t panel, Range lines);

  Tensor words_;
};

// One matrix of codes of 2, 4 or 8 bits. They stay that small: each part is widened just before it is multiplied.
class CodedPanels final : public RightOperand {
 public:
  struct Coding {
    std::int64_t depth, bits, block;
    bool fills_words() const { return block * bits % 32 == 0; }
  };
  // `bytes` is [columns, all its blocks' bytes], and the others are floats of [columns, blocks].
  CodedPanels(const Coding& coding, const Array& bytes, const Array& scales, const Array& zero_points);
  const Word* stored(std::int64_t /*matrix*/, std::int64_t /*panel*/, std::int64_t /*first_line*/) const override {
    return nullptr;
  }
  void make(std::int64_t panel, Range lines, Word* room) const override;

 private:
  Coding coding_;
  Panels codes_, scales_, zero_points_;
};

}  // namespace tilecheck::fast
