#include "kernels/routines.h"

namespace tilecheck {

// simd/table.cpp defines each of these. CMakeLists.txt gives their compiler flags.
namespace portable {
extern const Routines kRoutines;
}
namespace avx2 {
extern const Routines kRoutines;
}
namespace avx512 {
extern const Routines kRoutines;
}
namespace avx512vnni {
extern const Routines kRoutines;
}

namespace {

const Routines*& routines_in_use() {
  static const Routines* in_use = runnable_routines().back();
  return in_use;
}

}  // namespace

const std::vector<const Routines*>& runnable_routines() {
  static const std::vector<const Routines*> kRunnable = [] {
    std::vector runnable{&portable::kRoutines};
#ifdef __x86_64__
    if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma")) return runnable;
    runnable.push_back(&avx2::kRoutines);
    if (!__builtin_cpu_supports("avx512f") || !__builtin_cpu_supports("avx512bw")) return runnable;
    runnable.push_back(&avx512::kRoutines);
    if (__builtin_cpu_supports("avx512vnni")) runnable.push_back(&avx512vnni::kRoutines);
#endif
    return runnable;
  }();
  return kRunnable;
}

const Routines& routines() { return *routines_in_use(); }

RoutinesInUse::RoutinesInUse(const Routines& chosen) { routines_in_use() = &chosen; }
RoutinesInUse::~RoutinesInUse() { routines_in_use() = runnable_routines().back(); }

}  // namespace tilecheck
