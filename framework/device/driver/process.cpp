#include "device/driver/process.h"

#include <tilecheck/interrupt.h>

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstring>
#include <system_error>

#include "core/format.h"
#include "core/text.h"
#include "report/codec.h"

namespace tilecheck::driver {
namespace {

using Clock = std::chrono::steady_clock;

constexpr std::size_t kMostWordBytes = 4096, kMostWordLines = 20;
constexpr int kPollMilliseconds = 50;
constexpr Seconds kGrace{1};
constexpr const char* kBlank = " \t\r\n";

[[noreturn]] void fail_to_start(int error, bool not_found = false) {
  throw ProcessFailure{.what = str_cat("cannot be started: ", std::strerror(error)), .not_found = not_found};
}

void make_pipe(Descriptor& read_end, Descriptor& write_end) {
  std::array<int, 2> ends{};
  if (::pipe2(ends.data(), O_CLOEXEC) != 0) fail_to_start(errno);
  read_end.reset(ends[0]);
  write_end.reset(ends[1]);
}

std::vector<std::string> environment_with_board(const std::string& board) {
  constexpr std::string_view kBoard = "TILECHECK_BOARD=";
  std::vector<std::string> variables;
  for (char** variable = environ; *variable != nullptr; ++variable)
    if (!std::string_view(*variable).starts_with(kBoard)) variables.emplace_back(*variable);
  if (!board.empty()) variables.push_back(str_cat(kBoard, board));
  return variables;
}

std::vector<char*> null_terminated(std::vector<std::string>& texts) {
  std::vector<char*> pointers;
  for (std::string& text : texts) pointers.push_back(text.data());
  pointers.push_back(nullptr);
  return pointers;
}

// In a session of its own, which has no terminal to wait on for a password. The child's descriptors are `streams`.
pid_t spawn(std::vector<std::string> words, std::vector<std::string> variables, const std::vector<int>& streams) {
  const std::vector<char*> arguments = null_terminated(words), assignments = null_terminated(variables);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (int i = 0; i < std::ssize(streams); ++i) posix_spawn_file_actions_adddup2(&actions, streams[i], i);
  posix_spawn_file_actions_addclosefrom_np(&actions, static_cast<int>(streams.size()));
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  sigset_t none, all;
  sigemptyset(&none);
  sigfillset(&all);
  posix_spawnattr_setsigmask(&attributes, &none);
  posix_spawnattr_setsigdefault(&attributes, &all);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);

  pid_t child = -1;
  const int error = posix_spawnp(&child, arguments[0], &actions, &attributes, arguments.data(), assignments.data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) fail_to_start(error, true);
  return child;
}

// False if nothing came. The end of the stream closes it.
bool read_some(Descriptor& stream, std::string& text) {
  std::array<char, 1 << 16> buffer;
  const ssize_t count = ::read(stream.get(), buffer.data(), buffer.size());
  if (count > 0) text.append(buffer.data(), count);
  if (count == 0 || (count < 0 && errno != EINTR)) stream.reset();
  return count > 0;
}

ProcessFailure garbage(std::string_view text, const char* what) {
  return {str_cat("wrote ", quote(trim(text.substr(0, text.find('\n')))), what),
          "standard output takes one line of JSON for each request; print everything else to standard error"};
}

}  // namespace

Process::Process(const std::vector<std::string>& words, const std::string& folder, const std::string& board, int lock) {
  try {
    watchdog_.emplace(folder, lock);
  } catch (const std::system_error& error) {
    fail_to_start(error.code().value());
  }
  Descriptor childs_output, childs_errors;
  make_pipe(childs_input_, input_);
  make_pipe(output_, childs_output);
  make_pipe(errors_, childs_errors);
  ::fcntl(input_.get(), F_SETFL, O_NONBLOCK);
  child_ = spawn(words, environment_with_board(board), {childs_input_.get(), childs_output.get(), childs_errors.get()});
  watchdog_->watch(child_);
}

// The child is reaped last, so that its id cannot pass to another process while the watchdog uses it.
Process::~Process() {
  ::kill(-child_, SIGKILL);
  watchdog_->finish();
  reap(child_);
}

bool Process::has_exited() const {
  siginfo_t info{};
  return ::waitid(P_PID, child_, &info, WEXITED | WNOHANG | WNOWAIT) != 0 || info.si_pid != 0;
}

ProcessFailure Process::exit_failure() const {
  siginfo_t info{};
  if (::waitid(P_PID, child_, &info, WEXITED | WNOHANG | WNOWAIT) != 0) return {"ended"};
  if (info.si_code != CLD_EXITED)
    return {str_cat("was killed by signal ", info.si_status, " (", ::strsignal(info.si_status), ")")};
  return {.what = str_cat("exited with status ", info.si_status),
          .not_found = info.si_status == 126 || info.si_status == 127};
}

// Moves what can be moved on the three streams. False if the child had nothing more to say.
bool Process::pump(std::string_view& unsent, int milliseconds) {
  std::array<pollfd, 3> streams{
      {{unsent.empty() ? -1 : input_.get(), POLLOUT, 0}, {output_.get(), POLLIN, 0}, {errors_.get(), POLLIN, 0}}};
  if (::poll(streams.data(), streams.size(), milliseconds) <= 0) return false;
  if (streams[0].revents != 0)
    unsent.remove_prefix(std::max<ssize_t>(0, ::write(input_.get(), unsent.data(), unsent.size())));
  const bool answered = streams[1].revents != 0 && read_some(output_, received_);
  const bool spoke = streams[2].revents != 0 && read_some(errors_, words_);
  if (words_.size() > kMostWordBytes) words_.erase(0, words_.size() - kMostWordBytes);
  return answered || spoke;
}

bool Process::wait_for_exit(Seconds limit) {
  const auto start = Clock::now();
  for (std::string_view nothing; !has_exited(); received_.clear()) {
    if (Clock::now() - start > limit) return false;
    pump(nothing, 2);
  }
  return true;
}

void Process::refuse_unasked_output() {
  std::string_view nothing;
  if (answered_) pump(nothing, 0);
  received_.erase(0, received_.find_first_not_of(kBlank));
  if (!received_.empty()) throw garbage(received_, " after its last reply");
}

std::string Process::exchange(std::string line, Seconds limit) {
  refuse_unasked_output();
  line += '\n';
  std::string_view unsent = line;
  const auto start = Clock::now();
  for (std::size_t searched = 0;; searched = received_.size()) {
    InterruptScope::stop_if_asked();
    const bool gone = has_exited();
    const std::size_t before = received_.size();
    pump(unsent, gone ? 0 : kPollMilliseconds);
    const bool ended = !output_.is_open() || (gone && received_.size() == before);
    if (searched == 0) received_.erase(0, received_.find_first_not_of(kBlank));
    if (!received_.empty() && received_[0] != '{') throw garbage(received_, ", which is not a JSON object,");
    if (const std::size_t end = received_.find('\n', searched); end != std::string::npos) {
      std::string reply = received_.substr(0, end);
      received_.erase(0, end + 1);
      answered_ = true;
      return reply;
    }
    if (std::ssize(received_) > kMaxReportBytes) throw ProcessFailure{"wrote a line of more than 1 GiB"};
    if (ended) throw wait_for_exit(kGrace) ? exit_failure() : ProcessFailure{"closed its standard output"};
    if (Clock::now() - start > limit)
      throw ProcessFailure{str_cat("timed out after ", format_number(limit.count()), " s"),
                           "end each reply with a line break and flush it; if the driver needs longer, set "
                           "TILECHECK_DRIVER_TIMEOUT to more seconds",
                           false, true};
  }
}

bool Process::finish(Seconds limit) {
  input_.reset();
  return wait_for_exit(limit);
}

void Process::terminate() {
  input_.reset();
  ::kill(-child_, SIGTERM);
  wait_for_exit(kGrace);
}

std::string Process::last_words() {
  std::string_view nothing;
  for (int i = 0; i < 16 && pump(nothing, 0); ++i) received_.clear();
  const std::string text = clean_utf8(trim(words_));
  if (text.empty()) return "";
  const std::vector<std::string_view> lines = split(text, '\n');
  std::string tail;
  for (std::size_t i = lines.size() - std::min(lines.size(), kMostWordLines); i < lines.size(); ++i)
    tail += str_cat("\n    ", lines[i]);
  return tail;
}

}  // namespace tilecheck::driver
