#include "core/tree_writer.h"

#include <cbor.h>

#include <cmath>
#include <utility>

#include "core/text.h"

namespace tilecheck {
namespace {

// Calls one of libcbor's encoders. Nine bytes hold any header.
template <class Encoder, class... Value>
void append_cbor(std::string& bytes, Encoder encode, Value... value) {
  unsigned char header[9];
  const std::size_t size = encode(value..., header, sizeof header);
  bytes.append(reinterpret_cast<const char*>(header), size);
}

void append_json_string(std::string& json, std::string_view text) {
  json += '"';
  for (const char c : text) {
    if (c == '"' || c == '\\') {
      json += {'\\', c};
    } else if (c == '\n') {
      json += "\\n";
    } else if (static_cast<unsigned char>(c) < 0x20) {
      json += fmt::format("\\u{:04x}", static_cast<int>(c));
    } else {
      json += c;
    }
  }
  json += '"';
}

}  // namespace

void TreeWriter::new_line() { bytes_.append("\n").append(2 * levels_.size(), ' '); }

void TreeWriter::separate(bool on_own_line) {
  if (std::exchange(after_key_, false) || format_ == TreeFormat::kCbor || levels_.empty()) return;
  Level& level = levels_.back();
  const bool first = std::exchange(level.empty, false);
  if (!first) bytes_ += ',';
  if (format_ != TreeFormat::kJson) return;
  if (on_own_line) {
    level.multiline = true;
    new_line();
  } else if (!first) {
    bytes_ += ' ';
  }
}

TreeWriter& TreeWriter::begin(bool object) {
  separate(true);
  if (format_ == TreeFormat::kCbor) {
    append_cbor(bytes_, object ? cbor_encode_indef_map_start : cbor_encode_indef_array_start);
  } else {
    bytes_ += object ? '{' : '[';
  }
  levels_.push_back({.object = object});
  return *this;
}

TreeWriter& TreeWriter::end() {
  const Level level = levels_.back();
  levels_.pop_back();
  if (format_ == TreeFormat::kCbor) {
    append_cbor(bytes_, cbor_encode_break);
  } else {
    if (level.multiline) new_line();
    bytes_ += level.object ? '}' : ']';
  }
  return *this;
}

TreeWriter& TreeWriter::key(std::string_view name) {
  separate(true);
  after_key_ = true;
  write_string(name);
  if (format_ != TreeFormat::kCbor) bytes_ += format_ == TreeFormat::kJson ? ": " : ":";
  after_key_ = true;
  return *this;
}

TreeWriter& TreeWriter::null() {
  separate(false);
  if (format_ == TreeFormat::kCbor) {
    append_cbor(bytes_, cbor_encode_null);
  } else {
    bytes_ += "null";
  }
  return *this;
}

TreeWriter& TreeWriter::write_bool(bool scalar) {
  separate(false);
  if (format_ == TreeFormat::kCbor) {
    append_cbor(bytes_, cbor_encode_bool, scalar);
  } else {
    bytes_ += scalar ? "true" : "false";
  }
  return *this;
}

TreeWriter& TreeWriter::write_integer(std::int64_t scalar) {
  separate(false);
  if (format_ != TreeFormat::kCbor) {
    bytes_ += std::to_string(scalar);
  } else if (scalar >= 0) {
    append_cbor(bytes_, cbor_encode_uint, static_cast<std::uint64_t>(scalar));
  } else {
    append_cbor(bytes_, cbor_encode_negint, static_cast<std::uint64_t>(-(scalar + 1)));
  }
  return *this;
}

TreeWriter& TreeWriter::write_real(double scalar) {
  if (!std::isfinite(scalar)) return null();
  if (std::abs(scalar) < 9e15 && scalar == std::floor(scalar)) return write_integer(static_cast<std::int64_t>(scalar));
  separate(false);
  if (format_ == TreeFormat::kCbor) {
    append_cbor(bytes_, cbor_encode_double, scalar);
  } else {
    str_append(bytes_, scalar);
  }
  return *this;
}

TreeWriter& TreeWriter::write_string(std::string_view scalar) {
  if (!is_utf8(scalar)) return write_string(clean_utf8(scalar));
  separate(false);
  if (format_ == TreeFormat::kCbor) {
    append_cbor(bytes_, cbor_encode_string_start, scalar.size());
    bytes_ += scalar;
  } else {
    append_json_string(bytes_, scalar);
  }
  return *this;
}

std::string TreeWriter::take() {
  if (format_ == TreeFormat::kJson) bytes_ += '\n';
  return std::move(bytes_);
}

}  // namespace tilecheck
