// Saved executables: a header, a Cap'n Proto message, and then the weights, which one message could not hold.
#pragma once

#include "device/graph_device.h"

namespace tilecheck {

struct ExecutableHeader {
  char magic[8] = {'\x89', 'T', 'C', 'K', 'E', 'X', 'E', '\n'};
  std::uint32_t version = 1;
  std::uint32_t checksum = 0;  // CRC-32 of all that follows the header.
  std::uint64_t message_bytes = 0;
  std::uint64_t weight_bytes = 0;
};

// The weights, and each tensor among them, start at a multiple of this.
inline constexpr std::uint64_t kWeightAlignment = 64;
constexpr std::uint64_t aligned_offset(std::uint64_t offset) {
  return (offset + kWeightAlignment - 1) / kWeightAlignment * kWeightAlignment;
}

bool looks_like_executable(std::string_view start);
void save_executable(const GraphExecutable& executable, const std::string& path);

// `options` gives the plug-ins of its custom ops.
CompiledGraph load_executable(const std::string& path, const Options& options);
// The report alone, which needs no plug-in.
Report executable_report(const std::string& path);
// From a message and weights whose checksum is not in question. `owner` keeps the weights alive.
CompiledGraph decode_executable(std::string_view message, std::string_view weights,
                                const std::shared_ptr<const void>& owner, const std::string& origin,
                                const Options& options);

}  // namespace tilecheck
