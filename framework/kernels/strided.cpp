#include "kernels/strided.h"

#include <algorithm>
#include <cstring>

#include "core/elements.h"

namespace tilecheck {
namespace {

constexpr std::int64_t kShortestRow = 8;
constexpr std::int64_t kTransposeBlock = 32;

struct LoopLevel {
  std::int64_t count;
  std::array<std::int64_t, kMostOperands> stride{};
};

// Innermost first, with neighbours merged where every array runs on from one into the next.
std::vector<LoopLevel> loop_levels(const std::vector<Array>& arrays) {
  const Array& first = arrays.front();
  const DimOrder order = first.order();
  std::vector<LoopLevel> levels;
  for (auto dim = order.rbegin(); dim != order.rend(); ++dim) {
    LoopLevel level{first.shape[*dim]};
    if (level.count == 1) continue;
    bool merges = !levels.empty();
    for (std::size_t i = 0; i < arrays.size(); ++i) {
      const int own = *dim - first.rank() + arrays[i].rank();
      level.stride[i] = own < 0 || arrays[i].shape[own] == 1 ? 0 : arrays[i].strides[own];
      merges = merges && level.stride[i] == levels.back().stride[i] * levels.back().count;
    }
    if (merges) {
      levels.back().count *= level.count;
    } else {
      levels.push_back(level);
    }
  }
  if (levels.size() > 1 && levels[0].count < kShortestRow && levels[1].count > levels[0].count)
    std::swap(levels[0], levels[1]);
  if (levels.empty()) levels.push_back({1});
  return levels;
}

template <class Visit>
void walk(const std::vector<Array>& arrays, const std::vector<LoopLevel>& levels, Visit visit) {
  std::array<std::int64_t, kMostOperands> size{}, offset{};
  for (std::size_t i = 0; i < arrays.size(); ++i) size[i] = element_size(arrays[i].dtype);
  Row row{.count = levels[0].count, .stride = levels[0].stride};
  Shape index(levels.size());
  for (std::size_t level = 0; level < levels.size();) {
    for (std::size_t i = 0; i < arrays.size(); ++i) row.start[i] = arrays[i].start + offset[i] * size[i];
    visit(row);
    for (level = 1; level < levels.size(); ++level) {
      const bool wraps = ++index[level] == levels[level].count;
      for (std::size_t i = 0; i < kMostOperands; ++i)
        offset[i] += levels[level].stride[i] * (wraps ? 1 - index[level] : 1);
      if (!wraps) break;
      index[level] = 0;
    }
  }
}

template <class T>
void copy_row(const Row& row) {
  if (row.stride[0] == 1 && row.stride[1] == 1) {
    std::memcpy(row.start[0], row.start[1], row.count * sizeof(T));
  } else if (row.stride[0] == 1 && row.stride[1] == 0) {
    std::fill_n(row.data<T>(0), row.count, row.at<T>(1, 0));
  } else {
    for (std::int64_t i = 0; i < row.count; ++i) row.at<T>(0, i) = row.at<T>(1, i);
  }
}

// Copies a row and the level along which the source is contiguous, in blocks that stay in the cache.
template <class T>
void copy_transposed(const Row& row, const LoopLevel& across) {
  T* const target = row.data<T>(0);
  const T* const source = row.data<T>(1);
  const std::int64_t target_step = row.stride[0], source_step = row.stride[1], target_across = across.stride[0];
  for (std::int64_t block = 0; block < row.count; block += kTransposeBlock) {
    const std::int64_t end = std::min(row.count, block + kTransposeBlock);
    for (std::int64_t j = 0; j < across.count; ++j)
      for (std::int64_t i = block; i < end; ++i)
        target[j * target_across + i * target_step] = source[j + i * source_step];
  }
}

}  // namespace

void for_each_row(const std::vector<Array>& arrays, const std::function<void(const Row&)>& visit) {
  if (arrays.front().elements() > 0) walk(arrays, loop_levels(arrays), std::cref(visit));
}

void copy_elements(const Array& target, const Array& source) {
  if (target.elements() == 0) return;
  const std::vector<Array> arrays{target, source};
  std::vector<LoopLevel> levels = loop_levels(arrays);
  const auto contiguous = std::ranges::find_if(levels, [](const LoopLevel& level) { return level.stride[1] == 1; });
  with_element_size(target.dtype, [&]<class T>(T) {
    if (contiguous == levels.begin() || contiguous == levels.end()) return walk(arrays, levels, copy_row<T>);
    const LoopLevel across = *contiguous;
    levels.erase(contiguous);
    walk(arrays, levels, [&](const Row& row) { copy_transposed<T>(row, across); });
  });
}

void for_each_index(const Shape& shape, const std::function<void(const Shape&)>& visit) {
  Shape index(shape.size());
  for (std::int64_t left = product(shape); left > 0; --left) {
    visit(index);
    for (std::size_t dim = shape.size(); dim > 0 && ++index[dim - 1] == shape[dim - 1]; --dim) index[dim - 1] = 0;
  }
}

DataType arithmetic_type(DataType type) {
  return is_floating(type) || type == DataType::kUInt64 ? native_type(type) : DataType::kInt64;
}

}  // namespace tilecheck
