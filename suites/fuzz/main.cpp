// libFuzzer's entry. FUZZ_TARGET picks the parser.
#include <cstdint>
#include <cstdlib>

#include "fuzz/targets.h"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  static const char* const kName = std::getenv("FUZZ_TARGET");
  static const auto& target = tilecheck::suite::fuzz_targets().at(kName != nullptr ? kName : "");
  tilecheck::suite::feed(target, {reinterpret_cast<const char*>(data), size});
  return 0;
}
