// What the tests of drivers share.
#pragma once

#include <tilecheck/session.h>

#include <cstdlib>

#include "core/files.h"
#include "core/text.h"
#include "support/support.h"

namespace tilecheck::suite {

inline constexpr const char* kSystemPython = "/usr/bin/python3";

inline std::string python_command(const std::string& relative) {
  return str_cat(kSystemPython, " -B '", source_path(relative), "'");
}
inline std::string mock_command() { return python_command("suites/device/driver_mock.py"); }
// `about` is JSON to merge into its description.
inline std::string mock_device(const std::string& about = "{}") {
  return str_cat("driver:", mock_command(), " '", about, "'");
}

// Stands in for ssh. The driver works in `folder`, and every path below `hidden` that we send it leads nowhere.
inline std::string remote_device(const std::string& command, const std::string& folder, const std::string& hidden) {
  write_file(folder + "/enter",
             str_cat("cd '", folder, "' && TMPDIR=. exec \"$@\" < <(sed -u 's|", hidden, "|/nowhere|g')\n"));
  return str_cat("driver:bash '", folder, "/enter' ", command);
}
inline std::string relayed(const std::string& command) {
  return python_command("tools/drivers/relay.py") + " " + command;
}

inline Session prepared(const Model& model, const std::string& device, const Options& options = {}) {
  Session session(model, device, options);
  session.prepare();
  return session;
}

template <class Kind>
auto Fails(const std::string& pattern) {
  return ::testing::ThrowsMessage<Kind>(::testing::ContainsRegex(pattern));
}

class ScopedVariable {
 public:
  ScopedVariable(const char* name, const std::string& value) : name_(name) {
    if (const char* old = std::getenv(name)) old_ = old;
    ::setenv(name, value.c_str(), 1);
  }
  ScopedVariable(const ScopedVariable&) = delete;
  ScopedVariable& operator=(const ScopedVariable&) = delete;
  ~ScopedVariable() { old_ ? ::setenv(name_, old_->c_str(), 1) : ::unsetenv(name_); }

 private:
  const char* name_;
  std::optional<std::string> old_;
};

}  // namespace tilecheck::suite
