#pragma once

#include <string>

#include "profile/json/event_parser.h"
#include "profile/json/literal.h"
#include "profile/json/notes.h"

namespace tilecheck::profile {

// Streams a Chrome trace-event file, in its array or its object form, through `handle`.
// Returns the object's other entries; a value of kind kNone for the array form.
//
// Events go through simdjson a window at a time. Where it stops, they are repaired one by one
// until the window's end. What cannot be repaired is skipped and noted.
Literal read_trace_events(const std::string& path, const EventHandler& handle, Notes& notes);

// Whether the file starts like a trace, or like one of the files that are mistaken for traces.
bool starts_like_trace_json(const std::string& path);

}  // namespace tilecheck::profile
