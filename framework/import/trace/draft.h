// A trace as it was read: in file order, before its dialect is known and its events are nested.
#pragma once

#include <deque>
#include <map>
#include <memory>

#include "core/huge_pages.h"
#include "import/trace/notes.h"
#include "profile/interner.h"
#include "report/timeline/timeline.h"

namespace tilecheck::trace {

using profile::append;
using profile::Interner;
using profile::TextCache;

inline constexpr std::int64_t kNoId = std::numeric_limits<std::int64_t>::min();

// Which of the arguments that XLA's profiler gives a meaning an event has.
struct XlaMarks {
  bool hlo_op : 1 = false;
  bool step : 1 = false;
  bool kernel : 1 = false;
  bool copy : 1 = false;
  bool fill : 1 = false;
};

struct DraftEvent {
  Event event;                       // Its track is a position in Draft::threads.
  std::int64_t correlation = kNoId;  // Shared by a launch and what it launched.
  std::int64_t external_id = kNoId;  // Kineto's number for an operator.
  Index category = 0;                // In Draft::categories.
  bool is_async = false;
  bool was_paired = false;  // Written as a beginning and an end.
  bool is_dropped = false;
  bool has_lost_time = false;  // It has been counted as a loss already.
  XlaMarks xla{};
};

struct DraftThread {
  std::string pid;
  std::string tid;
  std::string name;
  std::optional<std::int64_t> device;
};

struct DraftMemoryEvent {
  MemoryEvent event;
  Index thread = 0;
  bool has_total = false;
};

struct Draft {
  Recording recording;  // Its tables, without events or tracks.
  // It is const so that one draft cannot be assigned to another, which would free the events' memory under them.
  const std::shared_ptr<std::pmr::memory_resource> arena =
      std::make_shared<std::pmr::monotonic_buffer_resource>(huge_page_memory());
  std::pmr::deque<DraftEvent> events{arena.get()};
  std::pmr::deque<DraftMemoryEvent> memory{arena.get()};
  std::vector<DraftThread> threads;
  std::vector<std::string> categories;
  std::map<std::string, std::string> process_names;
  // Paddle's slices carry finer times that count from the first one. This is their zero, on the clock of `ts`.
  std::optional<Nanoseconds> paddle_origin;
  std::string device_kind = "GPU";
  Notes notes;
};

}  // namespace tilecheck::trace
