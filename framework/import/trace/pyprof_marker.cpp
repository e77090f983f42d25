#include "import/trace/pyprof_marker.h"

#include <algorithm>

#include "core/text.h"

namespace tilecheck::trace {

Signature signature_of(const Literal& marker) {
  Signature signature;
  for (const Literal& argument : marker["args"].items) {
    if (const auto shape = argument["shape"].wholes()) {
      signature.push_back({.name = argument["name"].text, .type = argument["dtype"].text, .shapes = {*shape}});
    } else {
      signature.push_back(
          {.name = argument["name"].text, .type = argument["type"].text, .value = argument["value"].to_string()});
    }
  }
  return signature;
}

std::string stack_of(const Literal& frames) {
  std::vector<std::string_view> names;
  for (const Literal& frame : frames.items) names.push_back(frame.text);
  std::ranges::reverse(names);
  return join(names, ";");
}

void make_backward(Event& call, const Event& forward, const Recording& recording, Interner& intern) {
  // NOLINTNEXTLINE(performance-unnecessary-copy-initialization): interning may move the original.
  const std::string name = recording.name_of(forward);
  call.name = intern(name.find("Backward") == std::string::npos ? name + "Backward" : name);
  call.label = forward.label;
  call.detail = forward.detail;
}

}  // namespace tilecheck::trace
