#include <nlohmann/json.hpp>

#include "core/text_file.h"
#include "core/tree_assembler.h"

namespace tilecheck {
namespace {

// nlohmann's SAX interface, whose own tree is never built: it recurses without limit.
struct JsonEvents {
  TreeAssembler& tree;

  bool null() { return tree.add_null(), true; }
  bool boolean(bool value) { return tree.add_bool(value), true; }
  bool number_integer(std::int64_t value) { return tree.add_integer(value), true; }
  bool number_unsigned(std::uint64_t value) { return tree.add_unsigned(value), true; }
  bool number_float(double value, const std::string& /*text*/) { return tree.add_real(value), true; }
  bool string(const std::string& value) { return tree.add_string(value), true; }
  bool key(const std::string& value) { return string(value); }
  static bool binary(const nlohmann::json::binary_t& /*value*/) { return false; }
  bool start_object(std::size_t /*size*/) { return tree.open(FieldKind::kObject), true; }
  bool start_array(std::size_t /*size*/) { return tree.open(FieldKind::kArray), true; }
  bool end_object() { return tree.close(), true; }
  bool end_array() { return tree.close(), true; }
  bool parse_error(std::size_t /*position*/, const std::string& /*token*/, const std::exception& error) {
    const std::string_view message = error.what();
    tree.fail("is not valid JSON: " + clean_utf8(message.substr(message.find("] ") + 2, 300)));
  }
};

}  // namespace

Tree Tree::from_json(std::string_view text, std::string origin) {
  TreeAssembler tree(std::move(origin));
  const std::string clean = normalise_text(text);
  if (trim(clean).empty()) tree.fail("is empty");
  if (clean.find('\0') != std::string::npos) tree.fail("is not valid JSON: it holds a zero byte");
  JsonEvents events{tree};
  nlohmann::json::sax_parse(clean, &events, nlohmann::json::input_format_t::json, /*strict=*/true,
                            /*ignore_comments=*/true);
  return tree.finish();
}

}  // namespace tilecheck
