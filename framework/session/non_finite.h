#pragma once

#include <tilecheck/tensor.h>

namespace tilecheck {

struct NonFinite {
  std::int64_t nans = 0, infinities = 0, elements = 0;

  bool any() const { return nans + infinities > 0; }
  bool all() const { return any() && nans + infinities == elements; }
  bool all_nan() const { return nans > 0 && nans == elements; }
};

NonFinite count_non_finite(const Tensor& tensor);
std::string to_string(const NonFinite& found);  // "3 NaN and 0 infinite among 64 elements"

}  // namespace tilecheck
