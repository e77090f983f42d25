// Ops that interpolate between elements.
#include "graph/ops/resample.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/elements.h"

namespace tilecheck {
namespace {

constexpr std::int64_t kMostGridDims = 6;

std::vector<double> values_if_given(const Node& node, std::size_t i) {
  return node.has_input(i) && node.input(i).elements() > 0 ? node.constant(i).values() : std::vector<double>{};
}

void resize_to_sizes(const Node& node, const std::vector<ResizedDim*>& dims, const std::vector<double>& sizes) {
  const std::string policy = node.choice("keep_aspect_ratio_policy", {"stretch", "not_larger", "not_smaller"});
  std::vector<double> scales;
  for (std::size_t i = 0; i < dims.size(); ++i) {
    node.require(dims[i]->input > 0 && sizes[i] >= 0 && sizes[i] <= static_cast<double>(kMaxTensorElements),
                 "a size is out of range");
    scales.push_back(sizes[i] / static_cast<double>(dims[i]->input));
  }
  const auto [least, most] = std::ranges::minmax(scales);
  for (std::size_t i = 0; i < dims.size(); ++i) {
    dims[i]->scale = policy == "stretch" ? scales[i] : policy == "not_larger" ? least : most;
    dims[i]->output = std::llround(dims[i]->scale * static_cast<double>(dims[i]->input));
  }
}

}  // namespace

Resizing resizing_of(const Node& node) {
  const bool legacy = node.opset < 11;
  Resizing result{
      .mode = node.choice("mode", {"nearest", "linear", "cubic"}),
      .coordinates = legacy ? "asymmetric"
                            : node.choice("coordinate_transformation_mode",
                                          {"half_pixel", "half_pixel_symmetric", "pytorch_half_pixel", "align_corners",
                                           "asymmetric", "tf_half_pixel_for_nn", "tf_crop_and_resize"}),
      .rounding = legacy ? "legacy"
                         : node.choice("nearest_mode", {"round_prefer_floor", "round_prefer_ceil", "floor", "ceil"})};
  for (const std::int64_t size : node.shape(0)) result.dims.push_back({size, size});
  Shape all_axes(result.dims.size());
  std::iota(all_axes.begin(), all_axes.end(), 0);
  std::vector<ResizedDim*> dims;
  for (const std::int64_t axis : node.integers("axes", all_axes))
    dims.push_back(&result.dims[node.axis(axis, all_axes.size())]);

  std::vector<double> scales = values_if_given(node, legacy ? 1 : 2);
  for (const float scale : node.reals("scales")) scales.push_back(scale);
  const std::vector<double> sizes = values_if_given(node, 3);
  node.require(!dims.empty() && (sizes.empty() ? scales.size() : sizes.size()) == dims.size(),
               "needs scales or sizes, one for each axis");
  if (result.coordinates == "tf_crop_and_resize") {
    const std::vector<double> roi = values_if_given(node, 1);
    node.require(roi.size() == 2 * dims.size() && std::ranges::all_of(roi, [](double v) { return std::abs(v) < 1e6; }),
                 "roi must have two entries for each axis");
    for (std::size_t i = 0; i < dims.size(); ++i) {
      dims[i]->roi_begin = roi[i];
      dims[i]->roi_end = roi[dims.size() + i];
    }
  }
  if (!sizes.empty()) resize_to_sizes(node, dims, sizes);
  for (std::size_t i = 0; sizes.empty() && i < dims.size(); ++i) {
    // In float, as runtimes do: 10 times 0.7f is 7 there, and just under it in double.
    const float size = std::floor(static_cast<float>(dims[i]->input) * static_cast<float>(scales[i]));
    node.require(scales[i] > 0 && size <= static_cast<float>(kMaxTensorElements), "a scale is out of range");
    dims[i]->scale = scales[i];
    dims[i]->output = scales[i] == 1 ? dims[i]->input : static_cast<std::int64_t>(size);
  }
  return result;
}

namespace {

// The input elements behind one output element.
std::int64_t resize_taps(const Node& node) {
  const Resizing resizing = resizing_of(node);
  const std::int64_t each = resizing.mode == "nearest" ? 1 : resizing.mode == "linear" ? 2 : 4;
  std::int64_t taps = 1;
  for (const ResizedDim& dim : resizing.dims)
    if (dim.input != dim.output) taps = std::min<std::int64_t>(taps * each, 1 << 12);
  return taps;
}

OpDef resize(const char* name, int since, int max_inputs) {
  const auto infer = [](const Node& node) {
    TensorType type{node.input(0).dtype};
    for (const ResizedDim& dim : resizing_of(node).dims) type.shape.push_back(dim.output);
    return Types{type};
  };
  return {
      .name = name,
      .since = since,
      .max_inputs = max_inputs,
      .roles = {.statics = {1, 2, 3}},
      .infer = infer,
      .cost =
          [](const Node& node) { return per_output_element(resize_taps(node) == 1 ? 0 : 2 * resize_taps(node))(node); },
      .space = [](const Node& node) { return gathering_space(node, {0}, resize_taps(node)); }};
}

Types infer_grid_sample(const Node& node) {
  require_floating(node);
  require_floating(node, 1);
  node.choice("mode", {"linear", "bilinear", "nearest", "cubic", "bicubic"});
  node.choice("padding_mode", {"zeros", "border", "reflection"});
  const Shape &x = node.shape(0), &grid = node.shape(1);
  node.require(x.size() >= 3 && grid.size() == x.size() && grid[0] == x[0] && grid.back() == std::ssize(x) - 2 &&
                   product(std::span(x).subspan(2)) > 0,
               "needs [N, C, spatial...] and a grid of [N, spatial..., one coordinate for each]");
  node.require_supported(grid.back() <= kMostGridDims, "the image has too many dimensions");
  Shape shape{x[0], x[1]};
  shape.insert(shape.end(), grid.begin() + 1, grid.end() - 1);
  return {{node.input(0).dtype, shape}};
}

std::int64_t grid_taps(const Node& node) {
  const std::string mode = node.text("mode", "linear");
  return product(Shape(node.shape(1).back(), mode == "nearest" ? 1 : mode.ends_with("cubic") ? 4 : 2));
}

Types infer_roi_align(const Node& node) {
  require_floating(node);
  require_integers(node, 2);
  node.choice("mode", {"avg", "max"});
  node.choice("coordinate_transformation_mode", {"half_pixel", "output_half_pixel"});
  const Shape &x = node.shape(0), &rois = node.shape(1);
  node.require(
      x.size() == 4 && x[2] > 0 && x[3] > 0 && rois.size() == 2 && rois[1] == 4 && node.shape(2) == Shape{rois[0]},
      "needs [N, C, H, W], [R, 4] and [R]");
  node.require_supported(node.integer("sampling_ratio", 0) >= 0 && node.integer("sampling_ratio", 0) <= 64,
                         "sampling_ratio is out of range");
  return {{node.input(0).dtype, {rois[0], x[1], node.integer("output_height", 1), node.integer("output_width", 1)}}};
}

Types infer_roi_pool(const Node& node) {
  require_floating(node);
  const Shape &x = node.shape(0), &rois = node.shape(1), pooled = node.integers("pooled_shape");
  node.require(x.size() == 4 && rois.size() == 2 && rois[1] == 5 && pooled.size() == 2,
               "needs [N, C, H, W], [R, 5] and a pooled_shape of two sizes");
  return {{node.input(0).dtype, {rois[0], x[1], pooled[0], pooled[1]}}};
}

// An adaptive sampling ratio is counted as 2, the usual fixed one.
std::int64_t roi_taps(const Node& node) {
  const std::int64_t ratio = node.integer("sampling_ratio", 0) > 0 ? node.integer("sampling_ratio") : 2;
  return 4 * ratio * ratio;
}

OpDef sampler(const char* name, int inputs, Types (*infer)(const Node&), std::int64_t (*taps)(const Node&)) {
  return {.name = name,
          .min_inputs = inputs,
          .max_inputs = inputs,
          .roles = {.indices = {2}},  // RoiAlign's, into the batch.
          .infer = infer,
          .cost = [taps](const Node& node) { return per_output_element(2 * taps(node))(node); },
          .space = [taps](const Node& node) { return gathering_space(node, {0, 1, 2}, taps(node)); },
          .index_limit = [](const Node& node) { return node.shape(0)[0]; }};
}

const OpFamily kResampleOps(
    "resample", {resize("Resize", 10, 4)
                     .with({"antialias", "axes", "coordinate_transformation_mode", "cubic_coeff_a", "exclude_outside",
                            "extrapolation_value", "keep_aspect_ratio_policy", "mode", "nearest_mode"}),
                 resize("Upsample", 7, 2).with({"mode", "scales"}),
                 sampler("GridSample", 2, infer_grid_sample, grid_taps)
                     .with({"align_corners", "mode", "padding_mode"})
                     .also_in_onnxruntime(),
                 sampler("MaxRoiPool", 2, infer_roi_pool, roi_taps).with({"pooled_shape", "spatial_scale"}),
                 sampler("RoiAlign", 3, infer_roi_align, roi_taps)
                     .with({"coordinate_transformation_mode", "mode", "output_height", "output_width", "sampling_ratio",
                            "spatial_scale"})});

}  // namespace
}  // namespace tilecheck
