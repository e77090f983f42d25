#include "history/moment.h"

#include <fmt/chrono.h>
#include <tilecheck/error.h>

#include <chrono>
#include <cmath>
#include <ctime>

#include "core/text.h"
#include "history/pattern.h"

namespace tilecheck::history {
namespace {

constexpr std::int64_t kMicro = 1'000'000;
constexpr std::int64_t kDaySeconds = 86'400;
constexpr std::int64_t kLatestSecond = 32'503'680'000;  // The year 3000.

const Pattern& date_pattern() {
  static const Pattern pattern(
      R"((?<!\d)(?<all>(?|(?<y>(?:19|2\d)\d\d)[-/._](?<m>\d\d?)[-/._](?<d>\d\d?)|(?<y>(?:19|2\d)\d\d)(?<m>\d\d)(?<d>\d\d)))"
      R"((?:[-T _]?(?|(?<H>\d\d?)[-:._](?<M>\d\d)(?:[-:._](?<S>\d\d)(?<f>\.\d+)?)?|(?<H>\d\d)(?<M>\d\d)(?<S>\d\d)?))"
      R"((?: ?(?:Z|UTC|(?<sign>[-+])(?<zh>[01]\d):?(?<zm>[0-5]\d)))?)?)(?!\d))",
      "the date pattern");
  return pattern;
}

std::optional<Moment> moment_of(const Captures& found) {
  const auto number = [&](const char* group) { return parse_integer(found[group]).value_or(0); };
  const std::chrono::year_month_day date(std::chrono::year(static_cast<int>(number("y"))),
                                         std::chrono::month(static_cast<unsigned>(number("m"))),
                                         std::chrono::day(static_cast<unsigned>(number("d"))));
  if (!date.ok() || number("H") > 23 || number("M") > 59 || number("S") > 60) return std::nullopt;
  const std::int64_t offset = (found["sign"] == "-" ? -1 : 1) * ((number("zh") * 60) + number("zm"));
  const std::int64_t seconds = (std::chrono::sys_days(date).time_since_epoch().count() * kDaySeconds) +
                               (((number("H") * 60) + number("M") - offset) * 60) + number("S");
  return Moment{(seconds * kMicro) + std::llround(parse_number(found["f"]).value_or(0) * kMicro)};
}

std::tm calendar_of(Moment moment) { return fmt::gmtime(static_cast<std::time_t>(moment.microseconds / kMicro)); }

}  // namespace

Moment now() {
  const auto elapsed = std::chrono::system_clock::now().time_since_epoch();
  return {std::chrono::duration_cast<std::chrono::microseconds>(elapsed).count()};
}

std::string local_date_today() { return fmt::format("{:%Y-%m-%d}", fmt::localtime(std::time(nullptr))); }

std::optional<Moment> parse_moment(std::string_view text) {
  text = trim(text);
  if (text.starts_with('@') || text.size() == 10) {  // Ten digits are no date, so they need no '@'.
    const auto seconds = parse_integer(text.substr(text.starts_with('@') ? 1 : 0));
    if (seconds && *seconds >= 0 && *seconds < kLatestSecond) return Moment{*seconds * kMicro};
  }
  const auto found = date_pattern().search(text);
  return found && (*found)["all"] == text ? moment_of(*found) : std::nullopt;
}

Moment require_moment(std::string_view text, const std::string& where) {
  if (const auto moment = parse_moment(text)) return *moment;
  throw InputError({.where = where,
                    .what = quote(text) + " is not a date that can be read without guessing",
                    .fix = "put the year first, as in 2024-03-01 or 2024-03-01T18:04:00Z"});
}

std::optional<Moment> moment_in_name(std::string_view name) {
  const auto found = date_pattern().search(name);
  if (!found) return std::nullopt;
  if (const auto moment = moment_of(*found)) return moment;
  // What follows the date is no time of day; a build number, say.
  return parse_moment(str_cat((*found)["y"], "-", (*found)["m"], "-", (*found)["d"]));
}

std::string to_string(Moment moment) {
  if (moment.microseconds % (kDaySeconds * kMicro) == 0) return fmt::format("{:%Y-%m-%d}", calendar_of(moment));
  return fmt::format("{:%Y-%m-%d %H:%M}", calendar_of(moment));
}

std::string to_iso(Moment moment) {
  const std::int64_t fraction = moment.microseconds % kMicro;
  return fmt::format("{:%Y-%m-%dT%H:%M:%S}{}Z", calendar_of(moment),
                     fraction <= 0 ? "" : fmt::format(".{:06}", fraction));
}

}  // namespace tilecheck::history
