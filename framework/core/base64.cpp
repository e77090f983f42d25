#include "core/base64.h"

#include <kj/encoding.h>

namespace tilecheck {

std::string to_base64(std::string_view bytes) {
  const kj::String text = kj::encodeBase64(kj::arrayPtr(bytes.data(), bytes.size()).asBytes());
  return {text.begin(), text.end()};
}

std::optional<std::string> from_base64(std::string_view text) {
  const auto bytes = kj::decodeBase64(kj::arrayPtr(text.data(), text.size()));
  if (bytes.hadErrors) return std::nullopt;
  return std::string(bytes.begin(), bytes.end());
}

}  // namespace tilecheck
