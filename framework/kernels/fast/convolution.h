// Convolutions of float32, or of int16 with sums in int32. Results are channels-last.
#pragma once

#include "graph/ops/window.h"
#include "kernels/fast/panels.h"

namespace tilecheck::fast {

struct Weights {
  std::function<Array()> load;
  std::function<void()> release;  // Called once they have been copied.
  bool are_fixed = false;         // Then they are loaded and laid out once.
};

// One node's. It keeps what it can from one call to the next, so the shapes must stay the same.
class Convolution {
 public:
  Convolution(Window window, Shape output, std::int64_t groups)
      : window_(std::move(window)), output_(std::move(output)), groups_(groups) {}

  const Window& window() const { return window_; }
  // The padding is written out, so it must not dwarf the data.
  bool takes(const Array& input) const;

  // `bias` is undefined, or of the result's type.
  Array run(const Array& input, const Weights& weights, const Array& bias, const Activation& activation = {});
  // Of float32 alone.
  Array run_transposed(const Array& input, const Weights& weights, const Array& bias);

 private:
  Shape padded_field() const;
  Array padded(const Array& image) const;
  void find_offsets(const Array& image);
  Array run_depthwise(const Array& input, const Weights& weights, const Array& bias, const Ramp& ramp);
  Array run_dense(const Array& input, const Weights& weights, const Array& bias, const Ramp& ramp);
  void run_directly(const Array& result, const Array& input, const Weights& weights, const Array& bias,
                    const Ramp& ramp);

  Window window_;
  Shape output_;
  std::int64_t groups_;
  std::vector<std::int64_t> pixel_offsets_, tap_offsets_;  // In the padded image.
  // The weights, as each way of working wants them.
  std::unique_ptr<Panels> panels_, winograd_panels_;
  std::optional<Array> by_tap_;
};

}  // namespace tilecheck::fast
