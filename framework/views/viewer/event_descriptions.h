// What the timeline says of events. Those that differ only in when they ran share a description.
#pragma once

#include <map>

#include "report/timeline/timeline.h"

namespace tilecheck::views {

struct EventDescription {
  EventKind kind = EventKind::kOperator;
  std::string name;
  std::string group;  // The name of its part of a metric: a kernel's with its operator, or an operator's node.
  std::vector<std::pair<std::string, std::string>> facts{};  // Each with its label.
};

// What a search asks for. The viewer applies the same test to the events that it holds.
struct EventSearch {
  std::vector<std::string> words;  // In lower case. Each must be in the name or a fact.
  std::string only;                // If given, the name or the group.

  bool empty() const { return words.empty() && only.empty(); }
  bool matches(const EventDescription& description) const;
};

class EventDescriptions {
 public:
  explicit EventDescriptions(const Recording& recording);

  // The event's position in all(), which grows as events are asked about.
  Index of(Index event);
  const std::vector<EventDescription>& all() const { return all_; }

 private:
  const Recording& recording_;
  std::vector<Index> owners_;
  std::map<std::array<Index, 8>, Index> known_;
  std::vector<EventDescription> all_;
};

// Whether each event matches.
std::vector<bool> find_events(const Recording& recording, const EventSearch& search);

}  // namespace tilecheck::views
