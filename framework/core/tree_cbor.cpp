// libcbor's streaming decoder reads one header a call. Its item tree is avoided: that believes the counts in headers.
#include <cbor.h>

#include <cmath>

#include "core/tree_assembler.h"

namespace tilecheck {
namespace {

// One header, as the callbacks leave it. They only record, since no exception may cross C code.
struct Token {
  enum class Kind { kUnsupported, kNull, kBool, kUnsigned, kNegative, kReal, kString, kArray, kMap, kBreak, kTag };
  Kind kind = Kind::kUnsupported;
  std::uint64_t number = 0;
  double real = 0;
  std::string_view text{};
};
using Kind = Token::Kind;
constexpr std::uint64_t kUntilBreak = UINT64_MAX;

void record(void* token, const Token& value) { *static_cast<Token*>(token) = value; }

cbor_callbacks make_callbacks() {
  cbor_callbacks on = cbor_empty_callbacks;
  const auto positive = [](void* token, auto n) { record(token, {Kind::kUnsigned, n}); };
  const auto negative = [](void* token, auto n) { record(token, {Kind::kNegative, n}); };
  const auto real = [](void* token, auto value) { record(token, {.kind = Kind::kReal, .real = value}); };
  on.uint8 = positive, on.uint16 = positive, on.uint32 = positive, on.uint64 = positive;
  on.negint8 = negative, on.negint16 = negative, on.negint32 = negative, on.negint64 = negative;
  on.float2 = real, on.float4 = real, on.float8 = real;
  on.string = [](void* token, cbor_data data, auto size) {
    record(token, {.kind = Kind::kString, .text = {reinterpret_cast<const char*>(data), size}});
  };
  on.array_start = [](void* token, auto size) { record(token, {Kind::kArray, size}); };
  on.map_start = [](void* token, auto size) { record(token, {Kind::kMap, size}); };
  on.indef_array_start = [](void* token) { record(token, {Kind::kArray, kUntilBreak}); };
  on.indef_map_start = [](void* token) { record(token, {Kind::kMap, kUntilBreak}); };
  on.indef_break = [](void* token) { record(token, {Kind::kBreak}); };
  on.null = [](void* token) { record(token, {Kind::kNull}); };
  on.boolean = [](void* token, bool value) { record(token, {Kind::kBool, value ? 1U : 0U}); };
  on.tag = [](void* token, auto /*tag*/) { record(token, {Kind::kTag}); };
  return on;
}

class CborReader {
 public:
  CborReader(std::string_view bytes, TreeAssembler& tree) : bytes_(bytes), tree_(tree) {}

  void read_document() {
    read_value(next());
    if (at_ != bytes_.size()) fail("more bytes follow the document");
  }

 private:
  [[noreturn]] void fail(const char* what) const { tree_.fail(str_cat("is not valid CBOR at byte ", at_, ": ", what)); }

  // libcbor 0.8 adds a string's length to its header's size unchecked, so a length near 2^64 passes its own test.
  bool string_overruns(const Token& token) const { return token.text.size() > bytes_.size() - at_; }

  Token next() {
    static const cbor_callbacks kCallbacks = make_callbacks();
    Token token{Kind::kTag};
    while (token.kind == Kind::kTag) {
      if (at_ >= bytes_.size()) fail("it ends too soon");
      token = {};
      const auto* data = reinterpret_cast<cbor_data>(bytes_.data() + at_);
      const cbor_decoder_result result = cbor_stream_decode(data, bytes_.size() - at_, &kCallbacks, &token);
      if (result.status == CBOR_DECODER_NEDATA || string_overruns(token)) fail("it ends too soon");
      if (result.status != CBOR_DECODER_FINISHED) fail("malformed item");
      at_ += result.read;
    }
    return token;
  }

  void read_value(const Token& token) {
    switch (token.kind) {
      case Kind::kNull: return tree_.add_null();
      case Kind::kBool: return tree_.add_bool(token.number != 0);
      case Kind::kUnsigned: return tree_.add_unsigned(token.number);
      case Kind::kNegative:
        if (token.number > INT64_MAX) fail("an integer is out of range");
        return tree_.add_integer(-1 - static_cast<std::int64_t>(token.number));
      case Kind::kReal: return std::isfinite(token.real) ? tree_.add_real(token.real) : tree_.add_null();
      case Kind::kString:
        if (!is_utf8(token.text)) fail("a string is not UTF-8");
        return tree_.add_string(token.text);
      case Kind::kArray:
      case Kind::kMap: return read_container(token);
      default: fail("an item that JSON could not hold");
    }
  }

  void read_container(const Token& start) {
    tree_.open(start.kind == Kind::kMap ? FieldKind::kObject : FieldKind::kArray);
    for (std::uint64_t read = 0; read < start.number; ++read) {
      const Token token = next();
      if (token.kind == Kind::kBreak && start.number == kUntilBreak) break;
      if (start.kind == Kind::kMap && token.kind != Kind::kString) fail("a key is not a string");
      read_value(token);
      if (start.kind == Kind::kMap) read_value(next());
    }
    tree_.close();
  }

  std::string_view bytes_;
  TreeAssembler& tree_;
  std::size_t at_ = 0;
};

}  // namespace

Tree Tree::from_cbor(std::string_view bytes, std::string origin) {
  TreeAssembler tree(std::move(origin));
  CborReader(bytes, tree).read_document();
  return tree.finish();
}

}  // namespace tilecheck
