// The inputs of the nightly comparison.
#pragma once

#include <optional>
#include <string>
#include <vector>

namespace tilecheck::history {

struct Timing {
  std::string text;  // As the input printed it: "1.60".
  double milliseconds = 0;
};

struct NetworkTime {
  std::string key;               // "resnet50_bs1"
  std::optional<Timing> timing;  // Absent for a network that started and gave none, or crashed.
  std::string failure{};         // The line of the log that shows a crash.
};

using NetworkTimes = std::vector<NetworkTime>;  // In the file's order, each key once.

const Timing* find_timing(const NetworkTimes& times, const std::string& key);

NetworkTimes read_best_times(const std::string& path);
NetworkTimes read_board_log(const std::string& path);  // The median of a network's repeats.

struct Day {
  std::string name;
  std::string log;  // ROOT/DAY/perf_result_CHIP/performance.log, which may be absent.
};

// The folders of `root` that have a date in their name, by that date. Links are passed over.
std::vector<Day> find_days(const std::string& root, const std::string& chip);

// One name to a line. With no path, the networks of CVITEK's releases.
std::vector<std::string> read_release_list(const std::string& path);

}  // namespace tilecheck::history
