// Points in time, as the history stores, reads and prints them.
#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace tilecheck::history {

struct Moment {
  std::int64_t microseconds = 0;  // Since 1970, UTC.
  friend auto operator<=>(Moment, Moment) = default;
};

Moment now();
std::string local_date_today();  // "2023-03-10"

// A date with the year first, and optionally a time and an offset: "2023-03-01", "2023/3/1 18:04",
// "2023-03-01-18.04", "20230301", "2023-03-01T18:04:07+08:00". Also "@SECONDS". UTC unless it says otherwise.
std::optional<Moment> parse_moment(std::string_view text);
// The same, or an InputError.
Moment require_moment(std::string_view text, const std::string& where);
// The first such date inside a name, as in "nightly_2023-03-01.log".
std::optional<Moment> moment_in_name(std::string_view name);

std::string to_string(Moment moment);  // "2023-03-01 18:04", or the date alone at midnight.
std::string to_iso(Moment moment);     // "2023-03-01T18:04:00Z", with a fraction if there is one.

}  // namespace tilecheck::history
