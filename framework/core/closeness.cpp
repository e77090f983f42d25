#include "core/closeness.h"

#include <cmath>

#include "core/elements.h"
#include "core/format.h"
#include "core/text.h"

namespace tilecheck {
namespace {

double root_mean_square(const std::vector<double>& values) {
  double squares = 0;
  for (const double value : values) squares += std::isfinite(value) ? value * value : 0;
  return std::sqrt(squares / static_cast<double>(std::max<std::size_t>(values.size(), 1)));
}

Shape index_of(std::int64_t offset, const Shape& shape) {
  Shape index(shape.size());
  for (std::size_t dim = shape.size(); dim > 0; offset /= shape[dim]) {
    --dim;
    index[dim] = offset % shape[dim];
  }
  return index;
}

}  // namespace

std::optional<std::string> difference(const Tensor& actual, const Tensor& expected, const Closeness& closeness) {
  if (!actual.defined() || !expected.defined()) return "a tensor is undefined";
  if (actual.shape() != expected.shape()) return str_cat("it is ", actual.type(), " instead of ", expected.type());
  const std::vector<double> got = actual.values(), wanted = expected.values();
  const double floor = closeness.floor_at_rms ? root_mean_square(wanted) : 0;
  const auto allowed = [&](std::size_t i) {
    return is_floating(expected.dtype()) && std::isfinite(wanted[i])
               ? closeness.absolute + closeness.relative * std::max(std::abs(wanted[i]), floor)
               : 0;
  };
  std::int64_t count = 0;
  std::size_t worst = 0;
  double worst_excess = 0;
  for (std::size_t i = 0; i < got.size(); ++i) {
    if (got[i] == wanted[i] || (std::isnan(got[i]) && std::isnan(wanted[i]))) continue;
    const double error = std::abs(got[i] - wanted[i]), excess = std::isnan(error) ? INFINITY : error - allowed(i);
    count += excess > 0 ? 1 : 0;
    if (excess <= worst_excess) continue;
    worst_excess = excess;
    worst = i;
  }
  if (count == 0) return std::nullopt;
  return fmt::format("{} of {} {}; the worst is {}: {:.7g} instead of {:.7g}, where {:.3g} is allowed",
                     format_count(count), plural(std::ssize(got), "element"), count == 1 ? "differs" : "differ",
                     shape_text(index_of(static_cast<std::int64_t>(worst), actual.shape())), got[worst], wanted[worst],
                     allowed(worst));
}

}  // namespace tilecheck
