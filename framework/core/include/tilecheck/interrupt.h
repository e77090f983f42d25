// Stops a long call, as a program must when its user presses Ctrl-C.
//
//   InterruptScope scope([] { return stop_requested.load(); });
//   session.prepare();  // Throws Interrupted soon after the flag is set.
#pragma once

#include <chrono>
#include <functional>

#pragma GCC visibility push(default)
namespace tilecheck {

/// Thrown out of a call that was asked to stop. It is no std::exception, so that no handler of errors takes it for one.
struct Interrupted {};

/// While it lives, this thread's calls ask `should_stop` about twenty times a second: between ops, between blocks of a
/// file, and while they wait for a driver. A driver that was at work is ended, and starts again when it is next needed.
class InterruptScope {
 public:
  explicit InterruptScope(std::function<bool()> should_stop);
  InterruptScope(const InterruptScope&) = delete;
  InterruptScope& operator=(const InterruptScope&) = delete;
  ~InterruptScope();

  /// Throws Interrupted if the thread's innermost scope says so. A device of your own can call it as it works.
  static void stop_if_asked();

 private:
  std::function<bool()> should_stop_;
  std::chrono::steady_clock::time_point next_question_;
  InterruptScope* outer_;
};

}  // namespace tilecheck
#pragma GCC visibility pop
