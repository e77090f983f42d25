// Judges one series of numbers, oldest first. The gate, `history changes` and its replay all come through here.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <vector>

#include <tilecheck/report_data.h>

namespace tilecheck::history {

struct Change {
  enum class Kind : std::uint8_t {
    kStep,          // A new level.
    kJump,          // Too large to wait for, though not yet a level.
    kCreep,         // No single step, but far from where the series began.
    kIntermittent,  // Far worse in many runs, though as before in the others.
  };
  Kind kind = Kind::kStep;
  std::size_t begin = 0;      // The first point after the change.
  std::size_t reference = 0;  // A point that shows the value before it.
  double before = 0;
  double after = 0;
};

inline constexpr double kDefaultCreep = 0.05;

struct Policy {
  Better better = Better::kLower;
  bool exact = false;
  std::function<double(double)> tolerance = [](double /*base*/) { return 0.0; };
  double creep = kDefaultCreep;  // As a share of the first level.
};

struct Assessment {
  double level = 0;                    // Where the series now stands.
  double noise = 0;                    // Of one point, in the same units.
  std::optional<Change> latest{};      // The most recent change, up or down.
  std::optional<Change> regression{};  // Set while the series is worse than the best level that it has held.
};

// `values` must not be empty.
Assessment assess(std::span<const double> values, const Policy& policy);

// Whether a series of unstated kind behaves like a deterministic count.
bool looks_exact(std::span<const double> values);

// Every step, with hindsight.
std::vector<Change> find_changes(std::span<const double> values, bool exact);

struct Alarm {
  std::size_t night = 0;
  Change change;
};

// The nights on which the gate, seeing only the past, would newly raise a change, up or down.
// `exact` is absent if that too has to be told from the past.
std::vector<Alarm> replay(std::span<const double> values, Better better, std::optional<bool> exact);

}  // namespace tilecheck::history
