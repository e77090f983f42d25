// NVTX ranges, of which PyTorch's and PyProf's stand for operators.
#pragma once

#include "import/trace/draft.h"

namespace tilecheck::trace {

inline constexpr Nanoseconds kStillOpen = INT64_MAX;

struct NvtxRange {
  Nanoseconds start = 0, end = 0;
  Index text = 0, thread = 0;
};

// The draft must hold its kernels and their launches already.
void add_nvtx_ranges(std::vector<NvtxRange> ranges, const std::vector<std::string>& texts, Draft& draft,
                     Interner& intern);

}  // namespace tilecheck::trace
