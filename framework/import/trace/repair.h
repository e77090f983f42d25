// The slow way through text that is almost JSON, as profilers write it.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

namespace tilecheck::trace {

struct RepairedValue {
  std::string json;        // Empty if its brackets do not match.
  std::size_t length = 0;  // Of the original text.
  bool had_bad_bytes = false;
  bool had_unescaped_text = false;
};

// The value that starts `text`, with quotes and control characters inside its strings escaped and
// bytes that are not UTF-8 replaced. Empty if the text ends first.
std::optional<RepairedValue> repair_value(std::string_view text);

// The position just after a `}` that is followed by `, {`, which is very likely between two events.
std::optional<std::size_t> first_event_boundary(std::string_view text);
std::optional<std::size_t> last_event_boundary(std::string_view text);

}  // namespace tilecheck::trace
