// Results of pytest-benchmark, hyperfine and Catch2, each known by its content.
#include <pugixml.hpp>

#include <algorithm>
#include <filesystem>

#include "core/text.h"
#include "core/text_file.h"
#include "core/tree.h"
#include "history/result_file.h"
#include "history/sources.h"
#include "import/input_file.h"
#include "import/text/table.h"

namespace tilecheck::history {
namespace {

// Each benchmark has one time that the gate judges. The others are kept for reference.
class TimedRun {
 public:
  explicit TimedRun(const std::string& path) : run_{.source = path} {}

  void begin(std::string name) {
    name_ = std::move(name);
    ++namesakes_[name_];
  }
  void add(const char* metric, double value, std::string_view unit, bool leads) {
    if (value < 0) throw InputError({run_.source, str_cat("the ", metric, " of ", quote(name_), " is negative")});
    Result& result = run_.add({name_}, metric, value, unit);
    result.traits.figures = "measured";
    result.traits.better = Better::kLower;
    result.traits.minor = !leads;
    run_.tell_apart(result, namesakes_[name_]);
  }
  void fail(std::string reason) { run_.add_failure({name_}, std::move(reason)); }
  Run& run() { return run_; }

 private:
  Run run_;
  std::string name_;
  std::map<std::string, int> namesakes_;
};

Run read_pytest_benchmark(const std::string& path) {
  const Tree tree = Tree::from_json(read_result_text(path), path, NonFinite::kAsNull);
  const Field root = tree.root();
  TimedRun results(path);
  for (const Field& benchmark : root["benchmarks"].items()) {
    results.begin(std::string(benchmark["fullname"].as_string()));
    for (const char* metric : {"median", "mean", "min"})
      results.add(metric, benchmark["stats"][metric].as_number(), "s", std::string_view(metric) == "median");
  }
  Run& run = results.run();
  if (const auto time = root.find("datetime")) run.time = parse_moment(time->as_string());
  if (const auto version = root.find("version")) run.versions["pytest-benchmark"] = version->as_string();
  return std::move(run);
}

Run read_hyperfine_json(const std::string& path) {
  const Tree tree = Tree::from_json(read_result_text(path), path);
  TimedRun results(path);
  for (const Field& command : tree.root()["results"].items()) {
    results.begin(std::string(command["command"].as_string()));
    // With --ignore-failure, a command that crashes at once would be the fastest ever.
    const auto codes = command.find("exit_codes");
    const auto has_failed = [](const Field& code) { return code.is_null() || code.as_integer() != 0; };
    if (codes && std::ranges::any_of(codes->items(), has_failed)) {
      results.fail("the command did not exit with 0");
      continue;
    }
    for (const char* metric : {"median", "mean", "min", "user", "system"})
      results.add(metric, command[metric].as_number(), "s", std::string_view(metric) == "median");
  }
  return std::move(results.run());
}

Run read_hyperfine_csv(const std::string& path) {
  InputFile file(path);
  const HeadedTable table(file.inflated_path(), "stddev");
  TimedRun results(path);
  for (const CsvRow& row : table.rows()) {
    table.number(row, "max");  // The last column shows that the others are whole.
    results.begin(std::string(table.cell(row, "command")));
    for (const char* metric : {"median", "mean", "min", "user", "system"})
      results.add(metric, table.number(row, metric), "s", std::string_view(metric) == "median");
  }
  return std::move(results.run());
}

// "test case/section/benchmark".
std::string catch2_name(const pugi::xml_node& benchmark) {
  std::vector<std::string_view> names{benchmark.attribute("name").value()};
  for (pugi::xml_node above = benchmark.parent(); above; above = above.parent())
    if (const std::string_view tag = above.name(); tag == "Section" || tag == "TestCase")
      names.emplace_back(above.attribute("name").value());
  std::ranges::reverse(names);
  return clean_utf8(join(names, "/"));
}

// Catch2 goes on after a failed assertion, and says so at the end of the test case.
bool is_in_failed_case(const pugi::xml_node& benchmark) {
  pugi::xml_node test = benchmark;
  while (test && std::string_view(test.name()) != "TestCase") test = test.parent();
  return !test.child("OverallResult").attribute("success").as_bool(true);
}

Run read_catch2_xml(const std::string& path) {
  const std::string text = read_result_text(path);
  pugi::xml_document document;
  if (const auto parsed = document.load_buffer(text.data(), text.size(), pugi::parse_default, pugi::encoding_utf8);
      !parsed)
    throw InputError({path, str_cat("is cut short or damaged at byte ", parsed.offset, ": ", parsed.description()),
                      "let Catch2 write it with --reporter xml --out FILE"});
  TimedRun results(path);
  for (const pugi::xpath_node& found : document.select_nodes("//BenchmarkResults")) {
    const pugi::xml_node benchmark = found.node();
    results.begin(catch2_name(benchmark));
    const auto mean = parse_number(benchmark.child("mean").attribute("value").value());
    if (!mean) {
      results.fail("it has no mean: " +
                   clean_utf8(benchmark.child("failed").attribute("message").as_string("no reason is given")));
    } else if (is_in_failed_case(benchmark)) {
      results.fail("its test case failed");
    } else {
      results.add("mean", *mean, "ns", true);
    }
  }
  return std::move(results.run());
}

}  // namespace

std::optional<Run> read_benchmark_tool(const std::string& path) {
  constexpr std::size_t kStartBytes = 65'536;
  std::error_code ignored;
  if (!std::filesystem::is_regular_file(path, ignored)) return std::nullopt;  // A pipe can be read only once.
  const std::string text = normalise_text(InputFile(path).start(kStartBytes));
  const FileStart start{text, trim(text)};
  const auto has = [&](std::string_view key) { return start.text.starts_with('{') && start.has_json_string(key); };
  if (has("machine_info") && has("commit_info")) return read_pytest_benchmark(path);
  if (has("results") && has("command") && has("stddev")) return read_hyperfine_json(path);
  if (has_headings(start, {"command", "mean", "stddev", "median", "user", "system"})) return read_hyperfine_csv(path);
  if (start.text.starts_with('<') && (contains(text, "<Catch2TestRun") || contains(text, "<Catch name=")))
    return read_catch2_xml(path);
  if (contains(text, "\nbenchmark name ") && contains(text, "low std dev"))
    throw UnsupportedError({path, "is what Catch2 prints for people, which wraps names and rounds times",
                            "run it with --reporter xml --out FILE"});
  return std::nullopt;
}

}  // namespace tilecheck::history
