// Whether two tensors agree, and where they differ most.
#pragma once

#include <tilecheck/tensor.h>

#include <optional>

namespace tilecheck {

struct Closeness {
  double relative = 0;
  double absolute = 0;
  // The relative part applies to the expected tensor's root mean square, where that is larger than the element. Sums
  // that nearly cancel are then not held to more digits than their terms had.
  bool floor_at_rms = false;
};

// Nothing if the shapes are the same and every element agrees. NaN agrees only with NaN, and an infinity with itself.
// Otherwise: "3 of 64 elements differ; the worst is [0,7]: 1.5 instead of 1.25, where 0.001 is allowed".
std::optional<std::string> difference(const Tensor& actual, const Tensor& expected, const Closeness& closeness);

// How far apart element `i` is in two tensors of one 64-bit integer type, which as doubles may seem equal. Otherwise 0.
double distance_of_wide_integers(const Tensor& a, const Tensor& b, std::size_t i);

}  // namespace tilecheck
