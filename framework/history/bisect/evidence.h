// Decides how often a commit has to be measured, and which of two levels it is at.
#pragma once

#include <functional>
#include <optional>
#include <vector>

namespace tilecheck::history {

// Measures one commit so many times. It gives nothing if the commit cannot be measured.
using Sampler = std::function<std::vector<double>(std::size_t count)>;

// What is known of a step before anything is measured.
struct Expectation {
  int direction = 0;  // 1 for a rise, -1 for a fall, and 0 for either.
  bool is_exact = false;
  double least_noise = 0;  // As a share of the value. Runs in a row vary less than runs that are hours apart.
};

struct TwoLevels {
  double good = 0, bad = 0;  // Medians.
  double noise = 0;          // Of one measurement.
  std::size_t count = 0;     // Of measurements at each.
  bool are_apart = false;
};

// Measures both in growing rounds, until they are apart or more would not help. Nothing if one cannot be measured.
std::optional<TwoLevels> measure_levels(const Sampler& good, const Sampler& bad, const Expectation& expected);

struct Placing {
  bool is_bad = false;
  double value = 0;  // The median.
  std::size_t count = 0;
};

// Measures until the odds on one level are a thousand to one. Nothing if it cannot be measured.
std::optional<Placing> place_between(const Sampler& commit, const TwoLevels& levels);

}  // namespace tilecheck::history
