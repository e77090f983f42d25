// Traces never write down what contains or launched what. These work it out for sorted events.
#pragma once

#include <vector>

#include "import/trace/notes.h"
#include "report/timeline/timeline.h"

namespace tilecheck::trace {

struct EventIds {
  std::int64_t correlation;
  std::int64_t external_id;
};

// Finds host events by time, once they are nested.
class EventFinder {
 public:
  explicit EventFinder(const Recording& recording);
  // The innermost event on the track that covers the interval, launches aside. kNoIndex if there is none.
  Index innermost(Index track, Nanoseconds start, Nanoseconds end) const;

 private:
  const Recording& recording_;
  std::vector<Index> track_starts_;
};

void nest_host_events(Recording& recording, Notes& notes);
void link_device_work(Recording& recording, const std::vector<EventIds>& ids, Notes& notes);
// Gives each operator the Python frames that were open around it.
void add_python_stacks(Recording& recording);

}  // namespace tilecheck::trace
