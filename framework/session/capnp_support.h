// What both of our Cap'n Proto formats need.
#pragma once

#include <capnp/message.h>
#include <capnp/serialize.h>
#include <tilecheck/error.h>

#include <cstring>
#include <string>
#include <vector>

namespace tilecheck {

// A subgraph is four levels of lists and structs, and a model may nest 64.
inline constexpr int kNestingLimit = 4 * 64 + 16;

inline std::string text_of(capnp::Text::Reader text) { return {text.begin(), text.size()}; }

// A setter would take a std::string only up to its first zero byte.
inline capnp::Text::Reader whole(const std::string& text) { return {text.c_str(), text.size()}; }

template <class T, class List>
std::vector<T> vector_of(List list) {
  std::vector<T> values;
  for (const auto item : list) {
    if constexpr (std::is_same_v<T, std::string>) {
      values.push_back(text_of(item));
    } else {
      values.push_back(item);
    }
  }
  return values;
}

template <class List, class Values>
void fill_list(List list, const Values& values) {
  for (unsigned i = 0; i < list.size(); ++i) {
    if constexpr (std::is_same_v<typename Values::value_type, std::string>) {
      list.set(i, whole(values[i]));
    } else {
      list.set(i, values[i]);
    }
  }
}

inline std::string bytes_of(capnp::MessageBuilder& message) {
  const kj::Array<capnp::word> words = capnp::messageToFlatArray(message);
  return {words.asChars().begin(), words.asChars().size()};
}

// Reading is lazy, so the whole conversion happens in here, where a bad pointer becomes an InputError.
template <class Root, class Convert>
auto read_message(std::string_view bytes, const std::string& origin, Convert convert) {
  // A copy, because a message must start on 8 bytes.
  kj::Array<capnp::word> words = kj::heapArray<capnp::word>(bytes.size() / sizeof(capnp::word));
  const auto corrupt = [&] {
    return InputError({.where = origin, .what = "is truncated or corrupt", .fix = "write it again"});
  };
  if (words.size() == 0 || bytes.size() % sizeof(capnp::word) != 0) throw corrupt();
  std::memcpy(words.asBytes().begin(), bytes.data(), bytes.size());
  try {
    capnp::FlatArrayMessageReader reader(
        words, {.traversalLimitInWords = 8 * words.size() + 1024, .nestingLimit = kNestingLimit});
    return convert(reader.getRoot<Root>());
  } catch (const kj::Exception&) {
    throw corrupt();
  }
}

}  // namespace tilecheck
