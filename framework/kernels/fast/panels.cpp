#include "kernels/fast/panels.h"

#include <algorithm>
#include <cstring>

namespace tilecheck::fast {
namespace {

constexpr std::int64_t kLinesCopiedAtOnce = 32;

// A copy of a narrower array, with as many neighbours along a dimension in each word as it holds.
Array packed_into_words(const Array& narrow, int dim, DataType word_type) {
  const std::int64_t per_word = element_size(word_type) / element_size(narrow.dtype);
  DimOrder order = narrow.order();
  std::erase(order, dim);
  order.push_back(dim);
  Shape shape = narrow.shape;
  shape[dim] = (shape[dim] + per_word - 1) / per_word;
  Array words = Array::allocate(word_type, shape, order);
  if (narrow.shape[dim] % per_word != 0) std::memset(words.start, 0, words.elements() * sizeof(Word));
  Array parts{narrow.dtype, narrow.shape, words.strides, words.owner, words.start};
  for (std::int64_t& stride : parts.strides) stride *= per_word;
  parts.strides[dim] = 1;
  copy_elements(parts, narrow);
  return words;
}

Array as_one_transposed(const Array& matrix) {
  return matrix.permuted({1, 0}).reshaped({1, matrix.shape[1], matrix.shape[0]});
}

}  // namespace

Array in_words(const Array& array, int dim) {
  return array.dtype == DataType::kInt16 ? packed_into_words(array, dim, DataType::kInt32) : array;
}

Range RightOperand::columns_of(std::int64_t panel) const {
  return {panel * full_width_, std::min(full_width_, columns - panel * full_width_)};
}

std::int64_t RightOperand::width_of(std::int64_t panel) const {
  return columns_of(panel).count > lanes_ ? full_width_ : lanes_;
}

Panels::Panels(const Array& matrices)
    : RightOperand(matrices.shape[1], matrices.shape[2], matrices.dtype == DataType::kInt32),
      words_(Tensor::uninitialised({DataType::kUInt32, {matrices.shape[0], depth, padded_columns()}})) {
  for (std::int64_t matrix = 0; matrix < matrices.shape[0]; ++matrix)
    for (std::int64_t line = 0; line < depth; line += kLinesCopiedAtOnce)
      for (std::int64_t panel = 0, count = panels(); panel < count; ++panel)
        copy_lines(matrices, matrix, panel, {line, std::min(kLinesCopiedAtOnce, depth - line)});
}

void Panels::copy_lines(const Array& matrices, std::int64_t matrix, std::int64_t panel, Range lines) {
  const Range taken = columns_of(panel);
  const std::int64_t width = width_of(panel), down = matrices.strides[1], across = matrices.strides[2];
  const Word* const from =
      matrices.data<Word>() + (matrix * matrices.strides[0] + lines.first * down + taken.first * across);
  Word* const to = start_of(matrix, panel, lines.first);
  if (taken.count < width) std::memset(to, 0, lines.count * width * sizeof(Word));
  if (across == 1) {
    for (std::int64_t i = 0; i < lines.count; ++i)
      std::memcpy(to + i * width, from + i * down, taken.count * sizeof(Word));
    return;
  }
  for (std::int64_t j = 0; j < taken.count; ++j)
    for (std::int64_t i = 0; i < lines.count; ++i)
      std::memcpy(to + i * width + j, from + (i * down + j * across), sizeof(Word));
}

Word* Panels::start_of(std::int64_t matrix, std::int64_t panel, std::int64_t line) const {
  return reinterpret_cast<Word*>(words_.storage().get()) +
         (matrix * words_.shape()[2] + columns_of(panel).first) * depth + line * width_of(panel);
}

const Word* Panels::stored(std::int64_t matrix, std::int64_t panel, std::int64_t first_line) const {
  return start_of(matrix, panel, first_line);
}

CodedPanels::CodedPanels(const Coding& coding, const Array& bytes, const Array& scales, const Array& zero_points)
    : RightOperand(coding.depth, bytes.shape[0], false),
      coding_(coding),
      codes_(as_one_transposed(packed_into_words(bytes, 1, DataType::kUInt32))),
      scales_(as_one_transposed(scales)),
      zero_points_(as_one_transposed(zero_points)) {}

void CodedPanels::make(std::int64_t panel, Range lines, Word* room) const {
  routines().widen_codes({codes_.stored(0, panel, 0), scales_.stored(0, panel, 0), zero_points_.stored(0, panel, 0),
                          coding_.bits, coding_.block, width_of(panel), lines.first, lines.count},
                         room);
}

}  // namespace tilecheck::fast
