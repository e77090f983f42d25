#include "kernels/threads.h"

#include <algorithm>
#include <atomic>
#include <exception>
#include <vector>

// Clang has no header for GNU OpenMP, and cannot compile its pragmas. GOMP_parallel is `#pragma omp parallel`.
extern "C" {
int omp_get_max_threads();
int omp_in_parallel();
void omp_set_num_threads(int threads);
// NOLINTNEXTLINE(readability-identifier-naming)
void GOMP_parallel(void (*function)(void*), void* argument, unsigned threads, unsigned flags);
}

namespace tilecheck {
namespace {

constexpr double kLeastStepsPerThread = 200'000;  // A few microseconds, which is what waking a thread takes.

// OpenMP orders what a team does after what came before it, and before what follows. ThreadSanitizer cannot see into
// that, so each side of a handover also counts it here.
void mark_handover() {
#ifdef __SANITIZE_THREAD__
  static std::atomic<std::int64_t> handovers;
  ++handovers;
#endif
}

struct SharedWork {
  const std::function<void(Range)>& work;
  Range whole;
  std::vector<std::exception_ptr> failures;  // One for each part.
  std::atomic<std::int64_t> next_part{};
};

void take_parts(void* argument) {
  mark_handover();
  auto& shared = *static_cast<SharedWork*>(argument);
  for (std::int64_t part = shared.next_part++; part < std::ssize(shared.failures); part = shared.next_part++) {
    try {
      shared.work(shared.whole.part(part, std::ssize(shared.failures)));
    } catch (...) {
      shared.failures[part] = std::current_exception();
    }
  }
  mark_handover();
}

}  // namespace

ThreadCount::ThreadCount(int threads) : outer_(current()) {
  if (threads > 0) omp_set_num_threads(threads);
}

ThreadCount::~ThreadCount() { omp_set_num_threads(outer_); }
int ThreadCount::current() { return omp_get_max_threads(); }

Range Range::part(std::int64_t index, std::int64_t parts) const {
  const std::int64_t least = count / parts, larger = count % parts;
  return {first + index * least + std::min(index, larger), least + (index < larger ? 1 : 0)};
}

void share_out(std::int64_t count, double steps, const std::function<void(Range)>& work) {
  const auto worthwhile = static_cast<std::int64_t>(std::min<double>(steps / kLeastStepsPerThread, kMaxThreads));
  const std::int64_t parts = std::min<std::int64_t>({count, worthwhile, ThreadCount::current()});
  if (parts <= 1 || omp_in_parallel() != 0) return work({0, count});
  SharedWork shared{work, {0, count}, std::vector<std::exception_ptr>(parts)};
  mark_handover();
  GOMP_parallel(take_parts, &shared, 0, 0);  // The whole team, since OpenMP ends the threads that it leaves out.
  mark_handover();
  for (const std::exception_ptr& failure : shared.failures)
    if (failure) std::rethrow_exception(failure);
}

}  // namespace tilecheck
