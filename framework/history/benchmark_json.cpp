// Results from Google Benchmark's JSON, and from a JSON list of names and values.
#include <algorithm>
#include <filesystem>
#include <set>

#include "core/files.h"
#include "core/text.h"
#include "core/text_file.h"
#include "core/tree.h"
#include "history/pattern.h"
#include "history/result_file.h"
#include "history/sources.h"
#include "import/input_file.h"

namespace tilecheck::history {
namespace {

std::string text_member(const Field& object, std::string_view key) {
  const auto field = object.find(key);
  return field ? std::string(field->as_string()) : "";
}

std::optional<std::int64_t> integer_member(const Field& object, std::string_view key) {
  const auto field = object.find(key);
  return field ? std::optional(field->as_integer()) : std::nullopt;
}

// The rows of one benchmark: its repetitions under "", and each aggregate under its name.
struct BenchmarkRows {
  std::string name;
  std::map<std::string, std::vector<Field>> by_aggregate{};

  // Repetitions if the file has them; else their median; else their mean.
  std::vector<Field> best_rows() const {
    for (const char* aggregate : {"", "median", "mean"})
      if (by_aggregate.contains(aggregate)) return by_aggregate.at(aggregate);
    return {};
  }
};

std::string benchmark_name(const Field& row) {
  return std::string(row[row.find("run_name") ? "run_name" : "name"].as_string());
}

// Two benchmarks may share a name. Newer files number them; in older ones, rows are repetitions only if they say so,
// or have aggregates after them.
std::vector<BenchmarkRows> group_benchmarks(const std::vector<Field>& rows) {
  std::set<std::string> with_aggregates;
  for (const Field& row : rows)
    if (row.find("aggregate_name")) with_aggregates.insert(benchmark_name(row));
  std::vector<BenchmarkRows> benchmarks;
  std::map<std::tuple<std::string, std::int64_t, std::int64_t>, std::size_t> latest;
  for (const Field& row : rows) {
    const std::string name = benchmark_name(row), aggregate = text_member(row, "aggregate_name");
    const auto family = integer_member(row, "family_index"), repetition = integer_member(row, "repetition_index");
    const auto [entry, is_first] =
        latest.try_emplace({name, family.value_or(0), integer_member(row, "per_family_instance_index").value_or(0)});
    bool starts_benchmark = is_first;
    if (!is_first && !family && aggregate.empty()) {
      const bool follows_aggregates = benchmarks[entry->second].by_aggregate.size() > 1;
      starts_benchmark = repetition ? *repetition == 0 : follows_aggregates || !with_aggregates.contains(name);
    }
    if (starts_benchmark) {
      entry->second = benchmarks.size();
      benchmarks.push_back({name});
    }
    benchmarks[entry->second].by_aggregate[aggregate].push_back(row);
  }
  return benchmarks;
}

void add_benchmark_row(Run& run, const std::string& name, int ordinal, const Field& row) {
  static const std::set<std::string_view> kNotResults{
      "family_index", "per_family_instance_index", "repetitions", "repetition_index", "threads", "iterations"};
  const auto is_set = [&](const char* key) { return row.find(key) && row[key].as_bool(); };
  if (is_set("skipped")) return;
  if (is_set("error_occurred")) return run.add_failure({name}, text_member(row, "error_message"));
  if (!row.find("real_time")) return run.add_failure({name}, "its real_time is not a number in " + run.source);
  for (const auto& [key, field] : row.members()) {
    if (field.is_null()) run.note(str_cat(run.source, ": ", key, " of ", name, " is not finite, so it was left out"));
    if (!field.is_number() || kNotResults.contains(key)) continue;
    std::string unit = key == "bytes_per_second" ? "B/s" : "";
    if (key == "real_time" || key == "cpu_time") unit = row["time_unit"].as_string();
    Result& result = run.add({name}, std::string(key), field.as_number(), unit);
    result.traits.figures = "measured";
    result.traits.minor = key != "real_time";
    run.tell_apart(result, ordinal);
  }
}

Run read_google_benchmark(std::string_view json, const std::string& path) {
  const Tree tree = Tree::from_json(json, path, NonFinite::kAsNull);  // It writes NaN and Infinity bare.
  Run run{.source = path};
  if (const auto context = tree.root().find("context")) {
    run.time = parse_moment(text_member(*context, "date"));
    if (context->find("library_version")) run.versions["benchmark"] = text_member(*context, "library_version");
  }
  std::map<std::string, int> namesakes;
  for (const BenchmarkRows& benchmark : group_benchmarks(tree.root()["benchmarks"].items())) {
    const int ordinal = ++namesakes[benchmark.name];
    for (const Field& row : benchmark.best_rows()) add_benchmark_row(run, benchmark.name, ordinal, row);
  }
  return run;
}

Run read_named_values(std::string_view json, const std::string& path) {
  const Tree tree = Tree::from_json(json, path);
  Run run{.source = path};
  std::map<std::pair<std::string, std::string>, int> namesakes;
  for (const Field& entry : tree.root().items()) {
    const std::string name(entry["name"].as_string()), metric = text_member(entry, "metric");
    // With no metric named, the entry's name is all that can tell its unit and direction.
    Result& result =
        run.add({name}, metric.empty() ? name : metric, entry["value"].as_number(), text_member(entry, "unit"));
    if (entry.find("better")) result.traits.better = parse_better(text_member(entry, "better"), entry.location());
    run.tell_apart(result, ++namesakes[{name, metric}]);
  }
  return run;
}

// Captured output may have other lines before and after the JSON. Those before become blank, to keep line numbers.
std::string object_in_output(std::string_view text, std::size_t start) {
  const auto lines_before = static_cast<std::size_t>(std::ranges::count(text.substr(0, start), '\n'));
  text.remove_prefix(start);
  const std::size_t end = text.rfind("\n}");
  const bool has_trailer = end != std::string_view::npos && text.find('}', end + 2) == std::string_view::npos;
  return std::string(lines_before, '\n').append(has_trailer ? text.substr(0, end + 2) : text);
}

}  // namespace

std::optional<Run> read_benchmark_json(const std::string& path) {
  constexpr std::size_t kStartBytes = 65'536;  // A trace may be too large to parse only to find out.
  static const Pattern kList(R"(^\s*\[\s*\{)", "the pattern of a list");
  static const Pattern kObject(R"re((?m)\A\s*(?=\{)|^(?=\{\s*"context"\s*:))re", "the pattern of an object");
  std::error_code ignored;
  if (!std::filesystem::is_regular_file(path, ignored)) return std::nullopt;  // A pipe can be read only once.
  const std::string start = normalise_text(InputFile(path).start(kStartBytes));
  const auto has_key = [&](const char* key) { return start.find(str_cat('"', key, '"')) != std::string::npos; };
  const bool may_be_list = has_key("name") && has_key("value");
  const bool may_be_google = has_key("benchmarks") && (has_key("context") || !has_key("device"));
  if (has_key("ph") || (!may_be_list && !may_be_google)) return std::nullopt;

  if (may_be_list && kList.search(start)) return read_named_values(read_result_text(path), path);
  if (!may_be_google || !kObject.search(start)) return std::nullopt;
  const std::string text = read_result_text(path);
  const auto object = kObject.search(text);
  return read_google_benchmark(object_in_output(text, object ? object->end : 0), path);
}

}  // namespace tilecheck::history
