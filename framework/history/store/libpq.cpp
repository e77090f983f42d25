#include "history/store/libpq.h"

#include <dlfcn.h>
#include <tilecheck/error.h>

#include "core/text.h"

namespace tilecheck::history {

void* libpq_symbol(const char* name) {
  void* library = ::dlopen("libpq.so.5", RTLD_NOW | RTLD_LOCAL);
  void* symbol = library == nullptr ? nullptr : ::dlsym(library, name);
  if (symbol == nullptr)
    throw InputError({.what = str_cat("a history on PostgreSQL needs libpq: ", ::dlerror()),
                      .fix = "install it, as with `apt-get install libpq5`"});
  return symbol;
}

const Libpq& libpq() {
  static const Libpq functions;
  return functions;
}

}  // namespace tilecheck::history
