#include "device/driver/watchdog.h"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <filesystem>
#include <system_error>
#include <utility>

#include "core/text.h"

namespace tilecheck::driver {
namespace {

// A process may start another while it is being killed.
constexpr int kSweeps = 3;

// Through /proc, because programs such as timeout(1) leave the process group.
void kill_session(pid_t session) {
  ::kill(-session, SIGKILL);
  for (int sweep = 0; sweep < kSweeps; ++sweep) {
    std::error_code error;
    std::filesystem::directory_iterator entry("/proc", error);
    for (; !error && entry != std::filesystem::directory_iterator(); entry.increment(error)) {
      const auto process = static_cast<pid_t>(parse_integer(entry->path().filename().native()).value_or(0));
      if (process > 0 && ::getsid(process) == session) ::kill(process, SIGKILL);
    }
  }
}

// Any other descriptor would keep a pipe, or another driver's lifeline, from ending.
void keep_only(int lifeline, int lock) {
  const auto [low, high] = std::minmax({lifeline, lock < 0 ? lifeline : lock});
  if (low > 0) ::close_range(0, low - 1, 0);
  if (high > low + 1) ::close_range(low + 1, high - 1, 0);
  ::closefrom(high + 1);
}

// The forked child. The lifeline brings the session's id, and then ends when its parent closes it or dies.
[[noreturn]] void keep_watch(int lifeline, int lock, const std::string& folder) noexcept {
  sigset_t all;
  sigfillset(&all);
  ::sigprocmask(SIG_SETMASK, &all, nullptr);
  ::setsid();
  ::prctl(PR_SET_NAME, "driver-watchdog");
  keep_only(lifeline, lock);

  pid_t session = 0;
  if (::recv(lifeline, &session, sizeof session, MSG_WAITALL) == sizeof session) {
    char nothing = 0;
    ::recv(lifeline, &nothing, 1, 0);
    kill_session(session);
  }
  std::error_code ignored;
  std::filesystem::remove_all(folder, ignored);
  ::_exit(0);
}

}  // namespace

Watchdog::Watchdog(const std::string& folder, int lock) {
  std::array<int, 2> ends{};
  if (::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0)
    throw std::system_error(errno, std::generic_category());
  Descriptor its_end;
  its_end.reset(ends[1]);
  lifeline_.reset(ends[0]);
  process_ = ::fork();
  if (process_ < 0) throw std::system_error(errno, std::generic_category());
  if (process_ == 0) keep_watch(its_end.get(), lock, folder);
}

void Watchdog::watch(pid_t session) const { ::send(lifeline_.get(), &session, sizeof session, MSG_NOSIGNAL); }

void Watchdog::finish() {
  ::shutdown(lifeline_.get(), SHUT_WR);  // Unlike close(), this works while a forked child holds a copy.
  reap(std::exchange(process_, -1));
}

void reap(pid_t child) {
  while (child > 0 && ::waitpid(child, nullptr, 0) < 0 && errno == EINTR) {
  }
}

}  // namespace tilecheck::driver
