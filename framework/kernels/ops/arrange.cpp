// Views, and ops that copy elements to new places or make them from nothing.
#include "graph/ops/arrange.h"

#include <algorithm>

#include "graph/ops/view.h"
#include "kernels/arithmetic.h"
#include "kernels/kernel.h"

namespace tilecheck {
namespace {

Array reshape(Call& call) { return call.in(0).reshaped(call.shape()); }

void dropout(Call& call) {
  call.outputs = {call.in(0)};
  if (call.node.outputs.size() > 1) call.outputs.push_back(Array::filled(DataType::kBool, call.shape(), 1));
}

Array slice(Call& call) {
  auto& ranges = call.state<std::vector<SliceRange>>();
  if (ranges.empty()) ranges = slice_ranges(call.node);
  Array view = call.in(0);
  for (int dim = 0; dim < view.rank(); ++dim)
    view = view.sliced(dim, ranges[dim].start, ranges[dim].count, ranges[dim].step);
  return view;
}

void split(Call& call) {
  const int axis = call.node.axis(call.node.integer("axis", 0), call.shape().size());
  std::int64_t first = 0;
  for (const Value* output : call.node.outputs) {
    call.outputs.push_back(call.in(0).sliced(axis, first, output->type.shape[axis]));
    first += output->type.shape[axis];
  }
}

Array concat(Call& call) {
  const int axis = call.node.axis(call.node.integer("axis"), call.shape().size());
  const auto largest =
      std::ranges::max_element(call.node.inputs, {}, [](const Value* input) { return input->type.elements(); });
  Array result = Array::allocate(call.in(0).dtype, call.shape(), call.in(largest - call.node.inputs.begin()).order());
  std::int64_t first = 0;
  for (std::size_t i = 0; i < call.node.inputs.size(); ++i) {
    copy_elements(result.sliced(axis, first, call.in(i).shape[axis]), call.in(i));
    first += call.in(i).shape[axis];
  }
  return result;
}

Array tile(Call& call) {
  Shape spread, repeated;
  for (int dim = 0; dim < call.in(0).rank(); ++dim) {
    const std::int64_t size = call.in(0).shape[dim];
    spread.insert(spread.end(), {1, size});
    repeated.insert(repeated.end(), {call.shape()[dim] / size, size});
  }
  return call.in(0).reshaped(spread).broadcast_to(repeated).reshaped(call.shape());
}

// The index inside [0, size) that a padded position copies.
std::int64_t padded_index(const std::string& mode, std::int64_t index, std::int64_t size) {
  if (mode == "edge" || size == 1) return std::clamp<std::int64_t>(index, 0, size - 1);
  const std::int64_t period = mode == "wrap" ? size : 2 * size - 2, phase = (index % period + period) % period;
  return phase < size ? phase : period - phase;
}

Array pad(Call& call) {
  const PadAmounts amounts = pad_amounts(call.node);
  const std::string mode = call.node.text("mode", "constant");
  const bool has_value = call.has(2) && call.in(2).elements() == 1;
  const Array value =
      has_value ? call.in(2).reshaped({}) : Array::filled(call.in(0).dtype, {}, call.node.real("value", 0));
  Array result = Array::allocate(call.in(0).dtype, call.shape(), call.in(0).order());
  Array source = call.in(0), middle = result;
  for (int dim = 0; dim < result.rank(); ++dim) {
    const std::int64_t cropped = std::max<std::int64_t>(0, -amounts.before[dim]);
    const std::int64_t kept = source.shape[dim] - cropped - std::max<std::int64_t>(0, -amounts.after[dim]);
    source = source.sliced(dim, cropped, kept);
    middle = middle.sliced(dim, amounts.before[dim] + cropped, kept);
  }
  copy_elements(middle, source);
  // Each dimension's borders copy whole slabs, so the corners come right once the last is done.
  for (int dim = 0; dim < result.rank(); ++dim) {
    const std::int64_t first = std::max<std::int64_t>(0, amounts.before[dim]), size = source.shape[dim];
    for (std::int64_t index = 0; index < result.shape[dim]; ++index)
      if (index < first || index >= first + size)
        copy_elements(result.at(dim, index),
                      mode == "constant" ? value : result.at(dim, first + padded_index(mode, index - first, size)));
  }
  return result;
}

Array depth_to_space(Call& call) {
  const Shape &in = call.in(0).shape, &out = call.shape();
  const std::int64_t size = call.node.integer("blocksize");
  const Array blocks =
      call.node.text("mode", "DCR") == "DCR"
          ? call.in(0).reshaped({in[0], size, size, out[1], in[2], in[3]}).permuted({0, 3, 4, 1, 5, 2})
          : call.in(0).reshaped({in[0], out[1], size, size, in[2], in[3]}).permuted({0, 1, 4, 2, 5, 3});
  return blocks.reshaped(out);
}

Array space_to_depth(Call& call) {
  const Shape &in = call.in(0).shape, &out = call.shape();
  const std::int64_t size = call.node.integer("blocksize");
  return call.in(0).reshaped({in[0], in[1], out[2], size, out[3], size}).permuted({0, 3, 5, 1, 2, 4}).reshaped(out);
}

Array triangle(Call& call) {
  const int row_dim = call.in(0).rank() - 2;
  const std::int64_t rows = call.shape()[row_dim], columns = call.shape().back();
  const std::int64_t k = std::clamp(call.has(1) ? call.integers(1)[0] : 0, -rows, columns);
  const bool upper = call.node.integer("upper", 1) != 0;
  Array result = Array::filled(call.in(0).dtype, call.shape(), 0);
  for (std::int64_t row = 0; row < rows; ++row) {
    const std::int64_t edge = std::clamp<std::int64_t>(row + k + (upper ? 0 : 1), 0, columns);
    const auto part = [&](const Array& array) {
      return array.at(row_dim, row).sliced(row_dim, upper ? edge : 0, upper ? columns - edge : edge);
    };
    copy_elements(part(result), part(call.in(0)));
  }
  return result;
}

Array reverse_sequence(Call& call) {
  const int batch = static_cast<int>(call.node.integer("batch_axis", 1));
  Array result = Array::allocate(call.in(0).dtype, call.shape());
  copy_elements(result, call.in(0));
  const Shape lengths = call.integers(1);
  for (std::int64_t i = 0; i < std::ssize(lengths); ++i) {
    call.node.require(lengths[i] >= 0 && lengths[i] <= call.shape()[1 - batch], "a sequence length is out of range");
    copy_elements(result.at(batch, i).sliced(0, 0, lengths[i]),
                  call.in(0).at(batch, i).sliced(0, lengths[i] - 1, lengths[i], -1));
  }
  return result;
}

Array one_hot(Call& call) {
  const int axis = call.node.axis(call.node.integer("axis", -1), call.shape().size());
  const std::int64_t depth = call.shape()[axis];
  const Array values = call.in(2).reshaped({2});
  Array result = Array::allocate(values.dtype, call.shape());
  copy_elements(result, values.at(0, 0));
  const Shape indices = call.integers(0);
  auto next = indices.begin();
  for_each_index(call.in(0).shape, [&](Shape place) {
    const std::int64_t hot = *next++;
    if (hot < -depth || hot >= depth) return;
    place.insert(place.begin() + axis, hot < 0 ? hot + depth : hot);
    Array element = result;
    for (const std::int64_t index : place) element = element.at(0, index);
    copy_elements(element, values.at(0, 1));
  });
  return result;
}

Array constant_of_shape(Call& call) {
  const Tensor value = call.node.has("value") ? call.node.tensor("value") : Tensor({DataType::kFloat32, {}});
  return Array::from(value.reshaped({})).broadcast_to(call.shape());
}

Array range(Call& call) {
  const Array counts = Array::allocate(DataType::kInt64, call.shape());
  for (std::int64_t i = 0; i < counts.elements(); ++i) counts.data<std::int64_t>()[i] = i;
  return plus(times(counts.as(arithmetic_type(call.node.output().dtype)), call.in(2).reshaped({})),
              call.in(0).reshaped({}));
}

Array eye(Call& call) {
  Array result = Array::filled(DataType::kUInt8, call.shape(), 0);
  const std::int64_t rows = call.shape()[0], columns = call.shape()[1],
                     k = std::clamp(call.node.integer("k", 0), -rows, columns);
  for (std::int64_t row = std::max<std::int64_t>(0, -k); row < rows && row + k < columns; ++row)
    result.data<std::uint8_t>()[row * columns + row + k] = 1;
  return result;
}

const KernelFamily kArrangeKernels({
    {"Identity", giving(reshape)},
    {"Reshape", giving(reshape)},
    {"Flatten", giving(reshape)},
    {"Squeeze", giving(reshape)},
    {"Unsqueeze", giving(reshape)},
    {"Dropout", dropout},
    {"Transpose", giving([](Call& call) { return call.in(0).permuted(transpose_permutation(call.node)); })},
    {"Slice", giving(slice)},
    {"Split", split},
    {"Concat", giving(concat)},
    {"Expand", giving([](Call& call) { return call.in(0).broadcast_to(call.shape()); })},
    {"Tile", giving(tile)},
    {"Pad", giving(pad)},
    {"DepthToSpace", giving(depth_to_space)},
    {"SpaceToDepth", giving(space_to_depth)},
    {"Trilu", giving(triangle)},
    {"ReverseSequence", giving(reverse_sequence)},
    {"OneHot", giving(one_hot)},
    {"ConstantOfShape", giving(constant_of_shape)},
    {"Range", giving(range)},
    {"EyeLike", giving(eye)},
    {"Shape", giving([](Call& call) { return Array::from(integer_tensor(shape_slice(call.node))); })},
    {"Size", giving([](Call& call) { return Array::from(integer_scalar(call.node.input(0).elements())); })},
});

}  // namespace
}  // namespace tilecheck
