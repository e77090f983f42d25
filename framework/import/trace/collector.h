#pragma once

#include "import/trace/draft.h"
#include "import/trace/event_details.h"

namespace tilecheck::trace {

// Turns events of any phase and dialect into a draft's slices, memory events and names.
class Collector {
 public:
  explicit Collector(Draft& draft) : draft_(draft), details_(draft), categories_(draft.categories) {}

  void add(const EventText& source);
  // Drops the slices that never ended.
  void finish();

 private:
  Index thread(std::string_view pid, std::string_view tid);
  DraftEvent* begin_slice(const EventText& source, Index thread);
  void add_whole_slice(const EventText& source);
  void end_slice(const EventText& source, std::vector<DraftEvent*>& open, Flaw if_none_is_open);
  void read_xla_marks(const EventText& source, DraftEvent& slice);
  void set_end(DraftEvent& slice, Nanoseconds end);
  void add_memory_event(const EventText& source);
  void add_metadata(const EventText& source);
  void skip(Flaw flaw, const EventText& source);

  Draft& draft_;
  EventDetails details_;
  Interner categories_;
  TextCache threads_;
  std::string thread_key_;
  Index last_thread_ = kNoIndex, last_category_ = kNoIndex;
  std::map<Index, std::vector<DraftEvent*>> open_by_thread_;
  std::map<std::string, std::vector<DraftEvent*>> open_by_async_id_;
  Nanoseconds earliest_paddle_start_ = kLatestTime;
};

}  // namespace tilecheck::trace
