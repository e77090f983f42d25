#include "check/sectioned_text.h"

#include <tilecheck/error.h>

#include <algorithm>
#include <cctype>

#include "core/text.h"
#include "core/text_file.h"

namespace tilecheck {

std::vector<TextSection> split_sections(std::string_view text, const std::string& origin) {
  const std::string spaced = replace_all(text, "\u00a0", " ");  // Pasted from a web page.
  std::vector<TextSection> sections(1);
  int number = 0;
  for (const std::string_view raw : split(spaced, '\n')) {
    ++number;
    const std::string_view line = trim(raw);
    if (line.empty() || line.starts_with('#')) continue;
    const std::string where = str_cat(origin, ":", number);
    require_utf8(without_comment(line), where);
    if (!line.starts_with('[')) {
      sections.back().lines.push_back({.where = where, .text = std::string(line)});
      continue;
    }
    const std::string_view heading = without_comment(line);
    const std::string_view name = trim(heading.substr(1, heading.size() - 2));
    if (!heading.ends_with(']') || name.empty())
      throw InputError({.where = where, .what = quote(line) + " is not a heading", .fix = "write it as [NAME]"});
    sections.push_back({.heading = {.where = where, .text = std::string(name)}});
  }
  return sections;
}

std::optional<Setting> parse_setting(std::string_view line) {
  const std::size_t equals = line.find('=');
  if (equals == std::string_view::npos || line.substr(equals).starts_with("==")) return std::nullopt;
  const std::string_view key = trim(line.substr(0, equals));
  const auto in_word = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_' || c == '-'; };
  if (key.empty() || !std::ranges::all_of(key, in_word)) return std::nullopt;
  return Setting{.key = to_lower(key), .value = std::string(trim(line.substr(equals + 1)))};
}

std::string_view without_comment(std::string_view line) {
  int depth = 0;
  bool quoted = false;
  for (std::size_t i = 0; i < line.size(); ++i) {
    const char c = line[i];
    if (c == '"') quoted = !quoted;
    if (quoted) continue;
    if (c == '[') ++depth;
    if (c == ']') --depth;
    if (c == '#' && depth <= 0 && (i == 0 || line[i - 1] == ' ' || line[i - 1] == '\t')) return trim(line.substr(0, i));
  }
  return trim(line);
}

void require_version(const TextLine& line, std::string_view value, int newest) {
  const auto version = parse_integer(without_comment(value));
  if (!version || *version < 1 || *version > newest)
    throw InputError({.where = line.where,
                      .what = str_cat("this tilecheck reads version ", newest, ", not ", quote(value)),
                      .fix = "upgrade tilecheck, or correct the version"});
}

}  // namespace tilecheck
