// The threads that kernels share their work out to. They are GNU OpenMP's, so OMP_NUM_THREADS sets their usual number.
#pragma once

#include <cstdint>
#include <functional>

namespace tilecheck {

inline constexpr int kMaxThreads = 256;

// For kernels on the calling thread, while this lives. 0 leaves the number as it is: every core, unless set otherwise.
class ThreadCount {
 public:
  explicit ThreadCount(int threads);
  ThreadCount(const ThreadCount&) = delete;
  ThreadCount& operator=(const ThreadCount&) = delete;
  ~ThreadCount();
  static int current();

 private:
  int outer_;
};

struct Range {
  std::int64_t first = 0, count = 0;

  std::int64_t end() const { return first + count; }
  // One of `parts` that are as near equal as can be.
  Range part(std::int64_t index, std::int64_t parts) const;
};

// Gives each thread a part of [0, count). `steps` is about how many multiply-adds or the like all of it takes: little
// work stays on the calling thread, and so does that of a call from within `work`.
void share_out(std::int64_t count, double steps, const std::function<void(Range)>& work);

}  // namespace tilecheck
