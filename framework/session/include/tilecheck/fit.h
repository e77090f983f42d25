// How much of a model fits, and on how many IPUs. Each answer is found by compiling.
#pragma once

#include <tilecheck/device.h>

#pragma GCC visibility push(default)
namespace tilecheck {

struct FitRequest {
  /// A dimension to make as large as will fit, from its value in the options or else from 1.
  std::string grow{};
  /// Dimensions that follow others, in order, such as {"total", "sequence+past"}.
  std::vector<std::pair<std::string, std::string>> formulas{};
  /// Keep to the options' number of IPUs. Otherwise it is the fewest that hold the model before it grows.
  bool keeps_ipus = false;
};

struct Fit {
  bool fits = false;
  int ipus = 1;  ///< If it does not fit, the most that were tried.
  std::map<std::string, std::int64_t> dims{};
  std::string limit{};  ///< Why one IPU fewer, or one more of the dimension, will not do; or why it does not fit.
  Report report;        ///< Of the model with those IPUs and dimensions.
};

/// The answer fits and its neighbour does not. Memory does not always grow with size, so one further off might.
/// Throws InputError if the device states no capacity.
Fit fit(const Model& model, Device& device, const Options& options = {}, const FitRequest& request = {});

}  // namespace tilecheck
#pragma GCC visibility pop
