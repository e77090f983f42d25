#include "cli/late_library.h"

#include <dlfcn.h>
#include <tilecheck/error.h>
#include <tilecheck/version.h>

#include <filesystem>

#include "core/text.h"

namespace tilecheck::cli {
namespace {

// The command's search path would find it too, but a preloaded wrapper of dlopen, as a sanitizer has, hides that path.
std::filesystem::path library_folder() {
  Dl_info library{};
  const void* inside_library = version().data();
  return ::dladdr(inside_library, &library) == 0 ? "" : std::filesystem::path(library.dli_fname).parent_path();
}

}  // namespace

const void* late_entry_address(std::string_view name) {
  const std::string file = str_cat("libtilecheck-", name, "-", version(), ".so");
  void* library = ::dlopen((library_folder() / file).c_str(), RTLD_LAZY | RTLD_LOCAL);
  const void* entry = library == nullptr ? nullptr : ::dlsym(library, "kTilecheckEntry");
  if (entry == nullptr)
    throw InputError({.what = str_cat("a part of tilecheck cannot be loaded: ", ::dlerror()),
                      .fix = str_cat("install tilecheck again; ", file, " belongs beside libtilecheck.so")});
  return entry;
}

}  // namespace tilecheck::cli
