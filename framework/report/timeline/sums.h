// The metrics of a timeline that add something up over events, with a part for each name.
#pragma once

#include "report/timeline/selection.h"

namespace tilecheck {

// What an event adds. The second argument is the nearest selected event of its kind around it, or null.
using EventAmount = double (*)(const MetricRequest&, const Recording&, const Event&, const Event*);

struct EventSum {
  bool (*is_of_kind)(EventKind);
  EventAmount amount;
  // Takes each event's amount off the part of the event around it, so that nested time counts once and is blamed on
  // the innermost event.
  bool is_exclusive = false;
};

// Throws InputError if nothing is selected, unless the metric is a count.
void measure_sum(const MetricRequest& request, const EventSum& sum, Measurement& result);

// The names of parts: of a kernel or copy with the operator that launched it, if any did; and of an operator's waits.
std::string launched_name(const std::string& work, const std::string& op);
std::string waiting_name(const std::string& op);

[[noreturn]] void fail_nothing_selected(const MetricRequest& request, bool (*is_of_kind)(EventKind));

}  // namespace tilecheck
