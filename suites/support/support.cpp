#include "support/support.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include "core/files.h"

namespace tilecheck::suite {

std::string source_path(const std::string& relative) { return SOURCE_FOLDER "/" + relative; }
std::string build_path(const std::string& relative) { return BUILD_FOLDER "/" + relative; }

std::string shared_path(const std::string& relative) {
  const char* folder = std::getenv("TILECHECK_SHARED");
  return (folder != nullptr ? folder : source_path("../shared")) + "/" + relative;
}

bool exists(const std::string& path) { return file_exists(path); }
bool everything_is_required() { return std::getenv("TILECHECK_REQUIRE_ALL") != nullptr; }

CommandResult run_program(const std::vector<std::string>& arguments, const std::vector<std::string>& environment) {
  // No test may reach the history of whoever runs it.
  std::vector<std::string> words{"env", "-u", "TILECHECK_DB"};
  words.insert(words.end(), environment.begin(), environment.end());
  words.insert(words.end(), arguments.begin(), arguments.end());
  std::vector<char*> argv;
  for (std::string& word : words) argv.push_back(word.data());
  argv.push_back(nullptr);

  const TemporaryFolder folder;
  const std::string out = folder / "out", err = folder / "err";
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, out.c_str(), O_WRONLY | O_CREAT, 0600);
  posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, err.c_str(), O_WRONLY | O_CREAT, 0600);
  pid_t child = 0;
  const int failure = posix_spawnp(&child, "env", &actions, nullptr, argv.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (failure != 0) throw InternalError("cannot start " + arguments.front());
  int status = 0;
  ::waitpid(child, &status, 0);
  return {WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status), read_file(out), read_file(err)};
}

CommandResult run_tilecheck(std::vector<std::string> arguments, const std::vector<std::string>& environment) {
  arguments.insert(arguments.begin(), build_path("tilecheck"));
  return run_program(arguments, environment);
}

}  // namespace tilecheck::suite
