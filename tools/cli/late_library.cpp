#include "cli/late_library.h"

#include <dlfcn.h>
#include <tilecheck/error.h>
#include <tilecheck/version.h>

#include "core/text.h"

namespace tilecheck::cli {

const void* late_entry_address(std::string_view name) {
  const std::string file = str_cat("libtilecheck-", name, "-", version(), ".so");
  void* library = ::dlopen(file.c_str(), RTLD_LAZY | RTLD_LOCAL);
  const void* entry = library == nullptr ? nullptr : ::dlsym(library, "kTilecheckEntry");
  if (entry == nullptr)
    throw InputError({.what = str_cat("a part of tilecheck cannot be loaded: ", ::dlerror()),
                      .fix = str_cat("install tilecheck again; ", file, " belongs beside libtilecheck.so")});
  return entry;
}

}  // namespace tilecheck::cli
