#include "import/text/scan.h"

#include "core/text.h"
#include "core/text_file.h"

namespace tilecheck {
namespace {

constexpr std::string_view kNumberCharacters = "0123456789.eE+-";
constexpr double kLargestCount = 1e17;

}  // namespace

bool contains(std::string_view text, std::string_view part) { return text.find(part) != std::string_view::npos; }

std::optional<std::string_view> after(std::string_view text, std::string_view marker) {
  const std::size_t at = text.find(marker);
  if (at == std::string_view::npos) return std::nullopt;
  return text.substr(at + marker.size());
}

std::string_view until(std::string_view text, std::string_view ends) {
  return text.substr(0, text.find_first_of(ends));
}

std::string_view between(std::string_view text, std::string_view start, std::string_view end) {
  const std::string_view rest = after(text, start).value_or("");
  const std::size_t length = rest.find(end);
  return length == std::string_view::npos ? "" : rest.substr(0, length);
}

std::optional<double> number_after(std::string_view text, std::string_view marker) {
  const std::string_view rest = trim(after(text, marker).value_or(""));
  return parse_number(rest.substr(0, rest.find_first_not_of(kNumberCharacters)));
}

std::optional<double> number_before(std::string_view text, std::string_view marker) {
  if (!contains(text, marker)) return std::nullopt;
  const std::string_view head = trim(text.substr(0, text.find(marker)));
  return parse_number(head.substr(head.find_last_not_of("0123456789.") + 1));
}

std::vector<std::string_view> words_in(std::string_view text) {
  std::vector<std::string_view> words;
  for (text = trim(text); !text.empty(); text = trim(text.substr(words.back().size())))
    words.push_back(until(text, " \t"));
  return words;
}

std::int64_t require_count(std::optional<double> number, const std::string& where, std::string_view what) {
  if (!number || *number < 0 || *number > kLargestCount)
    throw InputError({where, str_cat("expected a number for ", what), "check that the file was written whole"});
  return static_cast<std::int64_t>(*number);
}

TextFile::TextFile(const std::string& path)
    : path_(path), text_(clean_utf8(read_text_file(path))), lines_(split(text_, '\n')) {}

std::string TextFile::where(std::size_t line_index) const { return str_cat(path_, ":", line_index + 1); }

void refuse_cut_file(const std::string& where, std::string_view lacking) {
  throw InputError({where, str_cat("is cut short or damaged: it lacks ", lacking), "write or copy the file again"});
}

std::string UniqueNames::take(std::string_view wanted) {
  const std::string& name = names_.emplace_back(wanted.empty() ? "unnamed" : wanted);
  const int uses = ++uses_[name];
  return uses == 1 ? name : take(str_cat(name, " #", uses));
}

}  // namespace tilecheck
