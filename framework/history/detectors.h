// The changes that a fit of levels misses, with one detector for each. `assess` decides which of them counts.
#pragma once

#include <cstddef>
#include <optional>
#include <span>

#include "history/assess.h"
#include "history/levels.h"

namespace tilecheck::history {

// Positive if `to` is the worse.
double loss(Better better, double from, double to);

// Whether `to` is worse than `from` by more than the policy allows.
bool regresses(const Policy& policy, double from, double to);

// How many of the values lie most of the way to where a change went, or beyond.
std::size_t count_reaching(std::span<const double> values, const Change& change);

// Whether the newest `count` points have all jumped away from the level before them.
std::optional<Change> find_jump(std::span<const double> values, std::size_t count, Better better);

// Whether the two ends of the series lie further apart than the policy and their noise allow.
std::optional<Change> find_creep(std::span<const double> values, const Policy& policy);

// The fit takes too short a level for spikes. So it misses a series that left its level in its first runs, and one
// that left it without settling on another.
std::optional<Change> find_departure(std::span<const double> values, const LevelFit& fit, const Policy& policy);

// A fit of the whole takes a regression that shows in only some of the runs for noise.
std::optional<Change> find_intermittent(std::span<const double> values, const Policy& policy);

}  // namespace tilecheck::history
