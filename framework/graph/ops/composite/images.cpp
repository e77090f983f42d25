// Ops on images that are compositions.
#include <algorithm>
#include <numeric>

#include "core/elements.h"
#include "core/work.h"
#include "graph/ops/window.h"

namespace tilecheck {
namespace {

// Along one dimension, the index of the element at a row-major position.
std::int64_t index_along(const Shape& shape, std::int64_t dim, std::int64_t position) {
  return position / product(std::span(shape).subspan(dim + 1)) % shape[dim];
}

// Along one dimension, the index in the padded input that a tap of a window reads at one of its places.
std::int64_t padded_index_of(const Window& window, std::int64_t dim, std::int64_t tap, std::int64_t place) {
  return index_along(window.output, dim, place) * window.strides[dim] +
         index_along(window.kernel, dim, tap) * window.dilations[dim];
}

Shape joined(Shape first, const Shape& rest) {
  first.insert(first.end(), rest.begin(), rest.end());
  return first;
}

// The regular grid, with x first and a last coordinate of 1, times each matrix.
Values affine_grid(const Node& node, Composer& emit) {
  const Shape size = integers_of(node.constant(1));
  const std::int64_t dims = std::ssize(size) - 2;
  node.require(dims > 0 && !shape_problem(size) && node.shape(0) == Shape{size[0], dims, dims + 1},
               "theta does not match the size");
  const Shape field(size.begin() + 2, size.end());
  const bool corners = node.integer("align_corners", 0) != 0;
  Value* grid = emit.table({node.input(0).dtype, {product(field), dims + 1}}, [=](std::int64_t i) {
    const auto [point, coordinate] = std::div(i, dims + 1);
    if (coordinate == dims) return 1.0;
    const auto index = static_cast<double>(index_along(field, dims - 1 - coordinate, point));
    const auto extent = static_cast<double>(field[dims - 1 - coordinate]);
    return corners ? 2 * index / std::max(extent - 1, 1.0) - 1 : (2 * index + 1) / extent - 1;
  });
  Value* moved = emit.op("MatMul", {grid, emit.transpose(node.inputs[0], {0, 2, 1})});
  return {emit.reshape(moved, joined(joined({size[0]}, field), {dims}))};
}

// Each element is added to its place in the padded image, which is then cropped.
Values columns_to_image(const Node& node, Composer& emit) {
  const Shape field = integers_of(node.constant(1)), &columns = node.shape(0);
  node.require(!shape_problem(field), "image_shape is out of range");
  const Window window = window_over(node, field, integers_of(node.constant(2)));
  const std::int64_t taps = product(window.kernel), places = product(window.output);
  node.require(columns.size() == 3 && columns[1] % taps == 0 && columns[2] == places,
               "the columns do not match the image and the block");
  Shape padded = field;
  for (int i = 0; i < window.rank(); ++i) padded[i] += window.pad_before[i] + window.pad_after[i];
  const Shape flat{columns[0], columns[1] / taps, work::times(taps, places)};
  Value* indices = emit.table({DataType::kInt64, {flat[2]}}, [=](std::int64_t i) {
    std::int64_t position = 0;
    for (int dim = 0; dim < window.rank(); ++dim)
      position = position * padded[dim] + padded_index_of(window, dim, i / places, i % places);
    return static_cast<double>(position);
  });
  Value* sums = emit.op("ScatterElements",
                        {emit.filled({node.input(0).dtype, {flat[0], flat[1], product(padded)}}, 0),
                         emit.op("Expand", {indices, emit.integers(flat)}), emit.reshape(node.inputs[0], flat)},
                        {{"axis", 2}, {"reduction", "add"}});
  Value* image = emit.reshape(sums, joined({flat[0], flat[1]}, padded));
  for (int i = 0; i < window.rank(); ++i)
    if (padded[i] > field[i]) image = emit.slice(image, 2 + i, window.pad_before[i], window.pad_before[i] + field[i]);
  return {image};
}

// Where each tap of a DeformConv reads, as a grid for GridSample. `offsets` is [images, taps, dims, places], in pixels.
Value* deformed_grid(Composer& emit, const Window& window, Value* offsets) {
  const TensorType type = offsets->type;
  const std::int64_t dims = window.rank(), places = type.shape[3];
  // From -1 at the edge before the first pixel to 1 at the edge after the last.
  Value* pixel =
      emit.table({type.dtype, {dims, 1}}, [=](std::int64_t dim) { return 2 / static_cast<double>(window.input[dim]); });
  Value* regular = emit.table({type.dtype, {type.shape[1], dims, places}}, [=](std::int64_t i) {
    const std::int64_t dim = i / places % dims;
    const std::int64_t index = padded_index_of(window, dim, i / places / dims, i % places) - window.pad_before[dim];
    return static_cast<double>(2 * index + 1) / static_cast<double>(window.input[dim]) - 1;
  });
  Value* points = emit.transpose(emit.plus(emit.op("Mul", {offsets, pixel}), regular), {0, 1, 3, 2});
  Shape shape(dims + 2, 1);
  shape.front() = type.shape[0];
  shape[1] = type.shape[1] * places;
  shape.back() = dims;
  return emit.reshape(emit.slice(points, 3, -1, INT64_MIN, -1), shape);  // A grid has x first.
}

// Samples the image at every tap, and multiplies the samples by the weights.
Values deformable_convolution(const Node& node, Composer& emit) {
  enum Input : std::size_t { kImage, kWeights, kOffsets, kBias, kMask };
  const Window window = convolution_window(node);
  const Shape &image = node.shape(kImage), &weights = node.shape(kWeights);
  const std::int64_t groups = node.integer("group", 1), offset_groups = node.integer("offset_group", 1);
  node.require(groups > 0 && offset_groups > 0 && offset_groups <= image[1] && image[1] % offset_groups == 0 &&
                   weights[0] % groups == 0 && work::times(weights[1], groups) == image[1],
               "the channels of input and weights do not match the groups");
  const std::int64_t taps = product(window.kernel), places = product(window.output), images = image[0] * offset_groups;
  node.require(
      node.shape(kOffsets) == joined({image[0], product(Shape{offset_groups, taps, window.rank()})}, window.output),
      "the offsets do not match the window");

  // Positions need more than 16 bits.
  const DataType dtype = node.input(kImage).dtype, exact = dtype == DataType::kFloat64 ? dtype : DataType::kFloat32;
  Value* offsets = emit.reshape(emit.cast(node.inputs[kOffsets], exact), {images, taps, window.rank(), places});
  Value* samples = emit.op("GridSample",
                           {emit.reshape(node.inputs[kImage], joined({images, image[1] / offset_groups}, window.input)),
                            deformed_grid(emit, window, offsets)});
  if (node.has_input(kMask)) {
    Shape shape = samples->type.shape;
    shape[1] = 1;
    samples = emit.op("Mul", {samples, emit.reshape(node.inputs[kMask], shape)});
  }
  Value* sums =
      emit.op("MatMul", {emit.reshape(node.inputs[kWeights], {groups, weights[0] / groups, weights[1] * taps}),
                         emit.reshape(samples, {image[0], groups, weights[1] * taps, places})});
  Value* result = emit.reshape(sums, joined({image[0], weights[0]}, window.output));
  if (!node.has_input(kBias)) return {result};
  return {emit.plus(result, emit.reshape(node.inputs[kBias], joined({weights[0]}, Shape(window.rank(), 1))))};
}

// The odd element is cut from the end, or added to it.
Values centre_crop_or_pad(const Node& node, Composer& emit) {
  const Shape sizes = integers_of(node.constant(1)), &shape = node.shape(0);
  Shape all_axes(shape.size()), pads(2 * shape.size());
  std::iota(all_axes.begin(), all_axes.end(), 0);
  const Shape axes = node.integers("axes", all_axes);
  node.require(axes.size() == sizes.size() && !shape_problem(sizes), "needs one size for each axis");
  for (std::size_t i = 0; i < axes.size(); ++i) {
    const int axis = node.axis(axes[i], shape.size());
    const std::int64_t added = sizes[i] - shape[axis];
    pads[axis] = added / 2;
    pads[shape.size() + axis] = added - added / 2;
  }
  return {emit.op("Pad", {node.inputs[0], emit.integers(pads)})};
}

Values global_lp_pool(const Node& node, Composer& emit) {
  node.require(node.input(0).rank() >= 3 && node.integer("p", 2) > 0, "needs [N, C, spatial...] and a positive p");
  Shape axes(node.shape(0).size() - 2);
  std::iota(axes.begin(), axes.end(), 2);
  const auto p = static_cast<double>(node.integer("p", 2));
  const auto power = [&](Value* x, double exponent) {
    return emit.op("Pow", {x, emit.scalar(x->type.dtype, exponent)});
  };
  return {power(emit.reduce("ReduceSum", power(emit.op("Abs", {node.inputs[0]}), p), axes), 1 / p)};
}

Values mean_variance_normalisation(const Node& node, Composer& emit) {
  const Shape axes = node.integers("axes", {0, 2, 3});
  Value* const x = node.inputs[0];
  Value* centred = emit.op("Sub", {x, emit.reduce("ReduceMean", x, axes)});
  Value* deviation = emit.op("Sqrt", {emit.reduce("ReduceMean", emit.op("Mul", {centred, centred}), axes)});
  return {emit.op("Div", {centred, emit.plus(deviation, emit.scalar(x->type.dtype, 1e-9))})};
}

// It never became standard, but early detectors have it.
Values scale_image(const Node& node, Composer& emit) {
  const std::vector<float> bias = node.reals("bias");
  node.require(node.input(0).rank() == 4 && (bias.empty() || std::ssize(bias) == node.shape(0)[1]),
               "needs [N, C, H, W] and a bias for each channel");
  Value* scaled = emit.op("Mul", {node.inputs[0], emit.scalar(node.input(0).dtype, node.real("scale", 1))});
  if (bias.empty()) return {scaled};
  return {emit.plus(
      scaled, emit.table({node.input(0).dtype, {std::ssize(bias), 1, 1}}, [bias](std::int64_t i) { return bias[i]; }))};
}

const OpFamily kImageOps(
    "image",
    {
        {.name = "AffineGrid",
         .attributes = {"align_corners"},
         .since = 20,
         .min_inputs = 2,
         .max_inputs = 2,
         .traits = kMultiplies,
         .compose = affine_grid},
        {.name = "Col2Im",
         .attributes = {"dilations", "pads", "strides"},
         .since = 18,
         .min_inputs = 3,
         .max_inputs = 3,
         .compose = columns_to_image},
        {.name = "DeformConv",
         .attributes = {"dilations", "group", "kernel_shape", "offset_group", "pads", "strides"},
         .since = 19,
         .min_inputs = 3,
         .max_inputs = 5,
         .traits = kMultiplies,
         .compose = deformable_convolution},
        {.name = "CenterCropPad",
         .attributes = {"axes"},
         .since = 18,
         .min_inputs = 2,
         .max_inputs = 2,
         .compose = centre_crop_or_pad},
        {.name = "GlobalLpPool", .attributes = {"p"}, .since = 2, .traits = kAnySizes, .compose = global_lp_pool},
        {.name = "MeanVarianceNormalization",
         .attributes = {"axes"},
         .since = 9,
         .traits = kAnySizes,
         .compose = mean_variance_normalisation},
        {.name = "ImageScaler", .attributes = {"bias", "scale"}, .traits = kAnySizes, .compose = scale_image},
    });

}  // namespace
}  // namespace tilecheck
