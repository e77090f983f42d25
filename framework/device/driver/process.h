// A child process that is spoken to in lines, and that never outlives this one.
#pragma once

#include <sys/types.h>

#include <chrono>
#include <optional>
#include <string>
#include <vector>

#include "device/driver/watchdog.h"

namespace tilecheck::driver {

using Seconds = std::chrono::duration<double>;

// Why an exchange gave no line.
struct ProcessFailure {
  std::string what;  // "exited with status 1"
  std::string fix{};
  bool not_found = false;  // The command, or one that it wraps, could not be started.
  bool timed_out = false;
};

class Process {
 public:
  // A watchdog ends everything that the command starts, and removes `folder`, even if this process is killed. It keeps
  // the descriptor `lock` (or -1) open until then. The command gets `board` as TILECHECK_BOARD. Throws ProcessFailure.
  Process(const std::vector<std::string>& words, const std::string& folder, const std::string& board, int lock);
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process();

  // Writes a line and reads one, which must start like a JSON object. Throws ProcessFailure.
  std::string exchange(std::string line, Seconds limit);
  // Closes its input. False if it is still there after that long.
  bool finish(Seconds limit);
  // Sends SIGTERM and waits briefly, so that it can let go of a board.
  void terminate();
  // The end of what it wrote to standard error, indented.
  std::string last_words();

 private:
  bool has_exited() const;
  bool wait_for_exit(Seconds limit);
  ProcessFailure exit_failure() const;
  bool pump(std::string_view& unsent, int milliseconds);
  void refuse_unasked_output();

  std::optional<Watchdog> watchdog_;
  pid_t child_ = -1;
  // Holding the child's end of its input too means that a write never raises SIGPIPE.
  Descriptor input_, childs_input_, output_, errors_;
  std::string received_, words_;
  bool answered_ = false;
};

}  // namespace tilecheck::driver
