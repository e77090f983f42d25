#pragma once

#include <string>

#include "import/trace/event_parser.h"
#include "import/trace/literal.h"
#include "import/trace/notes.h"

namespace tilecheck::trace {

// Streams a Chrome trace-event file, in its array or its object form, through `handle`.
// Returns the object's other entries; a value of kind kNone for the array form.
//
// Events go through simdjson a window at a time. Where it stops, they are repaired one by one
// until the window's end. What cannot be repaired is skipped and noted.
Literal read_trace_events(const std::string& path, const EventHandler& handle, Notes& notes);

}  // namespace tilecheck::trace
