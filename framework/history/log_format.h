// Reads results out of any log, with the user's own patterns.
#pragma once

#include "history/pattern.h"
#include "history/run.h"

namespace tilecheck::history {

struct LogMetric {
  std::string name;  // A group called "metric" overrides it, and one called "unit" overrides `unit`.
  std::optional<Pattern> pattern{};
  std::string unit{};
  std::optional<Better> better{};
  std::optional<bool> exact{};
};

struct LogFormat {
  std::optional<Pattern> test;    // Opens a test, to which later lines belong.
  std::string name = "{test}";    // Of a test, from that pattern's groups. "{batch=1}" has a default.
  std::vector<Pattern> failures;  // Mark the open test as failed.
  std::vector<LogMetric> metrics;
  std::vector<std::pair<std::string, Pattern>> versions;
};

LogFormat parse_log_format(std::string_view text, const std::string& origin);
// A file, or the preset "cvitek".
LogFormat load_log_format(const std::string& path_or_preset);

struct LogSample {
  const LogMetric* metric = nullptr;
  std::string name, unit;
  std::string text;  // The number as it was printed.
  double value = 0;
};

struct LogTest {
  std::string name;
  std::vector<LogSample> samples{};  // Of every time that it ran.
  std::string failure{};             // The line that said so.
};

// Valid while its format lives.
struct Log {
  std::vector<LogTest> tests;  // In the order in which they first ran.
  Labels versions;
};

// Colour codes and a leading time stamp are set aside. Without a test pattern, results go to `default_test`.
Log read_log(const std::string& path, const LogFormat& format, const std::string& default_test = "");

// A log in the layout of a preset, which is known by its content. Nothing for any other text.
std::optional<Log> read_known_log(const std::string& path);

// A test that failed, or gave no result, has a failure and no values.
Run run_of_log(const Log& log, const std::string& path);

}  // namespace tilecheck::history
