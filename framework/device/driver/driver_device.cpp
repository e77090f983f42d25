#include "device/driver/driver_device.h"

#include <unistd.h>

#include "core/npy.h"
#include "core/text.h"
#include "device/driver/messages.h"
#include "device/driver/settings.h"
#include "device/registry.h"

namespace tilecheck::driver {

class DriverDevice::Compiled final : public Executable {
 public:
  Compiled(std::shared_ptr<DriverDevice> device, Model source, Options settings, std::vector<TensorInfo> inputs,
           Report report)
      : id(device->loaded_),
        model(std::move(source)),
        options(std::move(settings)),
        device_(std::move(device)),
        inputs_(std::move(inputs)),
        report_(std::move(report)) {}

  Report report() const override { return report_; }
  std::vector<TensorInfo> inputs() const override { return inputs_; }
  RunResult run(const Tensors& inputs, const RunRequest& request) override {
    return device_->run(*this, inputs, request);
  }

  const std::int64_t id;
  const Model model;
  const Options options;

 private:
  std::shared_ptr<DriverDevice> device_;
  std::vector<TensorInfo> inputs_;
  Report report_;
};

DriverDevice::DriverDevice(Launch launch)
    : launch_(std::move(launch)),
      owner_(::getpid()),
      connection_(std::make_unique<Connection>(launch_)),
      description_(connection_->description()) {}

// A forked child that exits, as in a death test, must leave its parent's driver alone.
DriverDevice::~DriverDevice() {
  [[maybe_unused]] static Connection* parents = nullptr;
  if (::getpid() != owner_) parents = connection_.release();
}

Connection& DriverDevice::connection() {
  if (connection_ && connection_->is_alive()) return *connection_;
  loaded_ = 0;
  model_folder_.reset();
  connection_.reset();
  try {
    connection_ = std::make_unique<Connection>(launch_);
  } catch (const DeviceUnavailableError& error) {
    throw DeviceError(error.problem());  // It was there before, so it has died.
  }
  return *connection_;
}

void DriverDevice::with_connection(const std::function<void(Connection&)>& use) {
  const std::scoped_lock lock(mutex_);
  loaded_ = 0;
  use(connection());
}

std::vector<TensorInfo> DriverDevice::load(const Model& model, const Options& options, Purpose purpose,
                                           std::optional<Seconds> limit) {
  const bool check_only = purpose == Purpose::kCheckOnly;
  refuse_unhonoured(description_, options);
  Connection& driver = connection();
  loaded_ = 0;
  if (model_folder_) model_folder_->remove();
  model_folder_.emplace(driver, str_cat("compile-", ++serial_));

  Request request("compile");
  request.limit = limit;
  if (purpose == Purpose::kResultsOnly) request.fields.field("resultsOnly", true);
  request.fields.field("model", model_folder_->put_model(model)).field("folder", model_folder_->path());
  if (!model.entry().empty()) request.fields.field("entry", model.entry());
  write_options(request.fields.field("checkOnly", check_only), options);
  std::vector<TensorInfo> inputs;
  driver.ask(std::move(request), [&](const Field& reply) {
    if (!check_only && description_.info.has(kExecution) && !reply.find("inputs"))
      reply.fail("has no 'inputs'", "a driver that runs models lists the name, dtype and shape of each input");
    inputs = read_inputs(reply);
  });
  if (!check_only) check_shapes(inputs, options, description_.info.name);
  return inputs;
}

void DriverDevice::check(const Model& model, const Options& options) {
  const std::scoped_lock lock(mutex_);
  load(model, options, Purpose::kCheckOnly);
}

std::unique_ptr<Executable> DriverDevice::compile(const Model& model, const Options& options) {
  const std::scoped_lock lock(mutex_);
  std::vector<TensorInfo> inputs = load(model, options, Purpose::kEverything);
  std::optional<Report> report;
  connection_->ask(Request("report"), [&](const Field& reply) { report = read_report(reply, model, options); });
  loaded_ = serial_;
  return std::make_unique<Compiled>(shared_from_this(), model, options, std::move(inputs), *report);
}

Model DriverDevice::ask_for_sample() {
  const std::scoped_lock lock(mutex_);
  Connection& driver = connection();
  Request request("sample");
  request.fields.field("folder", driver.local_folder());
  std::string path;
  driver.ask(std::move(request), [&](const Field& reply) { path = reply["model"].as_string(); });
  return Model::load(path);
}

RunResult DriverDevice::run(const Compiled& compiled, const Tensors& inputs, const RunRequest& request) {
  const std::scoped_lock lock(mutex_);
  connection();
  if (loaded_ != compiled.id) {
    load(compiled.model, compiled.options, Purpose::kEverything);
    loaded_ = compiled.id;
  }
  RunResult result;
  result.outputs = ask_to_run(inputs, request, std::nullopt, [&](const Field& reply) {
    result.record = read_run(reply, compiled.report(), request, description_.info);
  });
  return result;
}

Tensors DriverDevice::results(const Model& model, const Options& options, const Tensors& inputs, Seconds limit) {
  const std::scoped_lock lock(mutex_);
  load(model, options, Purpose::kResultsOnly, limit);
  return description_.info.has(kExecution) ? ask_to_run(inputs, {}, limit, [](const Field& /*reply*/) {}) : Tensors{};
}

Tensors DriverDevice::ask_to_run(const Tensors& inputs, const RunRequest& request, std::optional<Seconds> limit,
                                 const std::function<void(const Field&)>& read) {
  Connection& driver = connection();
  SharedFolder folder(driver, str_cat("run-", ++serial_));
  Request message("run");
  message.limit = limit;
  message.fields.key("inputs").begin_object();
  int index = 0;
  for (const auto& [name, tensor] : inputs)
    message.fields.field(name, folder.put(str_cat("input-", index++, ".npy"), encode_npy(tensor)));
  message.fields.end().field("folder", folder.path()).field("warmup", request.warmup).field("repeat", request.repeat);

  Tensors outputs;
  driver.ask(std::move(message), [&](const Field& reply) {
    read(reply);
    for (const auto& [name, path] : reply["outputs"].members())
      outputs[std::string(name)] = folder.get_tensor(std::string(path.as_string()));
  });
  folder.remove();
  return outputs;
}

namespace {

std::shared_ptr<Device> start_driver(const std::string& command, const std::string& board) {
  const auto words = [words = command_words(command, board)](const std::string& /*folder*/) { return words; };
  return std::make_shared<DriverDevice>(Launch{"driver:" + command, board, words});
}

const DriverRegistration kDriver("driver", "your compiler or board, through a program that you name: driver:COMMAND",
                                 start_driver);

}  // namespace
}  // namespace tilecheck::driver
