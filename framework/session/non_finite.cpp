#include "session/non_finite.h"

#include <cmath>

#include "core/format.h"
#include "core/text.h"

namespace tilecheck {

NonFinite count_non_finite(const Tensor& tensor) {
  NonFinite found{.elements = tensor.elements()};
  if (!tensor.defined() || !is_floating(tensor.dtype())) return found;
  const auto count = [&](const auto& values) {
    for (const auto value : values) {
      found.nans += std::isnan(value) ? 1 : 0;
      found.infinities += std::isinf(value) ? 1 : 0;
    }
  };
  if (tensor.dtype() == DataType::kFloat64) {
    count(tensor.data<const double>());
  } else {
    const Tensor floats = tensor.cast(DataType::kFloat32);
    count(floats.data<const float>());
  }
  return found;
}

std::string to_string(const NonFinite& found) {
  return str_cat(format_count(found.nans), " NaN and ", format_count(found.infinities), " infinite among ",
                 plural(found.elements, "element"));
}

}  // namespace tilecheck
