#include "kernels/fast/channelwise.h"

#include <algorithm>

#include "kernels/threads.h"

namespace tilecheck::fast {
namespace {

constexpr double kStepsPerTap = 4;  // It waits for memory, as a product does not.

// The taps of a window that lie inside the input.
struct Taps {
  std::vector<std::int64_t> input_offsets, weight_offsets;
};

class WindowWalk {
 public:
  // `like` has what all runs share. If it has no divisor, each run's is the number of its taps.
  WindowWalk(const Window& window, const Array& input, void (*routine)(const PixelRun&), const PixelRun& like)
      : window_(window),
        input_(input.packed(channels_last_order(input.shape.size()))),
        routine_(routine),
        like_(like),
        last_(window.rank() - 1),
        weight_strides_(window.rank(), input.shape[1]) {
    Shape shape = input.shape;
    std::ranges::copy(window.output, shape.begin() + 2);
    result_ = Array::allocate(DataType::kFloat32, shape, channels_last_order(shape.size()));
    for (int dim = last_; dim > 0 && like.weights != nullptr; --dim)
      weight_strides_[dim - 1] = weight_strides_[dim] * window.kernel[dim];
    for (std::int64_t x = 0; x < window.output[last_]; ++x) {
      const Range taps = taps_inside(last_, x);
      if (runs_.empty() || runs_.back().taps.first != taps.first || runs_.back().taps.count != taps.count)
        runs_.push_back({{x, 0}, taps});
      ++runs_.back().pixels.count;
    }
  }

  Array run() const {
    double steps = static_cast<double>(result_.elements()) * kStepsPerTap;
    for (const std::int64_t taps : window_.kernel) steps *= static_cast<double>(taps);
    share_out(result_.elements() / result_.shape[1] / window_.output[last_], steps, [&](Range lines) {
      Taps of_line, of_run;
      for (std::int64_t line = lines.first; line < lines.end(); ++line) run_line(line, of_line, of_run);
    });
    return result_;
  }

 private:
  std::int64_t window_start(int dim, std::int64_t position) const {
    return position * window_.strides[dim] - window_.pad_before[dim];
  }

  Range taps_inside(int dim, std::int64_t position) const {
    const auto taps_before = [&](std::int64_t index) {
      const std::int64_t distance = std::max<std::int64_t>(index - window_start(dim, position), 0);
      return std::min((distance + window_.dilations[dim] - 1) / window_.dilations[dim], window_.kernel[dim]);
    };
    return {taps_before(0), taps_before(window_.input[dim]) - taps_before(0)};
  }

  // Pairs each of the taps so far with each of those along one more dimension.
  void extend(const Taps& so_far, int dim, std::int64_t position, Range taps, Taps& longer) const {
    longer.input_offsets.resize(so_far.input_offsets.size() * taps.count);
    longer.weight_offsets.resize(longer.input_offsets.size());
    const std::int64_t start = window_start(dim, position);
    for (std::size_t i = 0, next = 0; i < so_far.input_offsets.size(); ++i) {
      for (std::int64_t tap = taps.first; tap < taps.end(); ++tap, ++next) {
        longer.input_offsets[next] =
            so_far.input_offsets[i] + (start + tap * window_.dilations[dim]) * input_.strides[2 + dim];
        longer.weight_offsets[next] = so_far.weight_offsets[i] + tap * weight_strides_[dim];
      }
    }
  }

  // A line runs along the last dimension.
  void run_line(std::int64_t line, Taps& of_line, Taps& of_run) const {
    of_line.input_offsets.assign(1, 0);
    of_line.weight_offsets.assign(1, 0);
    std::int64_t image = line;
    for (int dim = last_ - 1; dim >= 0; image /= window_.output[dim--]) {
      const std::int64_t position = image % window_.output[dim];
      extend(of_line, dim, position, taps_inside(dim, position), of_run);
      std::swap(of_line, of_run);
    }
    PixelRun run = like_;
    run.input = input_.data<float>() + image * input_.strides[0];
    run.channels = input_.shape[1];
    run.input_stride = window_.strides[last_] * run.channels;
    for (const auto& [pixels, taps] : runs_) {
      extend(of_line, last_, pixels.first, taps, of_run);
      run.result = result_.data<float>() + (line * window_.output[last_] + pixels.first) * run.channels;
      run.pixels = pixels.count;
      run.input_offsets = of_run.input_offsets.data();
      run.weight_offsets = of_run.weight_offsets.data();
      run.taps = std::ssize(of_run.input_offsets);
      if (like_.divisor == 0) run.divisor = static_cast<float>(run.taps);
      routine_(run);
    }
  }

  struct Run {
    Range pixels, taps;
  };

  const Window& window_;
  Array input_, result_;
  void (*routine_)(const PixelRun&);
  PixelRun like_;
  int last_;
  Shape weight_strides_;
  std::vector<Run> runs_;  // Along a line.
};

}  // namespace

Array max_pool(const Window& window, const Array& input) {
  return WindowWalk(window, input, routines().maxima, {}).run();
}

Array average_pool(const Window& window, const Array& input, bool counts_padding) {
  float all_taps = 1;
  for (const std::int64_t taps : window.kernel) all_taps *= static_cast<float>(taps);
  return WindowWalk(window, input, routines().averages, {.divisor = counts_padding ? all_taps : 0}).run();
}

Array convolve_depthwise(const Window& window, const Array& input, const Array& weights, const Array& bias,
                         const Ramp& ramp) {
  return WindowWalk(window, input, routines().weighted_sums,
                    {.weights = weights.data<float>(), .bias = bias.data<float>(), .ramp = ramp})
      .run();
}

}  // namespace tilecheck::fast
