// The figures of `nightly` and `history plot`.
#pragma once

#include <tilecheck/history.h>
#include <tilecheck/nightly.h>

#include "figure.h"

namespace tilecheck::plots {

// Four panels, by each network's oldest time: under 5 ms, from 5, from 20, and from 100.
Figure nightly_figure(const NightlyHistory& nightly);

// A panel for each series, with its levels and its changes.
Figure series_figure(const std::vector<HistorySeries>& chosen);

}  // namespace tilecheck::plots
