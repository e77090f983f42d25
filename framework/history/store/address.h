// Where a history is: in a file, or on a PostgreSQL server.
#pragma once

#include <string>

namespace tilecheck::history {

// True for "postgresql://..." and "postgres://...". Throws InputError for what was meant as a server's address but is
// not one, which would otherwise become a file with a password in its name.
bool is_server_address(const std::string& address);

}  // namespace tilecheck::history
