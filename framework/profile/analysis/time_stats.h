#pragma once

#include <algorithm>

#include "report/timeline/timeline.h"

namespace tilecheck::profile {

struct TimeStats {
  std::int64_t calls = 0;
  Nanoseconds total = 0;
  Nanoseconds shortest = 0;
  Nanoseconds longest = 0;

  void add(Nanoseconds time) {
    shortest = calls++ == 0 ? time : std::min(shortest, time);
    longest = std::max(longest, time);
    total += time;
  }
  double mean() const { return calls == 0 ? 0 : static_cast<double>(total) / static_cast<double>(calls); }
};

// The work of several calls.
struct WorkSum {
  double flops = 0;
  double bytes = 0;
  std::int64_t known_calls = 0;
  bool is_matrix = false;

  void add(const Recording& recording, const Event& event) {
    if (event.work == kNoIndex || !recording.works[event.work].is_known) return;
    const CallWork& work = recording.works[event.work];
    flops += static_cast<double>(work.flops);
    bytes += static_cast<double>(work.bytes);
    is_matrix |= work.is_matrix;
    ++known_calls;
  }
};

}  // namespace tilecheck::profile
