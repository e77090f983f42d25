// The figures of `nightly` and `history plot`.
#pragma once

#include "figure.h"
#include "history/nightly/comparison.h"
#include "history/series.h"

namespace tilecheck::plots {

// Four panels, by each network's oldest time: under 5 ms, from 5, from 20, and from 100.
Figure nightly_figure(const history::NightlyHistory& nightly);

// A panel for each series, with its levels and its changes.
Figure series_figure(const history::History& all, const std::vector<const history::Series*>& chosen);

}  // namespace tilecheck::plots
