// A PostgreSQL server of a test's own. It listens only on a socket in a temporary folder, and asks for passwords.
#pragma once

#include <sys/types.h>

#include "core/files.h"
#include "support/support.h"

namespace tilecheck::suite {

class PostgresServer {
 public:
  static bool is_installed();
  static constexpr const char* kAbsent = "PostgreSQL's server is not installed";
  static constexpr const char* kPassword = "owners-word";

  PostgresServer();
  PostgresServer(const PostgresServer&) = delete;
  PostgresServer& operator=(const PostgresServer&) = delete;
  ~PostgresServer();

  std::string new_database();  // Gives its address, for the owner.
  // Runs SQL there, and gives what it selects.
  static std::string sql(const std::string& address, const std::string& statements);

  void kill();   // Every process of it, with SIGKILL.
  void start();  // Waits until it has recovered.

 private:
  std::string address_of(const std::string& database) const;

  TemporaryFolder folder_;
  pid_t process_ = -1;
  int databases_ = 0;
};

}  // namespace tilecheck::suite
