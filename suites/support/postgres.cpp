#include "support/postgres.h"

#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <sstream>
#include <thread>
#include <utility>

#include "core/text.h"

namespace tilecheck::suite {
namespace {

using Arguments = std::vector<std::string>;

std::string postgres_program(const std::string& name) {
  static const std::string kFolder(trim(run_program({"pg_config", "--bindir"}).out));
  return kFolder + "/" + name;
}

// The server refuses to run as root, and must not outlive a test that is killed.
Arguments as_server(const std::string& program, const Arguments& arguments) {
  Arguments words{"setpriv", "--pdeathsig", "QUIT"};
  if (::getuid() == 0) words.insert(words.end(), {"--reuid", "postgres", "--regid", "postgres", "--clear-groups"});
  words.insert(words.end(), {"env", "-C", "/", postgres_program(program)});
  words.insert(words.end(), arguments.begin(), arguments.end());
  return words;
}

std::string output_of(const Arguments& words) {
  const CommandResult result = run_program(words);
  if (result.status != 0) throw std::runtime_error(str_cat(join(words, " "), " failed: ", result.err));
  return std::string(trim(result.out));
}

pid_t start_in_background(Arguments words) {
  std::vector<char*> pointers(words.size() + 1, nullptr);
  for (std::size_t i = 0; i < words.size(); ++i) pointers[i] = words[i].data();
  pid_t child = -1;
  if (posix_spawnp(&child, pointers[0], nullptr, nullptr, pointers.data(), environ) != 0)
    throw std::runtime_error("cannot start " + words[0]);
  return child;
}

}  // namespace

bool PostgresServer::is_installed() { return exists(postgres_program("postgres")); }

PostgresServer::PostgresServer() {
  write_file(folder_ / "password", kPassword);
  if (::getuid() == 0) output_of({"chown", "-R", "postgres", folder_.path()});
  output_of(as_server("initdb", {"--no-sync", "--auth=scram-sha-256", "--username=owner", "--encoding=UTF8",
                                 "--locale=C", "--pwfile", folder_ / "password", folder_ / "data"}));
  start();
}

PostgresServer::~PostgresServer() {
  if (process_ < 0) return;
  ::kill(process_, SIGQUIT);
  ::waitpid(process_, nullptr, 0);
}

std::string PostgresServer::address_of(const std::string& database) const {
  return str_cat("postgresql://owner:", kPassword, "@/", database, "?port=5432&host=", folder_.path());
}

std::string PostgresServer::new_database() {
  const std::string name = str_cat("history", ++databases_);
  sql(address_of("postgres"), "CREATE DATABASE " + name);
  return address_of(name);
}

std::string PostgresServer::sql(const std::string& address, const std::string& statements) {
  return output_of({postgres_program("psql"), "--no-psqlrc", "-At", "-c", statements, address});
}

void PostgresServer::kill() {
  ::kill(process_, SIGSTOP);  // So that it starts no other.
  std::istringstream children(read_file(str_cat("/proc/", process_, "/task/", process_, "/children")));
  for (pid_t child = 0; children >> child;) ::kill(child, SIGKILL);
  ::kill(process_, SIGKILL);
  ::waitpid(std::exchange(process_, -1), nullptr, 0);
}

void PostgresServer::start() {
  constexpr int kMostTries = 1200;
  for (int tries = 0; tries < kMostTries; ++tries) {
    // It gives up while a killed server's processes still hold the shared memory.
    if (process_ < 0 || ::waitpid(process_, nullptr, WNOHANG) != 0)
      process_ = start_in_background(as_server(
          "postgres", {"-D", folder_ / "data", "-k", folder_.path(), "-p", "5432", "-c", "listen_addresses=", "-c",
                       "log_min_messages=panic", "-c", "dynamic_shared_memory_type=mmap"}));
    if (run_program({postgres_program("pg_isready"), "-d", address_of("postgres")}).status == 0) return;
    std::this_thread::sleep_for(std::chrono::milliseconds(50));
  }
  throw std::runtime_error("PostgreSQL did not start");
}

}  // namespace tilecheck::suite
