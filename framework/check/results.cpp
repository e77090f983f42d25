#include <tilecheck/results.h>

#include <algorithm>
#include <span>

#include "core/format.h"
#include "core/text.h"

namespace tilecheck {
namespace {

constexpr std::size_t kMostMarkdownBytes = 60'000;  // A GitHub comment holds 65,536 characters.

std::string first_line(const std::string& text) { return text.substr(0, text.find('\n')); }

std::string_view label_of(Outcome outcome) {
  return outcome == Outcome::kPassed ? "ok" : outcome == Outcome::kFailed ? "FAIL" : "ERROR";
}

int count_in(std::span<const SuiteResult> suites, Outcome outcome) {
  std::ptrdiff_t count = 0;
  for (const SuiteResult& suite : suites) count += std::ranges::count(suite.cases, outcome, &CaseResult::outcome);
  return static_cast<int>(count);
}

std::string junit_counts(std::span<const SuiteResult> suites) {
  const int failures = count_in(suites, Outcome::kFailed);
  const int errors = count_in(suites, Outcome::kBadInput) + count_in(suites, Outcome::kDeviceFailed) +
                     count_in(suites, Outcome::kInternalError);
  return fmt::format(R"(tests="{}" failures="{}" errors="{}")", count_in(suites, Outcome::kPassed) + failures + errors,
                     failures, errors);
}

std::string_view junit_type(Outcome outcome) {
  switch (outcome) {
    case Outcome::kBadInput: return "input";
    case Outcome::kDeviceFailed: return "device";
    case Outcome::kInternalError: return "internal";
    default: return "check";
  }
}

std::string junit_body(const CaseResult& result) {
  const std::string text = escape_xml(result.message);
  if (result.outcome == Outcome::kPassed) return "<system-out>" + text + "</system-out>";
  const bool failed = result.outcome == Outcome::kFailed;
  return fmt::format(R"(<{0} type="{1}" message="{2}">{3}</{0}>)", failed ? "failure" : "error",
                     junit_type(result.outcome), escape_xml(first_line(result.message)), text);
}

std::string fenced(const std::string& text) {
  std::string fence = "```";
  while (text.find(fence) != std::string::npos) fence += '`';
  return str_cat(fence, "\n", clean_utf8(text), text.ends_with('\n') ? "" : "\n", fence, "\n");
}

// Appends as many parts as fit, and returns how many did not.
std::int64_t append_within_limit(std::string& text, const std::vector<std::string>& parts) {
  std::int64_t left_out = 0;
  for (const std::string& part : parts) {
    if (text.size() + part.size() <= kMostMarkdownBytes)
      text += part;
    else
      ++left_out;
  }
  return left_out;
}

}  // namespace

Outcome overall_outcome(const std::vector<SuiteResult>& suites) {
  for (const Outcome outcome :
       {Outcome::kInternalError, Outcome::kBadInput, Outcome::kDeviceFailed, Outcome::kFailed, Outcome::kPassed})
    if (count_in(suites, outcome) > 0) return outcome;
  return Outcome::kBadInput;
}

int count_of(const std::vector<SuiteResult>& suites, Outcome outcome) { return count_in(suites, outcome); }

std::string tally_line(const std::vector<SuiteResult>& suites) {
  std::string line = format_count(count_of(suites, Outcome::kPassed)) + " passed";
  if (const int n = count_of(suites, Outcome::kFailed)) line += ", " + format_count(n) + " failed";
  if (const int n = count_of(suites, Outcome::kBadInput)) line += ", " + format_count(n) + " could not be checked";
  if (const int n = count_of(suites, Outcome::kDeviceFailed)) line += ", " + plural(n, "device failure");
  if (const int n = count_of(suites, Outcome::kInternalError)) line += ", " + plural(n, "internal error");
  return line;
}

std::string to_text(const SuiteResult& suite, bool brief) {
  std::string text;
  for (const CaseResult& result : suite.cases) {
    if (brief && result.outcome == Outcome::kPassed && !result.notable) continue;
    text += fmt::format("  {:<5} {}\n", label_of(result.outcome), result.name);
    if (result.message.empty()) continue;
    for (const std::string_view line : split(trim(result.message), '\n')) text += str_cat("        ", line, "\n");
  }
  return text.empty() ? text : suite.name + "\n" + text;
}

std::string to_junit(const std::vector<SuiteResult>& suites) {
  std::string xml = "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n";
  xml += fmt::format("<testsuites name=\"tilecheck\" {}>\n", junit_counts(suites));
  for (const SuiteResult& suite : suites) {
    const std::string name = escape_xml(suite.name);
    xml += fmt::format("  <testsuite name=\"{}\" {}>\n", name, junit_counts({&suite, 1}));
    for (const CaseResult& result : suite.cases)
      xml += fmt::format("    <testcase classname=\"{}\" name=\"{}\">{}</testcase>\n", name, escape_xml(result.name),
                         junit_body(result));
    xml += "  </testsuite>\n";
  }
  return xml + "</testsuites>\n";
}

std::string to_markdown(const std::vector<SuiteResult>& suites, const std::string& title) {
  std::vector<std::string> failures;
  std::vector<std::string> notes;
  std::vector<std::string> passes;
  for (const SuiteResult& suite : suites)
    for (const CaseResult& result : suite.cases) {
      const std::string subject = escape_markdown(suite.name);
      const std::string name = escape_markdown(result.name);
      const std::string summary = escape_markdown(first_line(result.message));
      if (result.outcome != Outcome::kPassed)
        failures.push_back(
            fmt::format("\n### {} {}: {}\n\n{}", label_of(result.outcome), subject, name, fenced(result.message)));
      else if (result.notable)
        notes.push_back(fmt::format("{}- **{}**, {}: {}\n", notes.empty() ? "\n" : "", subject, name, summary));
      else
        passes.push_back(fmt::format("| {} | {} | {} |\n", subject, name, summary));
    }
  std::string text = fmt::format("## {}: {}\n", title, tally_line(suites));
  std::int64_t left_out = append_within_limit(text, failures);
  left_out += append_within_limit(text, notes);
  if (!passes.empty()) {
    text += "\n<details><summary>Passed</summary>\n\n| subject | check | result |\n|---|---|---|\n";
    left_out += append_within_limit(text, passes);
    text += "\n</details>\n";
  }
  if (left_out > 0) text += "\nLeft out for length: " + plural(left_out, "result") + ". The JUnit file has them all.\n";
  return text;
}

}  // namespace tilecheck
