#include "history/pattern.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>
#include <tilecheck/error.h>

#include <array>

#include "core/text.h"

namespace tilecheck::history {
namespace {

PCRE2_SPTR bytes_of(std::string_view text) { return reinterpret_cast<PCRE2_SPTR>(text.empty() ? "" : text.data()); }

std::string error_text(int code) {
  std::array<PCRE2_UCHAR, 256> message{};
  pcre2_get_error_message(code, message.data(), message.size());
  return reinterpret_cast<const char*>(message.data());
}

}  // namespace

struct Pattern::Code {
  std::unique_ptr<pcre2_code, decltype(&pcre2_code_free)> compiled{nullptr, pcre2_code_free};
  std::map<std::string, std::size_t> group_numbers;
};

std::string_view Captures::operator[](std::string_view name) const {
  const auto found = groups.find(name);
  return found == groups.end() ? std::string_view() : found->second;
}

Pattern::Pattern(std::string_view expression, std::string where) : where_(std::move(where)) {
  auto code = std::make_shared<Code>();
  int error = 0;
  PCRE2_SIZE offset = 0;
  code->compiled.reset(pcre2_compile(bytes_of(expression), expression.size(), 0, &error, &offset, nullptr));
  if (!code->compiled)
    throw InputError({.where = where_,
                      .what = str_cat(error_text(error), " at character ", offset, " of ", quote(expression)),
                      .fix = "correct the regular expression; a backslash makes a sign such as ( or [ literal"});
  std::uint32_t count = 0;
  std::uint32_t entry_size = 0;
  PCRE2_SPTR entry = nullptr;
  pcre2_pattern_info(code->compiled.get(), PCRE2_INFO_NAMECOUNT, &count);
  pcre2_pattern_info(code->compiled.get(), PCRE2_INFO_NAMEENTRYSIZE, &entry_size);
  pcre2_pattern_info(code->compiled.get(), PCRE2_INFO_NAMETABLE, static_cast<void*>(&entry));
  for (; count > 0; --count, entry += entry_size)  // Two bytes of group number, then the name.
    code->group_numbers[reinterpret_cast<const char*>(entry + 2)] = (entry[0] * 256U) + entry[1];
  code_ = std::move(code);
}

bool Pattern::has_group(const std::string& name) const { return code_->group_numbers.contains(name); }

std::optional<Captures> Pattern::search(std::string_view text) const {
  const std::unique_ptr<pcre2_match_data, decltype(&pcre2_match_data_free)> match(
      pcre2_match_data_create_from_pattern(code_->compiled.get(), nullptr), pcre2_match_data_free);
  const int status = pcre2_match(code_->compiled.get(), bytes_of(text), text.size(), 0, 0, match.get(), nullptr);
  if (status == PCRE2_ERROR_NOMATCH) return std::nullopt;
  if (status < 0)
    throw InputError({.where = where_,
                      .what = error_text(status) + " on the line " + quote(text),
                      .fix = "simplify the pattern; avoid one repeat inside another"});
  const PCRE2_SIZE* bounds = pcre2_get_ovector_pointer(match.get());
  Captures captures{.end = bounds[1]};
  for (const auto& [name, number] : code_->group_numbers)
    if (const PCRE2_SIZE begin = bounds[2 * number]; begin != PCRE2_UNSET)
      captures.groups[name] = text.substr(begin, bounds[(2 * number) + 1] - begin);
  return captures;
}

std::string Pattern::replace_all(std::string_view text, std::string_view replacement) const {
  constexpr std::uint32_t kOptions =
      PCRE2_SUBSTITUTE_GLOBAL | PCRE2_SUBSTITUTE_LITERAL | PCRE2_SUBSTITUTE_OVERFLOW_LENGTH;
  std::string result;
  PCRE2_SIZE length = text.size() + 1;
  int status = PCRE2_ERROR_NOMEMORY;
  while (status == PCRE2_ERROR_NOMEMORY) {  // That sets `length` to the room needed.
    result.resize(length);
    status = pcre2_substitute(code_->compiled.get(), bytes_of(text), text.size(), 0, kOptions, nullptr, nullptr,
                              bytes_of(replacement), replacement.size(), reinterpret_cast<PCRE2_UCHAR*>(result.data()),
                              &length);
  }
  if (status < 0) throw InputError({.where = where_, .what = error_text(status)});
  result.resize(length);
  return result;
}

}  // namespace tilecheck::history
