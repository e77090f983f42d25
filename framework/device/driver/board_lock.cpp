#include "device/driver/board_lock.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <tilecheck/error.h>
#include <tilecheck/interrupt.h>

#include <cstdio>
#include <cstring>
#include <filesystem>
#include <thread>
#include <utility>

#include "core/files.h"
#include "core/format.h"
#include "core/text.h"
#include "device/driver/settings.h"

namespace tilecheck::driver {
namespace {

constexpr Seconds kDefaultWait{3600}, kQuietWait{2}, kRetry{0.02};

// Not under TMPDIR, which often differs from job to job.
std::string lock_path(const std::string& board) {
  const std::string folder = environment("TILECHECK_LOCK_DIR");
  if (!folder.empty()) make_folders(folder);
  return str_cat(folder.empty() ? "/tmp" : folder, "/tilecheck-board-",
                 replace_all(replace_all(board, "%", "%25"), "/", "%2F"), ".lock");
}

// Linux refuses O_CREAT on another user's file in /tmp, so the file is made only if it is absent.
int open_lock_file(const std::string& path) {
  constexpr int kFlags = O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK;
  const int made = ::open(path.c_str(), kFlags | O_CREAT | O_EXCL, 0644);
  if (made >= 0) ::fchmod(made, 0644);
  return made >= 0 || errno != EEXIST ? made : ::open(path.c_str(), kFlags);
}

bool is_same_file(int first, int second) {
  struct stat a{}, b{};
  return ::fstat(first, &a) == 0 && ::fstat(second, &b) == 0 && a.st_dev == b.st_dev && a.st_ino == b.st_ino;
}

// Another driver of this process may hold the lock. Locking a copy of its descriptor succeeds at once, and shares it.
bool share_own_lock(Descriptor& file) {
  std::error_code unlisted;
  for (const auto& entry : std::filesystem::directory_iterator("/proc/self/fd", unlisted)) {
    const auto number = static_cast<int>(parse_integer(entry.path().filename().native()).value_or(-1));
    if (number == file.get() || !is_same_file(number, file.get())) continue;
    const int copy = ::fcntl(number, F_DUPFD_CLOEXEC, 0);
    if (is_same_file(copy, file.get()) && ::flock(copy, LOCK_EX | LOCK_NB) == 0) {
      file.reset(copy);
      return true;
    }
    ::close(copy);
  }
  return false;
}

void wait_for_lock(Descriptor& file, const std::string& board, const std::string& path) {
  const Seconds limit = seconds_from_environment("TILECHECK_BOARD_WAIT", kDefaultWait);
  const auto start = std::chrono::steady_clock::now();
  file.reset(open_lock_file(path));
  for (bool announced = false; !file.is_open() || ::flock(file.get(), LOCK_EX | LOCK_NB) != 0;) {
    if (!file.is_open() || errno != EWOULDBLOCK)
      throw DeviceError({path, str_cat("cannot lock the board ", quote(board), ": ", std::strerror(errno)),
                         "set TILECHECK_LOCK_DIR to a local folder that every job can write to"});
    if (share_own_lock(file)) return;
    const Seconds waited = std::chrono::steady_clock::now() - start;
    if (waited > limit)
      throw DeviceError(
          {path,
           str_cat("another job still holds the board ", quote(board), " after ", format_number(limit.count()), " s"),
           "set TILECHECK_BOARD_WAIT to more seconds"});
    if (waited > kQuietWait && !std::exchange(announced, true))
      std::fputs(str_cat("tilecheck: waiting for the board ", quote(board), " (", path, ")\n").c_str(), stderr);
    InterruptScope::stop_if_asked();
    std::this_thread::sleep_for(kRetry);
  }
}

}  // namespace

std::unique_ptr<const Descriptor> lock_board(const std::string& board) {
  auto file = std::make_unique<Descriptor>();
  wait_for_lock(*file, board, lock_path(board));
  return file;
}

}  // namespace tilecheck::driver
