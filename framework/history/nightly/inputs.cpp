#include "history/nightly/inputs.h"

#include <tilecheck/error.h>

#include <algorithm>
#include <filesystem>

#include "check/sectioned_text.h"
#include "core/text.h"
#include "history/cells.h"
#include "history/log_format.h"
#include "history/result_file.h"

namespace tilecheck::history {
namespace {

constexpr std::string_view kCvitekRelease =
    "resnet50 resnet18 mobilenet_v1 mobilenet_v2 squeezenet_v1.1 shufflenet_v2 googlenet inception_v3 inception_v4 "
    "vgg16 densenet_121 densenet_201 senet_r50 resnext50 res2net50 ecanet50 efficientnet_b0 efficientnet-lite_b0 "
    "nasnet_mobile retinaface_mnet25 retinaface_mnet25_600 retinaface_res50 ssd300 mobilenet_ssd yolo_v1_448 "
    "yolo_v2_416 yolo_v2_1080p yolo_v3_320 yolo_v3_416 yolo_v3_tiny yolo_v3_608 yolo_v3_spp yolo_v4 yolo_v4_s "
    "yolo_v5_s yolox_s faster_rcn arcface_res50 alphapose espcn_3x unet erfnet";

// The key that a cell holds, or "".
std::string key_in(std::string_view cell) {
  static const Pattern key(R"(^(?<name>[^#\s,;][^\s,;]*)_[bB][sS](?<batch>\d+)$)", "the key pattern");
  const std::string text(trim(replace_all(cell, "\u00a0", " ")));
  const auto found = key.search(text);
  return found ? str_cat((*found)["name"], "_bs", (*found)["batch"]) : "";
}

struct BestRow {
  std::string key, where;
  std::string_view time;
};

// Titles, headers and sums are passed over. A row that was meant to give a network's time is not.
bool is_meant_as_data(const CsvRow& row, bool is_below_title) {
  static const Pattern kHasKey(R"((?i)\S_bs\d)", "the key pattern");
  static const Pattern kEndsInTime(R"([A-Za-z].*[\s,;:=|]\d+(?:[.,]\d+)?\s*(?:ms)?[\s,;|]*(?:#.*)?$)",
                                   "the time pattern");
  const std::string text = join(row.cells, " ");
  if (kHasKey.search(text)) return true;
  const bool is_name_and_time = row.cells.size() > 1 && !row.cells[0].empty() && parse_number(row.cells[1]);
  const bool is_sum = equals_ignoring_case(row.cells.front(), "total");
  return !is_sum && (is_name_and_time || (is_below_title && kEndsInTime.search(text)));
}

// The time is in the column whose header says so, or else right after the key.
std::vector<BestRow> best_rows(const CsvTable& table, const std::string& path) {
  std::vector<BestRow> rows;
  std::optional<std::size_t> time_column;
  const auto is_key = [](const std::string& cell) { return !key_in(cell).empty(); };
  const auto is_time_header = [](const std::string& cell) { return to_lower(cell).find("(ms)") != std::string::npos; };
  for (const CsvRow& row : table.rows) {
    if (row.cells.front().starts_with('#')) continue;
    const std::string where = str_cat(path, ":", row.line);
    const auto keys = std::ranges::count_if(row.cells, is_key);
    if (keys > 1 || (keys == 0 && is_meant_as_data(row, time_column || !rows.empty())))
      throw InputError(
          {.where = where,
           .what = quote(join(row.cells, std::string(1, table.separator))) + " is not one network and its best time",
           .fix = "write NAME_bsN,MILLISECONDS, or start the line with # to leave it out"});
    if (keys == 0) {
      const auto time = std::ranges::find_if(row.cells, is_time_header);
      if (time != row.cells.end() && std::ranges::count(row.cells, "") + 1 < std::ssize(row.cells))
        time_column = time - row.cells.begin();
      continue;
    }
    const auto key = std::ranges::find_if(row.cells, is_key);
    std::string_view time = cell_at(row, time_column.value_or(key - row.cells.begin() + 1));
    time = trim(time.substr(0, time.find('#')));
    if (time.ends_with("ms")) time = trim(time.substr(0, time.size() - 2));
    rows.push_back({key_in(*key), where, time});
  }
  return rows;
}

Timing median_timing(std::vector<LogSample> samples) {
  std::ranges::sort(samples, {}, &LogSample::value);
  const LogSample &low = samples[(samples.size() - 1) / 2], &high = samples[samples.size() / 2];
  if (low.value == high.value) return {low.text, low.value};
  const std::size_t point = low.text.find('.');
  const std::size_t decimals = point == std::string::npos ? 0 : low.text.size() - point - 1;
  std::string text = fmt::format("{:.{}f}", (low.value + high.value) / 2, decimals + 1);
  if (text.ends_with('0') && decimals > 0) text.pop_back();
  return {text, *parse_number(text)};
}

}  // namespace

const Timing* find_timing(const NetworkTimes& times, const std::string& key) {
  const auto found = std::ranges::find(times, key, &NetworkTime::key);
  return found != times.end() && found->timing ? &*found->timing : nullptr;
}

NetworkTimes read_best_times(const std::string& path) {
  const CsvTable table = parse_csv(read_result_text(path), path);
  const std::vector<BestRow> rows = best_rows(table, path);
  if (rows.empty())
    throw InputError({.where = path, .what = "has no data rows", .fix = "list each network as NAME_bsN,MILLISECONDS"});
  std::vector<std::string_view> numbers;
  for (const BestRow& row : rows) numbers.push_back(row.time);
  const NumberStyle style(numbers);
  NetworkTimes times;
  for (const BestRow& row : rows) {
    const std::string text = style.plain_text(row.time, row.where);
    const Timing timing{text, *parse_number(text)};
    if (timing.milliseconds <= 0)
      throw InputError({.where = row.where,
                        .what = str_cat("the best time of ", row.key, " is ", text),
                        .fix = "give a time above zero"});
    if (const auto known = std::ranges::find(times, row.key, &NetworkTime::key); known != times.end())
      known->timing = timing;
    else
      times.push_back({row.key, timing});
  }
  return times;
}

NetworkTimes read_board_log(const std::string& path) {
  static const LogFormat kFormat = load_log_format("cvitek");
  NetworkTimes times;
  for (LogTest& test : read_log(path, kFormat).tests) {
    std::erase_if(test.samples, [](const LogSample& sample) { return sample.value <= 0; });
    times.push_back({test.name, std::nullopt, test.failure});
    if (test.failure.empty() && !test.samples.empty()) times.back().timing = median_timing(test.samples);
  }
  return times;
}

std::vector<Day> find_days(const std::string& root, const std::string& chip) {
  std::vector<std::pair<Moment, std::string>> dated;
  std::error_code error;
  for (const auto& entry : std::filesystem::directory_iterator(root, error)) {
    const std::string name = entry.path().filename();
    if (const auto time = moment_in_name(name); time && !entry.is_symlink() && entry.is_directory())
      dated.emplace_back(*time, name);
  }
  if (error) throw InputError({.where = root, .what = "cannot be listed: " + error.message()});
  std::ranges::sort(dated);
  std::vector<Day> days;
  for (const auto& [time, name] : dated)
    days.push_back({name, std::filesystem::path(root) / name / ("perf_result_" + chip) / "performance.log"});
  return days;
}

std::vector<std::string> read_release_list(const std::string& path) {
  const std::string text = path.empty() ? replace_all(kCvitekRelease, " ", "\n") : read_result_text(path);
  std::vector<std::string> names;
  for (const CsvRow& row : parse_csv(replace_all(text, "\u00a0", " "), path).rows)
    for (const std::string& cell : row.cells) {
      const std::string_view name = without_comment(cell);
      if (!name.empty()) names.emplace_back(name);
      if (name.size() < cell.size()) break;
    }
  if (names.empty()) throw InputError({.where = path, .what = "names no network", .fix = "write one name to a line"});
  return names;
}

}  // namespace tilecheck::history
