#include <tilecheck/fit.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/format.h"
#include "core/text.h"
#include "device/option_checks.h"
#include "report/shortfall.h"

namespace tilecheck {
namespace {

constexpr std::int64_t kLargestGrown = std::int64_t{1} << 30;

class FitSearch {
 public:
  FitSearch(const Model& model, Device& device, Options options, const FitRequest& request)
      : model_(model), device_(device), options_(std::move(options)), request_(request) {
    if (std::ranges::count(request.formulas, request.grow, &std::pair<std::string, std::string>::first) > 0)
      throw InputError(
          {.what = quote(request.grow) + " is worked out from other dimensions", .fix = "grow one of those"});
    if (!request.grow.empty()) options_.dims.try_emplace(request.grow, 1);
  }

  Fit run() {
    const Fit start = request_.keeps_ipus ? attempt(options_) : fewest_ipus();
    return start.fits && !request_.grow.empty() ? grow(start) : start;
  }

 private:
  Fit attempt(Options options) const {
    for (const auto& [name, formula] : request_.formulas) options.set("dim." + name, formula);
    check_options(options);
    const Report report = device_.compile(model_, options)->report();
    if (!knows_capacity(report))
      throw InputError({.what = str_cat("the device ", device_.info().name, " states no capacity to fit in"),
                        .fix = "use ipu-model"});
    if (!report.data().unbounded.empty())
      throw InputError({.what = "nothing can be said to fit: " + report.data().unbounded});
    const std::vector<Shortfall> shortfalls = find_shortfalls(report.data());
    const std::string why = shortfalls.empty() ? "it does not fit" : to_string(shortfalls.front());
    return {report.fits(), options.num_ipus, options.dims, report.fits() ? "" : why, report};
  }

  Fit on_ipus(int ipus) const {
    Options options = options_;
    options.num_ipus = ipus;
    Fit result = attempt(options);
    if (!result.fits) result.limit = str_cat("on ", plural(ipus, "IPU"), ", ", result.limit);
    return result;
  }

  // The weights alone need so many.
  static int least_ipus_for(const Report& report) {
    const std::optional<TargetRecord>& target = report.compilation().target;
    const MetricValues metrics = report.metrics();
    if (!target || !metrics.contains("memory.weights")) return 1;
    const double capacity = static_cast<double>(target->bytes_per_tile.count()) * target->tiles_per_ipu;
    return static_cast<int>(std::min<double>(std::ceil(metrics.at("memory.weights") / capacity), INT16_MAX));
  }

  Fit fewest_ipus() const {
    int least = 1;
    for (const auto& placement : options_.ipu_of_ops) least = std::max(least, placement.second + 1);
    const int most = options_.ipu_of_ops.empty() ? device_.info().ipus : least;
    Fit too_few = on_ipus(least), enough = too_few;
    while (!enough.fits && enough.ipus < most) {
      too_few = enough;
      enough = on_ipus(std::min(most, std::max(2 * too_few.ipus, least_ipus_for(too_few.report))));
    }
    while (enough.fits && enough.ipus - too_few.ipus > 1) {
      Fit middle = on_ipus(std::midpoint(too_few.ipus, enough.ipus));
      (middle.fits ? enough : too_few) = std::move(middle);
    }
    if (enough.fits) enough.limit = too_few.limit;
    return enough;
  }

  Fit grow(Fit largest) const {
    const std::string& dim = request_.grow;
    std::optional<std::int64_t> too_large;
    std::string limit;
    for (std::int64_t size = largest.dims.at(dim); !too_large || *too_large > size + 1; size = largest.dims.at(dim)) {
      if (size >= kLargestGrown)
        throw InputError(
            {.what = str_cat("it still fits with ", dim, "=", size), .fix = "grow a dimension that takes memory"});
      Options options = options_;
      options.num_ipus = largest.ipus;
      const std::int64_t tried = options.dims[dim] =
          too_large ? std::midpoint(size, *too_large) : std::max<std::int64_t>(1, 2 * size);
      std::string why;
      try {
        Fit next = attempt(options);
        why = next.limit;
        if (next.fits) largest = std::move(next);
      } catch (const InputError& error) {
        why = "the model does not allow it: " + error.problem().what;  // It may have a table of positions.
      }
      if (why.empty()) continue;
      too_large = tried;
      limit = str_cat("with ", dim, "=", tried, ", ", why);
    }
    largest.limit = limit;
    return largest;
  }

  const Model& model_;
  Device& device_;
  Options options_;
  const FitRequest& request_;
};

}  // namespace

Fit fit(const Model& model, Device& device, const Options& options, const FitRequest& request) {
  return FitSearch(model, device, options, request).run();
}

}  // namespace tilecheck
