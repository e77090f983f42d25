// One streaming writer for JSON and CBOR, so that both hold the same tree.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

namespace tilecheck {

enum class TreeFormat { kJson, kJsonLine, kCbor };  // kJson is indented; kJsonLine has no line breaks.

//   out.begin_object().field("name", "ff1").key("shape").list(dims).end();
class TreeWriter {
 public:
  explicit TreeWriter(TreeFormat format) : format_(format) {}

  TreeWriter& begin_object() { return begin(true); }
  TreeWriter& begin_array() { return begin(false); }
  TreeWriter& end();
  TreeWriter& key(std::string_view name);
  TreeWriter& null();

  // Text, a bool or a number. Text that is not UTF-8 is cleaned, and a number that is not finite becomes null.
  template <class T>
  TreeWriter& value(const T& scalar) {
    if constexpr (std::is_same_v<T, bool>) {
      return write_bool(scalar);
    } else if constexpr (std::is_integral_v<T>) {
      return write_integer(static_cast<std::int64_t>(scalar));
    } else if constexpr (std::is_floating_point_v<T>) {
      return write_real(scalar);
    } else {
      return write_string(scalar);
    }
  }
  template <class T>
  TreeWriter& field(std::string_view name, const T& scalar) {
    return key(name).value(scalar);
  }
  template <class Range>
  TreeWriter& list(const Range& scalars) {
    begin_array();
    for (const auto& scalar : scalars) value(scalar);
    return end();
  }

  std::string take();  // The finished document. kJson ends with a line break.

 private:
  struct Level {
    bool object = false;
    bool empty = true;
    bool multiline = false;
  };

  TreeWriter& begin(bool object);
  TreeWriter& write_bool(bool scalar);
  TreeWriter& write_integer(std::int64_t scalar);
  TreeWriter& write_real(double scalar);
  TreeWriter& write_string(std::string_view scalar);
  void separate(bool on_own_line);
  void new_line();

  TreeFormat format_;
  std::string bytes_;
  std::vector<Level> levels_;
  bool after_key_ = false;
};

}  // namespace tilecheck
