// Applies a log format to a log.
#include <algorithm>

#include "core/files.h"
#include "core/text.h"
#include "core/text_file.h"
#include "history/cells.h"
#include "history/log_format.h"
#include "history/result_file.h"

namespace tilecheck::history {
namespace {

constexpr std::size_t kLongestLine = 16'384;  // The rest of a longer line is not searched.

// Without colour codes, and the zero bytes that a serial line leaves.
std::string printable(std::string_view line) {
  std::string text;
  for (std::size_t i = 0; i < std::min(line.size(), kLongestLine); ++i) {
    if (line.substr(i).starts_with("\x1b["))
      i = std::min(line.size(), line.find_first_not_of("0123456789;?", i + 2));
    else if (line[i] != '\0')
      text += line[i];
  }
  return replace_all(replace_all(text, "\u00a0", " "), "\ufeff", "");
}

std::string_view without_time_stamp(std::string_view line) {
  static const Pattern stamp(
      R"(^(?:(?:\[[^\]]{0,40}\d[:.]\d[^\]]{0,20}\]|(?:\d{4}[-/]\d\d[-/]\d\d[T ]|[A-Z][a-z]{2} +\d\d? )?\d\d?:\d\d:\d\d[.,\d]*)"
      R"((?:Z|[-+]\d\d:?\d\d)?)[:|]?[ \t]*(?:[-|][ \t]+)?)+)",
      "the time stamp pattern");
  const auto found = stamp.search(line);
  return found ? line.substr(found->end) : line;
}

std::string fill_in(std::string_view name, const Captures& found) {
  const std::vector<std::string_view> parts = split(name, '{');
  std::string text(parts.front());
  for (std::size_t i = 1; i < parts.size(); ++i) {
    const std::string_view field = parts[i].substr(0, parts[i].find('}'));
    const std::size_t equals = std::min(field.find('='), field.size());
    const std::string_view value = trim(found[field.substr(0, equals)]);
    text += str_cat(value.empty() ? field.substr(std::min(equals + 1, field.size())) : value,
                    parts[i].substr(field.size() + 1));
  }
  return text;
}

class LogReader {
 public:
  LogReader(const LogFormat& format, std::string path, std::string default_test)
      : format_(format), path_(std::move(path)), default_test_(std::move(default_test)) {}

  Log read(std::string_view text, bool indented) {
    for (const std::string_view raw : split(text, '\n')) {
      ++number_;
      line_ = printable(indented ? trim(raw) : raw);
      bare_line_ = without_time_stamp(line_);
      read_line();
    }
    std::vector<std::string_view> numbers;
    for (const Pending& each : pending_) numbers.emplace_back(each.sample.text);
    const NumberStyle style(numbers);
    for (Pending& each : pending_) {
      LogTest& test = log_.tests[each.test];
      const std::string where = str_cat(path_, ":", each.line);
      require_utf8(str_cat(each.sample.name, " ", each.sample.text, " ", each.sample.unit), where);
      if (each.sample.text.find_first_of("0123456789") == std::string::npos) {  // "nan", "inf", "-"
        test.failure = str_cat(each.sample.name, " is ", quote(each.sample.text), " at ", where);
        continue;
      }
      each.sample.text = style.plain_text(each.sample.text, where);
      each.sample.value = *parse_number(each.sample.text);
      test.samples.push_back(std::move(each.sample));
    }
    return std::move(log_);
  }

 private:
  struct Pending {
    std::size_t test;
    int line;
    LogSample sample;
  };

  std::optional<Captures> search(const Pattern& pattern) const {
    auto found = pattern.search(bare_line_);
    return found || bare_line_.size() == line_.size() ? found : pattern.search(line_);
  }

  void open(const std::string& name) {
    const auto [entry, is_new] = indexes_.emplace(name, log_.tests.size());
    if (is_new) {
      require_utf8(name, str_cat(path_, ":", number_));
      log_.tests.push_back({name});
    }
    open_ = entry->second;
  }

  // Whether there is a test for this line to belong to.
  bool find_test(const Captures& found) {
    if (const std::string_view own = trim(found["test"]); !own.empty())
      open(std::string(own));
    else if (!format_.test && !open_)
      open(default_test_);
    return open_.has_value();
  }

  void read_line() {
    if (const auto found = format_.test ? search(*format_.test) : std::nullopt) open(fill_in(format_.name, *found));
    for (const auto& [name, pattern] : format_.versions)
      if (const auto found = search(pattern)) log_.versions[name] = clean_utf8(trim((*found)["value"]));
    for (const Pattern& pattern : format_.failures)
      if (const auto found = search(pattern); found && find_test(*found))
        log_.tests[*open_].failure = str_cat(quote(trim(bare_line_)), " at ", path_, ":", number_);
    for (const LogMetric& metric : format_.metrics) {
      const auto found = search(*metric.pattern);
      if (!found || !find_test(*found)) continue;
      const auto group_or = [&](const char* group, const std::string& fallback) {
        return trim((*found)[group]).empty() ? fallback : std::string(trim((*found)[group]));
      };
      pending_.push_back({*open_,
                          number_,
                          {&metric, group_or("metric", metric.name.empty() ? "value" : metric.name),
                           group_or("unit", metric.unit), group_or("value", "")}});
    }
  }

  const LogFormat& format_;
  std::string path_, default_test_;
  Log log_;
  std::map<std::string, std::size_t> indexes_;
  std::optional<std::size_t> open_;
  std::vector<Pending> pending_;  // Their decimal mark is known only at the end.
  int number_ = 0;
  std::string line_;
  std::string_view bare_line_;
};

}  // namespace

Log read_log(const std::string& path, const LogFormat& format, const std::string& default_test) {
  const std::string text = read_result_text(path);
  const std::string test = default_test.empty() ? file_stem(without_gzip_extension(path)) : default_test;
  Log log = LogReader(format, path, test).read(text, false);
  // A log pasted from a mail or a CI page is indented as a whole.
  return log.tests.empty() ? LogReader(format, path, test).read(text, true) : log;
}

// Any text may have a line such as "test passed". A CVITEK board's also has a time, a crash or its runtime's version,
// unless it hung at once. It then has no other lines, or is known by the name that CVITEK's script gives it.
std::optional<Log> read_known_log(const std::string& path) {
  static const LogFormat cvitek = load_log_format("cvitek");
  Log log = read_log(path, cvitek);
  const auto has_ended = [](const LogTest& test) { return !test.samples.empty() || !test.failure.empty(); };
  const auto has_only_tests = [&] { return split(trim(read_result_text(path)), '\n').size() == log.tests.size(); };
  const bool is_known = std::ranges::any_of(log.tests, has_ended) ||
                        (!log.tests.empty() && (!log.versions.empty() || has_only_tests())) ||
                        file_name(without_gzip_extension(path)) == "performance.log";
  return is_known ? std::optional(std::move(log)) : std::nullopt;
}

Run run_of_log(const Log& log, const std::string& path) {
  Run run{.source = path, .versions = log.versions};
  for (const LogTest& test : log.tests) {
    const std::size_t first = run.results.size();
    for (const LogSample& sample : test.samples) {
      Result& result = run.add({test.name}, sample.name, sample.value, sample.unit);
      result.traits.figures = "measured";
      result.traits.better = sample.metric->better;
      result.traits.exact = sample.metric->exact;
      if (result.traits.unit == "s" && sample.value <= 0) run.results.pop_back();  // A counter that never ran.
    }
    if (test.failure.empty() && run.results.size() > first) continue;
    run.results.resize(first);
    run.add_failure({test.name}, test.failure.empty() ? "it started but gave no result in " + path : test.failure);
  }
  return run;
}

}  // namespace tilecheck::history
