// Everything that an import may skip or repair. Each is counted, so a partial import is visible.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "report/timeline/timeline.h"

namespace tilecheck::trace {

enum class Flaw : std::uint8_t {
  kCutShort,
  kMalformedEvent,
  kBadTime,
  kStrayEnd,
  kUnfinished,
  kTrailingText,
  kLostTime,
  kNegativeDuration,
  kLostKernel,
  kLostAllocation,
  kProfilerDropped,
  kProfilerFailed,
  kEventLimit,
  kUntracedGraph,
  kLostName,
  kOpenRange,
  kUnclosed,
  kBadBytes,
  kUnescapedText,
  kUnknownEscape,
  kUnpairedAsync,
  kUnreadableShapes,
  kPartialOverlap,
  kStreamOverlap,
  kKernelWithoutLaunch,
  kKernelOutside,
  kUnusedPhase,
};

class Notes {
 public:
  // `place` is kept for the first occurrence only.
  void add(Flaw flaw, const std::string& place = {}, std::int64_t count = 1);
  bool has(Flaw flaw) const { return !by_flaw_.empty() && by_flaw_[static_cast<std::size_t>(flaw)].count > 0; }
  [[nodiscard]] std::vector<ImportNote> list() const;

 private:
  std::vector<ImportNote> by_flaw_;
};

}  // namespace tilecheck::trace
