// Regular expressions with named groups, through PCRE2.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

namespace tilecheck::history {

// The named groups of one match, as views into the text that was searched.
struct Captures {
  std::map<std::string, std::string_view, std::less<>> groups;
  std::size_t end = 0;  // Of the whole match.

  std::string_view operator[](std::string_view name) const;  // Empty if the group took no part.
};

class Pattern {
 public:
  // Throws InputError, at `where`, for an expression that is wrong.
  Pattern(std::string_view expression, std::string where);

  bool has_group(const std::string& name) const;
  std::optional<Captures> search(std::string_view text) const;
  std::string replace_all(std::string_view text, std::string_view replacement) const;
  const std::string& where() const { return where_; }

 private:
  struct Code;
  std::shared_ptr<const Code> code_;
  std::string where_;
};

}  // namespace tilecheck::history
