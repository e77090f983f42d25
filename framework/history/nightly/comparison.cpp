#include "history/nightly/comparison.h"

#include <algorithm>
#include <cmath>

#include "core/files.h"
#include "core/text.h"
#include "core/text_file.h"

namespace tilecheck::history {
namespace {

constexpr std::size_t kMostDays = 30;
constexpr double kThresholdPercent = 1;
constexpr double kRounding = 1e-9;

enum class Flag : std::uint8_t { kNone, kFaster, kSlower };

double improvement(const Timing& best, const Timing& now) {
  return (best.milliseconds - now.milliseconds) * 100.0 / best.milliseconds;
}

std::string percent(const Timing& best, const Timing& now) {
  const std::string text = fmt::format("{:.2f}%", improvement(best, now));
  return text == "-0.00%" ? "0.00%" : text;
}

double last_digit(const Timing& timing) {
  const std::size_t point = timing.text.find('.');
  return point == std::string::npos ? 1 : std::pow(10, -static_cast<double>(timing.text.size() - point - 1));
}

// One step of the last printed digit is rounding, whatever share of a fast network's time it is. Boards print at
// least hundredths.
Flag flag_of(const Timing& best, const Timing& now) {
  const double resolution = std::min(last_digit(now), 0.01);
  const double change = improvement(best, now);
  if (std::abs(change) <= kThresholdPercent + kRounding ||
      std::abs(best.milliseconds - now.milliseconds) <= resolution + kRounding)
    return Flag::kNone;
  return change > 0 ? Flag::kFaster : Flag::kSlower;
}

std::string row(const std::string& key, const Timing* best, const Timing* now) {
  const std::string start =
      str_cat(csv_cell(key), ",", best != nullptr ? best->text : "--", ",", now != nullptr ? now->text : "--", ",");
  if (best == nullptr || now == nullptr) return start + "--\n";
  const Flag flag = flag_of(*best, *now);
  return str_cat(start, percent(*best, *now),
                 flag == Flag::kFaster   ? ",YYYYYY"
                 : flag == Flag::kSlower ? ",NNNNNN"
                                         : "",
                 "\n");
}

std::string release_key(const std::string& name) {
  const std::size_t batch = name.rfind("_bs");
  return batch != std::string::npos && parse_integer(name.substr(batch + 3)) ? name : name + "_bs1";
}

}  // namespace

NightlyComparison::NightlyComparison(NetworkTimes best, NetworkTimes tonight, std::string date)
    : best_(std::move(best)), tonight_(std::move(tonight)), date_(std::move(date)) {}

std::string NightlyComparison::header() const { return date_ + "\nNet,Best Cycle(ms),Current Cycle(ms),Improve(%)\n"; }

std::vector<std::string> NightlyComparison::keys() const {
  std::vector<std::string> all;
  for (const NetworkTime& network : best_) all.push_back(network.key);
  for (const NetworkTime& network : tonight_)
    if (find_timing(best_, network.key) == nullptr) all.push_back(network.key);
  return all;
}

std::string NightlyComparison::improvement_csv() const {
  std::string text = header();
  for (const std::string& key : keys()) {
    const Timing *best = find_timing(best_, key), *now = find_timing(tonight_, key);
    text += now != nullptr
                ? row(key, best, now)
                : str_cat(csv_cell(key), ",", best != nullptr ? best->text : "--", ",-100.0,-100.00%, NNNNNN\n");
  }
  return text;
}

std::string NightlyComparison::release_csv(const std::vector<std::string>& names) const {
  std::string text = header();
  for (const std::string& name : names) {
    const std::string key = release_key(name);
    text += row(key, find_timing(best_, key), find_timing(tonight_, key));
  }
  return text;
}

std::string NightlyComparison::console_lines() const {
  std::string all, flagged;
  for (const std::string& key : keys()) {
    const Timing *best = find_timing(best_, key), *now = find_timing(tonight_, key);
    if (now == nullptr) {
      all += str_cat("[Warning] lost today's performance data for network:  ", key, "\n");
    } else if (best == nullptr) {
      all += str_cat("[New]Net: ", key, " Current Cycle: ", now->text, "ms\n");
    } else {
      const std::string times =
          str_cat("Net: ", key, " Best Cycle: ", best->text, "ms, Current Cycle: ", now->text, "ms");
      all += str_cat(times, " Improve:", percent(*best, *now), "\n");
      if (const Flag flag = flag_of(*best, *now); flag != Flag::kNone)
        flagged +=
            str_cat(flag == Flag::kFaster ? "[Congs]" : "[Warning]", times, ", Improve: ", percent(*best, *now), "\n");
    }
  }
  return all + flagged;
}

std::string NightlyComparison::unknown_release_names(const std::vector<std::string>& names) const {
  std::vector<std::string> unlisted = keys(), unknown;
  for (const std::string& name : names)
    if (std::erase(unlisted, release_key(name)) == 0 && std::ranges::count(keys(), release_key(name)) == 0)
      unknown.push_back(name);
  for (std::string& name : unknown) {
    constexpr std::size_t kStem = 4;  // Networks' names are short and alike, so a hint needs the same start too.
    std::vector<std::string> alike = unlisted;
    std::erase_if(alike, [&](const std::string& key) {
      return !key.starts_with(name.substr(0, kStem)) || !key.ends_with("_bs1");
    });
    if (const std::string fix = suggest(release_key(name), alike); fix.starts_with("did you mean"))
      name += " (" + fix + ")";
  }
  return unknown.empty() ? "" : "These release names match no network: " + join(unknown, ", ");
}

std::vector<std::string> NightlyComparison::crashes() const {
  std::vector<std::string> lines;
  for (const NetworkTime& network : tonight_)
    if (!network.failure.empty()) lines.push_back(str_cat(network.key, " crashed: ", network.failure));
  return lines;
}

bool NightlyComparison::fails() const {
  return std::ranges::any_of(keys(), [&](const std::string& key) {
    const Timing *best = find_timing(best_, key), *now = find_timing(tonight_, key);
    return now == nullptr || (best != nullptr && flag_of(*best, *now) == Flag::kSlower);
  });
}

NightlyHistory NightlyComparison::read_history(const std::vector<Day>& days) const {
  std::vector<Day> kept = days;
  std::erase_if(kept, [](const Day& day) { return !file_exists(day.log); });
  if (kept.size() > kMostDays) kept.erase(kept.begin(), kept.end() - kMostDays);
  NightlyHistory history;
  if (kept.empty()) return history;
  for (const std::string& key : keys()) history.rows.push_back({key, {}});
  for (const Day& day : kept) {
    history.days.push_back(day.name);
    const NetworkTimes times = read_board_log(day.log);
    for (NightlyHistory::Row& each : history.rows) {
      const Timing* timing = find_timing(times, each.key);
      each.milliseconds.push_back(timing != nullptr ? std::optional(timing->milliseconds) : std::nullopt);
    }
  }
  return history;
}

std::string NightlyComparison::history_csv(const NightlyHistory& history) const {
  std::string text = "Inference Cycle(ms)," + date_ + "\nNet";
  for (const std::string& day : history.days) text += "," + csv_cell(day);
  for (const auto& [key, milliseconds] : history.rows) {
    text += "\n" + csv_cell(key);
    for (const auto& value : milliseconds)
      text += value ? str_cat(",", *value, *value == std::floor(*value) ? ".0" : "") : ",";
  }
  return text + "\n";
}

}  // namespace tilecheck::history
