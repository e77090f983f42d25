#include "graph/ops/resample.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "kernels/arithmetic.h"
#include "kernels/kernel.h"

namespace tilecheck {
namespace {

struct Tap {
  std::int64_t index;
  double weight;
};
using Taps = std::vector<Tap>;

// Keys' kernel, at a distance from its centre.
double cubic_weight(double distance, double a) {
  const double d = std::abs(distance);
  return d <= 1 ? ((a + 2) * d - (a + 3)) * d * d + 1 : d < 2 ? a * (((d - 5) * d + 8) * d - 4) : 0;
}

// Where an output index falls in the input. In float, as runtimes compute it, since it decides ties.
float source_position(const std::string& mode, const ResizedDim& dim, std::int64_t index) {
  const auto x = static_cast<float>(index), scale = static_cast<float>(dim.scale);
  const auto in = static_cast<float>(dim.input), out = static_cast<float>(dim.output);
  if (mode == "asymmetric") return x / scale;
  if (mode == "tf_half_pixel_for_nn") return (x + 0.5F) / scale;
  if (mode == "align_corners") return out == 1 ? 0 : x * (in - 1) / (out - 1);
  if (mode == "tf_crop_and_resize")
    return static_cast<float>(std::lerp(dim.roi_begin, dim.roi_end, out == 1 ? 0.5 : x / (out - 1.0)) * (in - 1));
  if (mode == "pytorch_half_pixel" && out == 1) return 0;
  if (mode == "half_pixel_symmetric")
    return static_cast<float>(in / 2 * (1 - out / (scale * in)) + (x + 0.5) / scale - 0.5);
  return (x + 0.5F) / scale - 0.5F;
}

std::int64_t nearest_index(const std::string& rounding, const ResizedDim& dim, float x) {
  const float index = rounding == "round_prefer_floor"                                ? std::ceil(x - 0.5F)
                      : rounding == "round_prefer_ceil"                               ? std::floor(x + 0.5F)
                      : rounding == "ceil" || (rounding == "legacy" && dim.scale < 1) ? std::ceil(x)
                                                                                      : std::floor(x);
  return std::clamp<std::int64_t>(static_cast<std::int64_t>(index), 0, dim.input - 1);
}

Taps interpolation_taps(const Node& node, bool cubic, const ResizedDim& dim, double x) {
  const double shrink = node.integer("antialias", 0) != 0 ? std::min(1.0, dim.scale) : 1,
               reach = (cubic ? 2 : 1) / shrink;
  const bool exclude_outside = node.integer("exclude_outside", 0) != 0;
  Taps taps;
  double total = 0;
  for (auto i = static_cast<std::int64_t>(std::floor(x - reach)) + 1; static_cast<double>(i) < x + reach; ++i) {
    const double distance = (static_cast<double>(i) - x) * shrink;
    const double weight = cubic ? cubic_weight(distance, node.real("cubic_coeff_a", -0.75F)) : 1 - std::abs(distance);
    if (weight == 0 || (exclude_outside && (i < 0 || i >= dim.input))) continue;
    taps.push_back({std::clamp<std::int64_t>(i, 0, dim.input - 1), weight});
    total += weight;
  }
  for (Tap& tap : taps) tap.weight /= total;
  return taps;
}

// Interpolation is separable, so each dimension is resized in turn, a whole slab at a time.
Array resize(Call& call) {
  const Resizing resizing = resizing_of(call.node);
  const bool nearest = resizing.mode == "nearest", crops = resizing.coordinates == "tf_crop_and_resize";
  Array result = nearest || is_floating(call.in(0).dtype) ? call.in(0) : call.in(0).as(DataType::kFloat64);
  std::vector<std::pair<int, std::int64_t>> outside;
  for (int d = result.rank() - 1; d >= 0; --d) {
    const ResizedDim& dim = resizing.dims[d];
    if (dim.input == dim.output && dim.scale == 1 && dim.roi_begin == 0 && dim.roi_end == 1) continue;
    Shape shape = result.shape;
    shape[d] = dim.output;
    const Array source = std::exchange(result, Array::allocate(result.dtype, shape, result.order()));
    for (std::int64_t i = 0; i < dim.output; ++i) {
      const float x = source_position(resizing.coordinates, dim, i);
      const Array slab = result.at(d, i);
      if (crops && (x < 0 || x > static_cast<float>(dim.input - 1))) outside.emplace_back(d, i);
      copy_elements(
          slab, nearest ? source.at(d, nearest_index(resizing.rounding, dim, x)) : Array::filled(slab.dtype, {}, 0));
      for (const Tap& tap : nearest ? Taps{} : interpolation_taps(call.node, resizing.mode == "cubic", dim, x))
        with_float_type(slab.dtype, [&]<class T>(T) {
          combine<T>(slab, slab, source.at(d, tap.index),
                     [weight = static_cast<T>(tap.weight)](T sum, T value) { return sum + weight * value; });
        });
    }
  }
  for (const auto& [d, i] : outside)
    copy_elements(result.at(d, i), Array::filled(result.dtype, {}, call.node.real("extrapolation_value", 0)));
  // A cubic overshoots, and an integer must not wrap round then.
  const DataType type = call.node.output().dtype;
  return nearest || is_floating(type) ? result : result.saturated(type);
}

// Planes of [H, W] in float64.
struct Images {
  explicit Images(const Array& array)
      : data(array.as(DataType::kFloat64).row_major()), height(array.shape[2]), width(array.shape[3]) {}
  double at(std::int64_t image, std::int64_t channel, std::int64_t y, std::int64_t x) const {
    return data.data<double>()[((image * data.shape[1] + channel) * height + y) * width + x];
  }
  Array data;
  std::int64_t height, width;
};

// The taps of GridSample along one dimension. Those outside the image, which read zeros, are left out.
Taps grid_taps(const Node& node, double coordinate, std::int64_t size) {
  const std::string mode = node.text("mode", "linear"), padding = node.text("padding_mode", "zeros");
  const bool corners = node.integer("align_corners", 0) != 0, cubic = mode.ends_with("cubic");
  const double last = static_cast<double>(size - 1), low = corners ? 0 : -0.5, span = corners ? last : last + 1;
  const auto padded = [&](double x) {
    if (padding == "reflection" && span > 0) x = low + span - std::abs(std::fmod(std::abs(x - low), 2 * span) - span);
    return padding == "zeros" ? x : std::clamp(x, 0.0, last);
  };
  if (!(std::abs(coordinate) < 1e9)) return {};
  const double position = low + (coordinate + 1) / 2 * span, x = cubic ? position : padded(position);
  Taps taps;
  const auto add = [&](double index, double weight) {
    if (index = padded(index); index >= 0 && index <= last) taps.push_back({std::llround(index), weight});
  };
  if (mode == "nearest") {
    add(std::nearbyint(x), 1);
    return taps;
  }
  for (int i = cubic ? -1 : 0; i <= (cubic ? 2 : 1); ++i) {
    const double index = std::floor(x) + i;
    add(index, cubic ? cubic_weight(index - x, -0.75) : 1 - std::abs(index - x));
  }
  return taps;
}

// Those of one point, as offsets in a row-major image. Its coordinates come innermost dimension first.
Taps point_taps(const Node& node, const double* coordinates, std::span<const std::int64_t> field) {
  Taps taps{{0, 1}};
  for (std::size_t dim = 0; dim < field.size(); ++dim) {
    const Taps along = grid_taps(node, coordinates[field.size() - 1 - dim], field[dim]);
    for (const Tap& outer : std::exchange(taps, {}))
      for (const Tap& inner : along)
        taps.push_back({outer.index * field[dim] + inner.index, outer.weight * inner.weight});
  }
  return taps;
}

Array grid_sample(Call& call) {
  const Array images = call.in(0).as(DataType::kFloat64).row_major(),
              grid = call.in(1).as(DataType::kFloat64).row_major();
  const auto field = std::span<const std::int64_t>(images.shape).subspan(2);
  const std::int64_t channels = images.shape[1], plane = product(field), points = grid.elements() / std::ssize(field);
  Array result = Array::allocate(DataType::kFloat64, call.shape(), channels_last_order(images.shape.size()));
  double* out = result.data<double>();
  for (std::int64_t point = 0; point < points; ++point) {
    const Taps taps = point_taps(call.node, grid.data<double>() + point * std::ssize(field), field);
    const double* image = images.data<double>() + point / (points / images.shape[0]) * channels * plane;
    for (std::int64_t channel = 0; channel < channels; ++channel, ++out) {
      *out = 0;
      for (const Tap& tap : taps) *out += tap.weight * image[channel * plane + tap.index];
    }
  }
  return result;
}

// For each bin of a region along one dimension, two taps for each of its samples.
std::vector<Taps> roi_taps(const Node& node, double begin, double end, std::int64_t bins, std::int64_t size) {
  const bool half_pixel =
      node.text("coordinate_transformation_mode", node.opset >= 16 ? "half_pixel" : "") == "half_pixel";
  const double scale = node.real("spatial_scale", 1), last = static_cast<double>(size - 1),
               start = begin * scale - (half_pixel ? 0.5 : 0);
  const double bin =
      (half_pixel ? (end - begin) * scale : std::max((end - begin) * scale, 1.0)) / static_cast<double>(bins);
  node.require(std::abs(start) < 1e9 && std::abs(bin) < 1e4, "a region is out of range");
  const std::int64_t samples =
      node.integer("sampling_ratio", 0) > 0 ? node.integer("sampling_ratio") : std::llround(std::ceil(bin));
  std::vector<Taps> taps(bins);
  for (std::int64_t i = 0; i < bins * samples; ++i) {
    const double at = start + (static_cast<double>(i) + 0.5) * bin / static_cast<double>(samples);
    const double x = std::clamp(at, 0.0, last), inside = at < -1 || at > last + 1 ? 0 : 1, fraction = x - std::floor(x);
    const auto below = static_cast<std::int64_t>(x);
    taps[i / samples].insert(taps[i / samples].end(),
                             {{below, inside * (1 - fraction)}, {std::min(below + 1, size - 1), inside * fraction}});
  }
  return taps;
}

Array roi_align(Call& call) {
  const Images images(call.in(0));
  const Array boxes = call.in(1).as(DataType::kFloat64).row_major();
  const Shape &shape = call.shape(), owners = call.integers(2);
  const bool takes_max = call.node.text("mode", "avg") == "max";
  Array result = Array::allocate(DataType::kFloat64, shape);
  double* out = result.data<double>();
  for (std::int64_t roi = 0; roi < shape[0]; ++roi) {
    call.node.require(owners[roi] >= 0 && owners[roi] < images.data.shape[0], "a batch index is out of range");
    const double* box = boxes.data<double>() + 4 * roi;
    const auto columns = roi_taps(call.node, box[0], box[2], shape[3], images.width),
               rows = roi_taps(call.node, box[1], box[3], shape[2], images.height);
    for_each_index({shape[1], shape[2], shape[3]}, [&](const Shape& place) {
      double total = 0, largest = -INFINITY;
      for (const Tap& y : rows[place[1]])
        for (const Tap& x : columns[place[2]]) {
          const double term = y.weight * x.weight * images.at(owners[roi], place[0], y.index, x.index);
          total += term;
          largest = std::max(largest, term);
        }
      const double samples = static_cast<double>(rows[place[1]].size() * columns[place[2]].size()) / 4;
      *out++ = samples == 0 ? 0 : takes_max ? largest : total / samples;
    });
  }
  return result;
}

// The rows, or the columns, of each of the bins into which MaxRoiPool cuts a region.
Box roi_bins(const Node& node, double begin, double end, std::int64_t bins, std::int64_t size) {
  const double scale = node.real("spatial_scale", 1), first = std::round(begin * scale), last = std::round(end * scale);
  node.require(std::abs(first) < 1e9 && std::abs(last) < 1e9, "a region is out of range");
  const float width = static_cast<float>(std::max(last - first + 1, 1.0)) / static_cast<float>(bins);
  const auto inside = [&](float offset) { return std::clamp<std::int64_t>(std::llround(first + offset), 0, size); };
  Box intervals;
  for (std::int64_t i = 0; i < bins; ++i)
    intervals.push_back(
        {inside(std::floor(static_cast<float>(i) * width)), inside(std::ceil(static_cast<float>(i + 1) * width))});
  return intervals;
}

Array roi_pool(Call& call) {
  const Images images(call.in(0));
  const Array regions = call.in(1).as(DataType::kFloat64).row_major();
  const Shape& shape = call.shape();
  Array result = Array::allocate(DataType::kFloat64, shape);
  double* out = result.data<double>();
  for (std::int64_t roi = 0; roi < shape[0]; ++roi) {
    const double* region = regions.data<double>() + 5 * roi;
    call.node.require(region[0] >= 0 && region[0] < static_cast<double>(images.data.shape[0]),
                      "a batch index is out of range");
    const Box columns = roi_bins(call.node, region[1], region[3], shape[3], images.width),
              rows = roi_bins(call.node, region[2], region[4], shape[2], images.height);
    for_each_index({shape[1], shape[2], shape[3]}, [&](const Shape& place) {
      const Interval down = rows[place[1]], across = columns[place[2]];
      double largest = down.size() * across.size() == 0 ? 0 : -INFINITY;
      for (std::int64_t y = down.begin; y < down.end; ++y)
        for (std::int64_t x = across.begin; x < across.end; ++x)
          largest = Larger()(largest, images.at(static_cast<std::int64_t>(region[0]), place[0], y, x));
      *out++ = largest;
    });
  }
  return result;
}

const KernelFamily kResampleKernels({{"Resize", giving(resize)},
                                     {"Upsample", giving(resize)},
                                     {"GridSample", giving(grid_sample)},
                                     {"MaxRoiPool", giving(roi_pool)},
                                     {"RoiAlign", giving(roi_align)}});

}  // namespace
}  // namespace tilecheck
