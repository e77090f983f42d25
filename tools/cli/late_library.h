// Cairo and the HTTP library bring two dozen others, and loading them would double the time that every command takes to
// start. So what needs them is in libraries of its own, which are loaded by the few commands that use them.
#pragma once

#include <string_view>

namespace tilecheck::cli {

// The address of the library's `kTilecheckEntry`. Throws InputError if the library cannot be loaded.
const void* late_entry_address(std::string_view name);

// As in `late_entry<decltype(plots::render)>("plots")`.
template <class Function>
Function* late_entry(std::string_view name) {
  return *static_cast<Function* const*>(late_entry_address(name));
}

}  // namespace tilecheck::cli
