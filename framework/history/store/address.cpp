#include "history/store/address.h"

#include <tilecheck/error.h>

#include "history/pattern.h"

namespace tilecheck::history {

// Neither error repeats the address: in a wrong one, a password could be anywhere.
bool is_server_address(const std::string& address) {
  static const Pattern valid(R"(^postgres(?:ql)?://(?:[^@/?]*@)?[^@]*$)", "the pattern of an address");
  static const Pattern intended(R"((?i)^\s*(?:[a-z][\w+:]*://|postgres\w*:|(?:host|dbname|user)=\S*\s)|password=)",
                                "the pattern of a mistyped address");
  if (valid.search(address)) return true;
  if (address.starts_with("postgresql://") || address.starts_with("postgres://"))
    throw InputError({.what = "the history's address has an '@' that does not end the user and the password",
                      .fix = "write @, / and ? in them as %40, %2F and %3F, or set PGUSER and PGPASSWORD"});
  if (intended.search(address))
    throw InputError({.what = "the history's address is neither a file nor a PostgreSQL URI",
                      .fix = "write it as postgresql://USER@HOST/DATABASE"});
  return false;
}

}  // namespace tilecheck::history
