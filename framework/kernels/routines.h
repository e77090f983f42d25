// The innermost loops. Those in simd/ are compiled once for each width of vector, and the widest that the processor has
// is used. They take plain pointers: an inline function of the standard library, compiled for one processor, could be
// linked in place of the copy that every processor can run.
#pragma once

#include <cstdint>
#include <limits>
#include <vector>

namespace tilecheck {

// Four bytes of a product's operand: a float32, or two int16 whose products are summed in an int32.
using Word = std::uint32_t;

// An activation that costs next to nothing while a result is still in registers. It passes a NaN on.
struct Ramp {
  float least = -std::numeric_limits<float>::infinity(), greatest = std::numeric_limits<float>::infinity();
  float slope = 1;  // Below zero.
};

// A panel is a few columns of a product's right operand, line after line. A line is one vector or two.
inline constexpr std::int64_t kMostPanelWidth = 32;

// Some rows of the left operand times some lines of one panel. Offsets and strides count words.
struct PanelProduct {
  // A row is `taps` runs of `depth` words. A convolution has a run for each place in its window.
  const Word* left;
  const std::int64_t* row_offsets;  // If null, rows are `row_stride` apart.
  const std::int64_t* tap_offsets;
  std::int64_t rows, row_stride, taps, depth;
  bool is_only_row;  // Of the whole product, so that no other row has to be summed in the same order.

  const Word* lines;
  const Word* next_lines;  // To fetch into the cache meanwhile.
  std::int64_t next_words;

  Word* result;
  std::int64_t result_stride, columns;
  const Word* addend;  // Null, a bias with a stride of 0, or the result of the lines before.
  std::int64_t addend_stride;
  Ramp ramp;  // Integers have none.
};

// Lines of a panel whose weights are codes of a few bits. Each pointer is to the start of a panel of that width.
struct CodedLines {
  const Word* codes;                 // A word holds the codes of several lines, the first in its lowest bits.
  const Word *scales, *zero_points;  // Floats, with a line for each block.
  std::int64_t bits, block, width;
  std::int64_t first, count;  // `first` starts a word. The last word is widened whole.
};

// Neighbouring pixels of a channels-last image, whose windows all have the same taps inside the input.
struct PixelRun {
  const float* input;
  float* result;
  std::int64_t pixels, channels, input_stride;
  const std::int64_t *input_offsets, *weight_offsets;  // For each tap.
  std::int64_t taps;
  const float *weights, *bias;  // Of a depthwise convolution. The bias may be null.
  Ramp ramp;
  float divisor;  // Of an average.
};

// In Winograd's method, a patch of 4 x 4 pixels becomes 16 terms, and 16 sums become 2 x 2 pixels of the result.
inline constexpr int kPatchSide = 4, kPatchTerms = 16, kPatchResultSide = 2;

// A byte stands for (byte - zero_point) * scale.
struct ByteCoding {
  float scale, zero_point;
  bool is_signed;
};

// Over a run of floats, good to about 2e-7. Output and input may be the same.
using FloatFunction = void (*)(const float* in, float* out, std::int64_t count);

struct Routines {
  std::int64_t lanes;  // Words in a vector.

  void (*multiply_floats)(const PanelProduct& product);
  void (*multiply_pairs)(const PanelProduct& product);
  void (*widen_codes)(const CodedLines& coded, Word* lines);

  void (*weighted_sums)(const PixelRun& run);
  void (*maxima)(const PixelRun& run);
  void (*averages)(const PixelRun& run);

  // There must be at least a vector of channels. The second is false if a result is not finite before its ramp.
  void (*patch_to_terms)(const float* const* pixels, float* terms, std::int64_t term_stride, std::int64_t channels);
  bool (*sums_to_pixels)(const float* sums, std::int64_t sum_stride, float* const* pixels, std::int64_t channels,
                         const float* bias, const Ramp& ramp);

  // The output of the first two may be one of their inputs.
  void (*add_runs)(const float* a, const float* b, float* out, std::int64_t count, Ramp ramp);
  void (*multiply_runs)(const float* a, const float* b, float* out, std::int64_t count);
  void (*quantise_run)(const float* in, std::uint8_t* out, std::int64_t count, ByteCoding coding);
  void (*dequantise_run)(const std::uint8_t* in, float* out, std::int64_t count, ByteCoding coding);

  FloatFunction exp, sigmoid, tanh, erf, gelu, gelu_tanh;
  FloatFunction softmax;  // Over the whole run.
};

// Those that this processor can run, the widest last.
const std::vector<const Routines*>& runnable_routines();
const Routines& routines();

// For tests, which try each width. It holds for every thread, and no executable may outlive it.
class RoutinesInUse {
 public:
  explicit RoutinesInUse(const Routines& chosen);
  RoutinesInUse(const RoutinesInUse&) = delete;
  RoutinesInUse& operator=(const RoutinesInUse&) = delete;
  ~RoutinesInUse();
};

}  // namespace tilecheck
