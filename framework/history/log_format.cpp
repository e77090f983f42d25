#include "history/log_format.h"

#include <tilecheck/error.h>

#include <algorithm>

#include "check/sectioned_text.h"
#include "core/files.h"
#include "core/text.h"
#include "core/text_file.h"

namespace tilecheck::history {
namespace {

constexpr int kVersion = 1;

constexpr std::string_view kCvitek = R"(
test = ^test\s+(?<test>\S+)(?:\s+batch\s+0*(?<batch>[1-9]\d*))?\s*$
name = {test}_bs{batch=1}
# What a shell says of a signal.
failure = (?i)Segmentation fault|Bus error|core dumped|Illegal instruction|Floating[ -]point exception
failure = (?i)Trace/(?:breakpoint|BPT) trap|Bad system call|(?:CPU time|File size) limit exceeded
failure = (?:^|\d\s+)(?:Aborted|Killed|Terminated|Hangup|Alarm clock|Stack fault)\b|(?i)^(?:Aborted|Killed|Terminated)\b
failure = \bSIG(?:SEGV|ABRT|BUS|ILL|FPE|KILL|TRAP|SYS|XCPU|XFSZ)\b|(?i)\b(?:killed|terminated) by signal
# The C and C++ libraries, and sanitizers.
failure = (?i)^terminate called|Assertion .* failed|(?:stack smashing|buffer overflow) detected
failure = (?i)double free (?:or|detected)|ERROR: \w+Sanitizer
failure = \b(?:malloc|free|realloc|munmap_chunk)\(\): (?:invalid|corrupted|unaligned|memory corruption)
# Linux.
failure = (?i)Kernel panic|Unable to handle kernel|kernel NULL pointer dereference|kernel BUG at|Out of memory: Kill
failure = (?i)Internal error: Oops|\bOops(?::| -| \[#)|\bUnhandled (?:fault|signal)|\bsegfault at
failure = general protection fault|\bBUG: (?:soft lockup|unable to handle|scheduling while atomic)
# A timing line whose time is not a plain number, such as "nanms".
failure = tiu_exe_ms:.*inference_ms:(?!\s*[\d.]+ms)

[metric inference]
pattern = tdma_exe_ms:\s*[\d.]+ms,\s*tiu_exe_ms:\s*[\d.]+ms,\s*inference_ms:\s*(?<value>[\d.]+)ms
unit = ms

[version cviruntime]
pattern = ^version:\s*(?<value>\S+)
)";

[[noreturn]] void fail(const TextLine& line, std::string what, std::string fix) {
  throw InputError({.where = line.where, .what = std::move(what), .fix = std::move(fix)});
}

Setting setting_of(const TextLine& line, const std::vector<std::string>& keys) {
  const auto setting = parse_setting(line.text);
  if (!setting || setting->value.empty())
    fail(line, "expected KEY = VALUE, found " + quote(line.text), "keys here are " + join(keys, ", "));
  if (std::ranges::find(keys, setting->key) == keys.end())
    fail(line, "unknown key " + quote(setting->key), suggest(setting->key, keys));
  return *setting;
}

Pattern pattern_with(const TextLine& line, const std::string& expression, const std::string& group) {
  Pattern pattern(expression, line.where);
  if (!pattern.has_group(group))
    fail(line, "the pattern has no group called " + quote(group), str_cat("mark that part as in (?<", group, ">\\S+)"));
  return pattern;
}

void read_common(const TextSection& section, LogFormat& format) {
  const TextLine* name_line = nullptr;
  for (const TextLine& line : section.lines) {
    const auto [key, value] = setting_of(line, {"version", "test", "name", "failure"});
    if (key == "version") require_version(line, value, kVersion);
    if (key == "test" && format.test) fail(line, "'test' is set twice", "join the patterns, as in (?|ONE|OTHER)");
    if (key == "test") format.test = pattern_with(line, value, "test");
    if (key == "failure") format.failures.emplace_back(value, line.where);
    if (key == "name") {
      format.name = without_comment(value);
      name_line = &line;
    }
  }
  const std::vector<std::string_view> parts = split(format.name, '{');
  for (std::size_t i = 1; name_line != nullptr && i < parts.size(); ++i) {
    const std::string group(parts[i].substr(0, parts[i].find_first_of("=}")));
    if (parts[i].find('}') == std::string_view::npos || !format.test || !format.test->has_group(group))
      fail(*name_line, quote(group) + " is not a group of the test pattern", "write it as {GROUP} or {GROUP=DEFAULT}");
  }
}

LogMetric read_metric(const TextSection& section, std::string name) {
  LogMetric metric{std::move(name)};
  for (const TextLine& line : section.lines) {
    const auto [key, value] = setting_of(line, {"pattern", "unit", "better", "exact"});
    if (key == "pattern" && metric.pattern) fail(line, "'pattern' is set twice", "repeat the heading above it");
    if (key == "pattern") metric.pattern = pattern_with(line, value, "value");
    if (key == "unit") metric.unit = without_comment(value);
    if (key == "better") metric.better = parse_better(without_comment(value), line.where);
    if (key == "exact") metric.exact = parse_bool(without_comment(value));
    if (key == "exact" && !metric.exact) fail(line, quote(value) + " is not yes or no", "");
  }
  if (!metric.pattern) fail(section.heading, "the section has no pattern", "add pattern = ...(?<value>\\S+)");
  if (metric.name.empty() && !metric.pattern->has_group("metric"))
    fail(section.heading, "the metric has no name", "write [metric NAME], or give the pattern a group called 'metric'");
  return metric;
}

}  // namespace

LogFormat parse_log_format(std::string_view text, const std::string& origin) {
  const std::vector<TextSection> sections = split_sections(normalise_text(text), origin);
  LogFormat format;
  read_common(sections.front(), format);
  for (std::size_t i = 1; i < sections.size(); ++i) {
    const TextLine& heading = sections[i].heading;
    const std::string kind = to_lower(heading.text.substr(0, heading.text.find_first_of(" \t")));
    const std::string name(trim(std::string_view(heading.text).substr(kind.size())));
    if (kind == "metric")
      format.metrics.push_back(read_metric(sections[i], name));
    else if (kind == "version" && !name.empty())
      format.versions.emplace_back(name, *read_metric(sections[i], name).pattern);
    else
      fail(heading, "unknown section " + quote(heading.text), "write [metric NAME] or [version NAME]");
  }
  if (format.metrics.empty())
    throw InputError({.where = origin, .what = "names no metric", .fix = "add a [metric NAME] section"});
  return format;
}

LogFormat load_log_format(const std::string& path_or_preset) {
  if (equals_ignoring_case(path_or_preset, "cvitek")) return parse_log_format(kCvitek, "the cvitek log format");
  return parse_log_format(read_file(path_or_preset, kMaxTextFileBytes), path_or_preset);
}

}  // namespace tilecheck::history
