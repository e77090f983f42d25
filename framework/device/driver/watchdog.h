// A small process that cleans up after a driver, even if this process is killed.
#pragma once

#include <sys/types.h>

#include <string>

#include "device/driver/descriptor.h"

namespace tilecheck::driver {

class Watchdog {
 public:
  // It keeps the descriptor `lock` (or -1) open until its work is done. Throws std::system_error.
  Watchdog(const std::string& folder, int lock);
  Watchdog(const Watchdog&) = delete;
  Watchdog& operator=(const Watchdog&) = delete;
  ~Watchdog() { finish(); }

  // The leader of the session whose processes it is to kill.
  void watch(pid_t session) const;
  // Has it kill them and remove the folder now, and waits for that.
  void finish();

 private:
  pid_t process_ = -1;
  Descriptor lifeline_;
};

void reap(pid_t child);

}  // namespace tilecheck::driver
