#pragma once

#include <string>

#include "import/trace/draft.h"
#include "import/trace/event_parser.h"
#include "profile/interner.h"

namespace tilecheck::trace {

// Decodes the arguments of slices into a recording's tables: shapes, launch shapes, stacks and sizes.
class EventDetails {
 public:
  explicit EventDetails(Draft& draft) : draft_(draft), intern_(draft.recording.strings) {}

  // The string that still-escaped text stands for.
  Index text(std::string_view escaped);
  void read(const EventText& source, Event& event);

 private:
  // A cache key made of several arguments' text.
  std::string_view key_of(const EventText& source, std::initializer_list<Arg> args);
  Index signature(const EventText& source);
  Index launch_shape(const EventText& source);
  Index python_traceback(std::string_view escaped);
  Index transfer(std::int64_t bytes);

  Draft& draft_;
  Interner intern_;
  TextCache texts_, signatures_, launch_shapes_, tracebacks_;
  std::unordered_map<std::int64_t, Index> transfers_;
  std::string key_;
};

}  // namespace tilecheck::trace
