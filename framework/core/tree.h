// One reader for JSON and CBOR. A Field knows its file and its path in it, so every complaint says where.
// Trees stop at the reader: convert fields to typed structs at once.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace tilecheck {

inline constexpr int kMaxTreeDepth = 64;

enum class FieldKind : std::uint8_t { kNull, kBool, kInteger, kReal, kString, kArray, kObject };

// What to make of a bare NaN or Infinity, which JSON forbids and some tools write.
enum class NonFinite : std::uint8_t { kRefuse, kAsNull };

class Tree;

// A value in a Tree, valid while that lives. A getter throws InputError if the value is of another kind.
class Field {
 public:
  FieldKind kind() const;
  bool is_null() const { return kind() == FieldKind::kNull; }
  bool is_number() const { return kind() == FieldKind::kInteger || kind() == FieldKind::kReal; }

  bool as_bool() const;
  std::int64_t as_integer() const;  // Also from a real that is whole, such as 1e6.
  double as_number() const;
  std::string_view as_string() const;
  std::vector<std::int64_t> as_integers() const;
  std::vector<double> as_numbers() const;
  std::vector<std::string> as_strings() const;

  std::vector<Field> items() const;
  std::vector<std::pair<std::string_view, Field>> members() const;  // In the file's order.
  Field operator[](std::string_view key) const;                     // A member that must be there.
  std::optional<Field> find(std::string_view key) const;            // Nothing if absent or null.
  // For files that people type, where an unknown key is a misspelling.
  void allow_only(const std::vector<std::string>& keys) const;

  std::string location() const;  // "r.json: /compilation/ops/3/name"
  [[noreturn]] void fail(std::string what, std::string fix = "") const;

 private:
  friend class Tree;
  Field(const Tree& tree, std::size_t index) : tree_(&tree), index_(index) {}
  void require(FieldKind expected) const;

  const Tree* tree_;
  std::size_t index_;
};

class Tree {
 public:
  // `origin` names the source in errors. JSON may have a byte-order mark and comments, and be in UTF-16.
  static Tree from_json(std::string_view text, const std::string& origin, NonFinite non_finite = NonFinite::kRefuse);
  static Tree from_cbor(std::string_view bytes, std::string origin);
  Field root() const& { return {*this, 0}; }
  Field root() const&& = delete;

 private:
  friend class Field;
  friend class TreeAssembler;

  // Values lie in document order. An object's members alternate between key and value.
  struct Entry {
    FieldKind kind;
    std::uint32_t length;  // Of a string.
    union {
      std::int64_t integer;
      double real;
      std::size_t offset;  // Of a string in strings_.
      std::size_t end;     // Of a container: the index after its last entry.
    };
  };
  std::size_t next(std::size_t index) const;

  std::string origin_;
  std::vector<Entry> entries_;
  std::string strings_;
};

}  // namespace tilecheck
