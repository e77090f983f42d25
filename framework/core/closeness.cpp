#include "core/closeness.h"

#include <tilecheck/error.h>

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

double distance_of_wide_integers(const Tensor& a, const Tensor& b, std::size_t i) {
  const auto distance = [](auto x, auto y) {
    return static_cast<double>(static_cast<std::uint64_t>(std::max(x, y)) - static_cast<std::uint64_t>(std::min(x, y)));
  };
  if (a.dtype() != b.dtype()) return 0;
  if (a.dtype() == DataType::kInt64) return distance(a.data<std::int64_t>()[i], b.data<std::int64_t>()[i]);
  return a.dtype() == DataType::kUInt64 ? distance(a.data<std::uint64_t>()[i], b.data<std::uint64_t>()[i]) : 0;
}

std::optional<std::string> difference(const Tensor& actual, const Tensor& expected, const Closeness& closeness) {
  if (!(closeness.relative >= 0) || !(closeness.absolute >= 0))
    throw InputError({.what = "a tolerance is negative or NaN", .fix = "give numbers from 0"});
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
    const bool seems_same = got[i] == wanted[i] || (std::isnan(got[i]) && std::isnan(wanted[i]));
    const double error = seems_same ? distance_of_wide_integers(actual, expected, i) : std::abs(got[i] - wanted[i]);
    const double excess = std::isnan(error) ? INFINITY : error - allowed(i);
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
