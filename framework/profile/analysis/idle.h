// When each device had nothing to run, and what the host was doing meanwhile.
#pragma once

#include "report/timeline/timeline.h"

namespace tilecheck::profile {

struct TimeSpan {
  Nanoseconds start = 0;
  Nanoseconds end = 0;

  Nanoseconds length() const { return end - start; }
};

struct HostActivity {
  std::string name;
  Nanoseconds time = 0;  // Within the gap, and without the calls that it made.
};

struct IdleGap {
  TimeSpan span;
  Index next = kNoIndex;             // The work that ends it.
  bool was_queued = false;           // That work was launched before the gap, so the host did not hold it up.
  std::vector<HostActivity> host{};  // On the threads that launch work. The longest few, the longest first.
};

struct DeviceUse {
  std::string name;
  std::vector<TimeSpan> busy{};  // While any stream ran a kernel, a copy or a fill. In order, and apart.
  std::vector<IdleGap> longest_gaps{};
};

// Gaps lie between pieces of work: the time before the first and after the last is none. A timeline that was
// laid out from a compilation has no devices, as it says nothing of when one waits.
std::vector<DeviceUse> device_use(const Recording& recording, std::size_t most_gaps);

}  // namespace tilecheck::profile
