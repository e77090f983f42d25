// One life of a driver's process: requests, replies and what its failures mean.
#pragma once

#include <tilecheck/device.h>

#include "core/files.h"
#include "core/tree.h"
#include "core/tree_writer.h"
#include "device/driver/process.h"

namespace tilecheck::driver {

inline constexpr int kProtocolVersion = 1;

struct Launch {
  std::string label;  // The device as the user named it.
  std::string board;
  // The command. It may first put files in the folder, which lasts as long as the process.
  std::function<std::vector<std::string>(const std::string& folder)> words;
};

// The reply to describe.
struct Description {
  DeviceInfo info;
  std::string folder{};  // On its own machine, if it cannot see our files.
  std::optional<std::string> sample{};
  bool writes_sample = false;
  // For finding faults.
  std::vector<std::string> passes{};                 // Those that passes.NAME switches, in their order.
  std::map<std::string, std::string> unoptimised{};  // The options that switch all optimisation off.
  std::map<std::string, std::string> versions{};
  std::string script{};  // Python that runs a model without tilecheck.
};

// The process died or fell silent. After any other DeviceError, it had answered.
class DriverLost : public DeviceError {
 public:
  DriverLost(Problem problem, bool timed_out) : DeviceError(std::move(problem)), timed_out_(timed_out) {}
  bool timed_out() const { return timed_out_; }

 private:
  bool timed_out_;
};

struct Request {
  explicit Request(std::string request_name);
  std::string name;
  TreeWriter fields{TreeFormat::kJsonLine};  // An open object.
  std::optional<Seconds> limit{};            // By default TILECHECK_DRIVER_TIMEOUT.
};

// The words for capabilities, in the order of their bits.
std::vector<std::string> capability_words(unsigned capabilities);

class Connection {
 public:
  // Takes the board, starts the process and has it describe itself.
  explicit Connection(const Launch& launch);
  Connection(const Connection&) = delete;
  Connection& operator=(const Connection&) = delete;
  ~Connection();

  const Description& description() const { return description_; }
  const std::string& local_folder() const { return folder_.path(); }
  bool is_alive() const { return process_.has_value(); }

  // Gives the reply to `read`. An InputError from that means a wrong reply, and becomes a DeviceError. After any
  // DeviceError the process is gone. A refusal by the driver is a CompileError or an InputError, and leaves it running.
  void ask(Request request, const std::function<void(const Field&)>& read = nullptr);
  [[noreturn]] void fail(const std::string& what, const std::string& fix = "", bool unavailable = false);
  // Closes its input. False if it then had to be killed.
  bool close();

 private:
  Problem end_process(const std::string& what, const std::string& fix);
  void throw_if_error(const std::string& request, const Field& reply);

  std::string label_;
  std::unique_ptr<const Descriptor> lock_;
  TemporaryFolder folder_;
  std::optional<Process> process_;
  Description description_;
};

}  // namespace tilecheck::driver
