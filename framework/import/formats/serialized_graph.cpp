#include <cstring>

#include "core/files.h"
#include "import/importer.h"

namespace tilecheck {
namespace {

// The little-endian 32-bit number at this index, or all ones past the end.
std::uint32_t number_at(std::string_view bytes, std::size_t index) {
  std::uint32_t number = UINT32_MAX;
  if ((index + 1) * sizeof number <= bytes.size()) std::memcpy(&number, &bytes[index * sizeof number], sizeof number);
  return number;
}

// A Cap'n Proto message has no magic number. It starts with its count of segments less one and their sizes, padded to
// eight bytes. Then come the pointer to the root, which gives the root's size, and the root's first field, our version.
bool starts_like_graph(const FileStart& file) {
  constexpr std::uint32_t kMostSegments = 512, kDataWords = 1, kFewestPointers = 4, kFarFutureVersion = 100;
  const std::uint32_t last_segment = number_at(file.bytes, 0);
  if (last_segment >= kMostSegments) return false;
  const std::size_t root = (last_segment + 3) / 2 * std::size_t{2};
  const std::uint32_t size = number_at(file.bytes, root + 1), version = number_at(file.bytes, root + 2);
  return number_at(file.bytes, root) == 0 && (size & 0xFFFFU) == kDataWords && size >> 16U >= kFewestPointers &&
         version >= 1 && version <= kFarFutureVersion;
}

Report read_graph(const SourceFiles& files, const OpenOptions& /*options*/) {
  const std::string bytes = read_file(files.paths.front());
  try {
    return decode_graph(bytes);
  } catch (const InputError& error) {
    throw InputError({files.name, error.problem().what, error.problem().fix});
  }
}

const ImporterRegistration kSerializedGraph({.name = "graph",
                                             .summary = "a graph that tilecheck serialized in Cap'n Proto",
                                             .recognises = starts_like_graph,
                                             .read = read_graph});

}  // namespace
}  // namespace tilecheck
