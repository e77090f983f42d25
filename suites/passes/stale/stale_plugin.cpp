// What a plug-in that was built for another release looks like.
#include <cstdlib>

extern "C" const char* tilecheck_plugin(void* host) {
  if (host != nullptr) std::abort();  // Its registry would not be ours.
  return "0.0.1";
}
