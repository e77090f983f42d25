#include <algorithm>
#include <utility>

#include "core/checked_simdjson.h"
#include "core/text_file.h"
#include "core/tree_assembler.h"

namespace tilecheck {
namespace {

namespace json = simdjson::ondemand;

// The index after the string that starts at `quote_at`.
std::size_t end_of_string(std::string_view text, std::size_t quote_at) {
  std::size_t at = quote_at + 1;
  while (at < text.size() && text[at] != '"') at += text[at] == '\\' ? 2 : 1;
  return at + 1;
}

// People put comments in the files that they type, and simdjson takes none. Lines keep their numbers.
void blank_comments(std::string& text) {
  for (std::size_t at = text.find_first_of("\"/"); at < text.size(); at = text.find_first_of("\"/", at)) {
    if (text[at] == '"') {
      at = end_of_string(text, at);
      continue;
    }
    const bool to_line_end = text.compare(at, 2, "//") == 0;
    const std::size_t close = text.compare(at, 2, "/*") == 0 ? text.find("*/", at + 2) : std::string::npos;
    if (!to_line_end && close == std::string::npos) return;  // The parser says what is wrong.
    for (const std::size_t end = to_line_end ? std::min(text.find('\n', at), text.size()) : close + 2; at < end; ++at)
      if (text[at] != '\n') text[at] = ' ';
  }
}

class JsonReader {
 public:
  JsonReader(std::string text, const std::string& origin, NonFinite non_finite)
      : tree_(origin), text_(std::move(text)), non_finite_(non_finite) {
    if (trim(text_).empty()) tree_.fail("is empty");
    if (text_.find('/') != std::string::npos) blank_comments(text_);
    require_utf8_lines(text_, origin);
    // In an array, a lone scalar is a value like any other, and text after the root is an error.
    text_ = str_cat('[', text_, ']');
    text_.reserve(text_.size() + simdjson::SIMDJSON_PADDING);
  }

  Tree read() {
    try {
      document_ = parser_.iterate(text_.data(), text_.size(), text_.capacity());
      position_ = text_.data();
      bool has_root = false;
      for (json::value root : document_.get_array()) {
        if (std::exchange(has_root, true)) fail("there is text after its end");
        add(root);
      }
      const char* rest = nullptr;
      if (!has_root || document_.current_location().get(rest) == simdjson::SUCCESS) fail("its brackets do not match");
    } catch (const simdjson::simdjson_error& error) {
      if (error.error() == simdjson::MEMALLOC) throw std::bad_alloc();
      fail(error.what());
    }
    return tree_.finish();
  }

 private:
  // The assembler limits the depth.
  void add(json::value value) {
    const std::string_view token = trim(value.raw_json_token());
    position_ = token.data();
    if (token.starts_with('{')) {
      tree_.open(FieldKind::kObject);
      for (json::field member : value.get_object()) {
        tree_.add_string(member.unescaped_key().value());
        add(member.value());
      }
      tree_.close();
    } else if (token.starts_with('[')) {
      tree_.open(FieldKind::kArray);
      for (json::value item : value.get_array()) add(item);
      tree_.close();
    } else if (token.starts_with('"')) {
      tree_.add_string(value.get_string().value());
    } else {
      add_scalar(token);
    }
  }

  void add_scalar(std::string_view token) {
    const bool is_non_finite = token == "NaN" || token == "-NaN" || token == "Infinity" || token == "-Infinity";
    if (token == "true" || token == "false") {
      tree_.add_bool(token == "true");
    } else if (token == "null" || (is_non_finite && non_finite_ == NonFinite::kAsNull)) {
      tree_.add_null();
    } else if (const auto integer = parse_integer(token)) {
      tree_.add_integer(*integer);
    } else if (const auto real = parse_number(token)) {
      tree_.add_real(*real);
    } else {
      fail("expected a value, found " + quote(token));
    }
  }

  [[noreturn]] void fail(const std::string& what) const {
    const std::string line =
        position_ == nullptr ? "" : str_cat(" at or after line ", 1 + std::count(text_.c_str(), position_, '\n'));
    tree_.fail(str_cat("is not valid JSON", line, ": ", what));
  }

  TreeAssembler tree_;
  std::string text_;
  NonFinite non_finite_;
  json::parser parser_;
  json::document document_;
  const char* position_ = nullptr;  // Of the latest value.
};

}  // namespace

Tree Tree::from_json(std::string_view text, const std::string& origin, NonFinite non_finite) {
  return JsonReader(normalise_text(text), origin, non_finite).read();
}

}  // namespace tilecheck
