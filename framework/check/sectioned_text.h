// The layout that rules files and log formats share: lines, "[section]" headings and "#" comments.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace tilecheck {

struct TextLine {
  std::string where;  // "models.rules:12"
  std::string text;   // Trimmed, and never empty.
};

struct TextSection {
  TextLine heading;  // Without its brackets. Empty for the lines before the first heading.
  std::vector<TextLine> lines;
};

// The first section is always the one without a heading. Lines that hold only a comment are dropped.
std::vector<TextSection> split_sections(std::string_view text, const std::string& origin);

struct Setting {
  std::string key;  // In lower case.
  std::string value;
};

// "key = value", where the key is one word; nothing for any other line, "a == 1" included.
std::optional<Setting> parse_setting(std::string_view line);

// Drops a comment: a '#' at the start or after a space, and outside brackets and double quotes.
std::string_view without_comment(std::string_view line);

// Checks the value of a "version" setting.
void require_version(const TextLine& line, std::string_view value, int newest);

}  // namespace tilecheck
