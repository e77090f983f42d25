// The Device behind driver:COMMAND and the real compilers. docs/drivers.md has the protocol.
#pragma once

#include <mutex>

#include "device/driver/shared_folder.h"

namespace tilecheck::driver {

class DriverDevice final : public Device, public std::enable_shared_from_this<DriverDevice> {
 public:
  explicit DriverDevice(Launch launch);
  ~DriverDevice() override;

  DeviceInfo info() const override { return description_.info; }
  std::unique_ptr<Executable> compile(const Model& model, const Options& options) override;
  void check(const Model& model, const Options& options) override;

  // Compiles and runs once, and asks for no report. The limit is for each of the two.
  Tensors results(const Model& model, const Options& options, const Tensors& inputs, Seconds limit);

  const Description& description() const { return description_; }
  Model ask_for_sample();
  // For testing a driver: direct use of its connection. The compiled model is forgotten.
  void with_connection(const std::function<void(Connection&)>& use);

 private:
  class Compiled;
  enum class Purpose : std::uint8_t { kEverything, kCheckOnly, kResultsOnly };

  Connection& connection();
  std::vector<TensorInfo> load(const Model& model, const Options& options, Purpose purpose,
                               std::optional<Seconds> limit = std::nullopt);
  Tensors ask_to_run(const Tensors& inputs, const RunRequest& request, std::optional<Seconds> limit,
                     const std::function<void(const Field&)>& read);
  RunResult run(const Compiled& compiled, const Tensors& inputs, const RunRequest& request);

  Launch launch_;
  pid_t owner_;
  std::mutex mutex_;
  std::unique_ptr<Connection> connection_;
  Description description_;
  // A driver holds one model. Any other is compiled again before it runs.
  std::optional<SharedFolder> model_folder_;
  std::int64_t loaded_ = 0, serial_ = 0;
};

}  // namespace tilecheck::driver
