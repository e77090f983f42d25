#include "kernels/nan_watch.h"

#include <atomic>
#include <cfenv>

#include "kernels/interpreter.h"

// What `#pragma omp parallel` compiles to, which clang cannot do for GNU OpenMP. With 0 threads, it takes the usual
// team. NOLINTNEXTLINE(readability-identifier-naming)
extern "C" void GOMP_parallel(void (*function)(void*), void* argument, unsigned threads, unsigned flags);

namespace tilecheck {
namespace {

void take_own_flag(void* any_raised) {
  if (std::fetestexcept(FE_INVALID) == 0) return;
  std::feclearexcept(FE_INVALID);
  *static_cast<std::atomic<bool>*>(any_raised) = true;
}

// Each thread has a flag of its own.
bool take_flags() {
  std::atomic<bool> any_raised = false;
  if (ThreadCount::current() == 1)
    take_own_flag(&any_raised);
  else
    GOMP_parallel(take_own_flag, &any_raised, 0, 0);
  return any_raised;
}

}  // namespace

bool meets_nan(const std::function<void()>& work) {
  take_flags();
  work();
  return take_flags();
}

}  // namespace tilecheck
