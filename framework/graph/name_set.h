#pragma once

#include <array>
#include <string>

#include "core/name_table.h"

namespace tilecheck {

// Hands out names that are not yet taken: "a", then "a#2". An op and a tensor may have the same name, and often do, so
// one table serves both.
class NameSet {
 public:
  enum class Of : std::uint8_t { kOp, kTensor };

  void reserve(std::size_t names) { uses_.reserve(names); }
  std::string take(Of kind, const std::string& wanted);

 private:
  static constexpr std::size_t kFirstBlockBytes = 128;  // Most bodies are small, and there may be many.

  int& uses_of(Of kind, const std::string& name);

  std::pmr::monotonic_buffer_resource characters_{kFirstBlockBytes};
  NameTable<std::array<int, 2>> uses_;
};

}  // namespace tilecheck
