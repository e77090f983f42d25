#include <tilecheck/builder.h>
#include <tilecheck/device_test.h>

#include <algorithm>

#include "core/closeness.h"
#include "core/text.h"
#include "device/driver/driver_device.h"

namespace tilecheck::driver {
namespace {

struct Skip {
  std::string reason;
};

void need(bool condition, std::string reason) {
  if (!condition) throw Skip{std::move(reason)};
}

void expect(bool condition, std::string what, std::string fix) {
  if (!condition) throw Error({.what = std::move(what), .fix = std::move(fix)});
}

TensorType sample_type() { return {DataType::kFloat32, {2, 2}}; }
Tensor sample_tensor(const std::vector<double>& values) { return {sample_type(), values}; }

Model onnx_sample() {
  Builder b("sample");
  const TensorRef a = b.input("a", sample_type());
  b.output(b.relu(b.add(a, b.input("b", sample_type()), "sum"), "y"));
  return b.model();
}

// One that the driver writes is on its own machine, which may not be ours.
bool has_sample(const DriverDevice* driver) {
  if (driver == nullptr) return false;
  return driver->description().sample || (driver->description().writes_sample && driver->description().folder.empty());
}

Model sample_for(DriverDevice* driver) {
  if (!has_sample(driver)) return onnx_sample();
  return driver->description().sample ? Model::from_bytes(*driver->description().sample) : driver->ask_for_sample();
}

void expect_output(const Tensors& outputs, const std::string& name, const std::vector<double>& values) {
  expect(outputs.contains(name), "the run did not return " + quote(name), "return each output and anchor by its name");
  const auto wrong = difference(outputs.at(name), sample_tensor(values), {.relative = 1e-2, .absolute = 1e-2});
  expect(!wrong, str_cat(quote(name), " is wrong: ", wrong.value_or("")), "the model is sum = a + b; y = Relu(sum)");
}

class Tester {
 public:
  Tester(std::shared_ptr<Device> device, const std::optional<Model>& model, Options options)
      : device_(std::move(device)),
        driver_(dynamic_cast<DriverDevice*>(device_.get())),
        info_(device_->info()),
        known_model_(!model && !has_sample(driver_)),
        model_(model ? *model : sample_for(driver_)),
        options_(std::move(options)) {}

  void compiles() {
    try {
      executable_ = device_->compile(model_, options_);
    } catch (const InputError& error) {
      if (!known_model_) throw;
      expect(false, error.what(),
             "if it takes no ONNX, pass --model FILE, or give a \"sample\" in the reply to describe");
    }
  }

  void keeps_its_promises() {
    const Report report = compiled().report();
    const MetricValues metrics = report.metrics();
    expect(!info_.has(kCycles) || metrics.contains("cycles.total"), "it claims cycles, but has no cycles.total",
           "give every op its cycles, or drop the capability");
    expect(!info_.has(kTileModel) || metrics.contains("memory.max_tile"),
           "it claims tileModel, but has no tile figures",
           "add compilation.target and compilation.tiles, or drop the capability");
    expect(info_.has(kExecution) || !(info_.has(kMeasuredTime) || info_.has(kHardware)),
           "it claims measuredTime or hardware, but not execution", "add execution, or drop them");
    expect(!info_.has(kHardware) || report.data().device.figures == Figures::kMeasured,
           str_cat("it claims hardware, but its figures are ", report.data().device.figures), "drop the capability");
    for (const MetricInfo& metric : report.data().declared_metrics)
      if (metric.per_op && metric.exact && !report.data().incomplete.contains(metric.name)) report.metric(metric.name);
  }

  void is_repeatable() {
    const Report first = compiled().report(), second = device_->compile(model_, options_)->report();
    for (const auto& [query, value] : first.metrics())
      expect(!first.measure(query).metric.exact || second.metric(query) == value,
             str_cat(query, " was ", value, " and then ", second.metric(query)),
             "forget the last model at each compile; declare a metric that varies with \"exact\": false");
  }

  void runs() {
    const RunResult result = runnable().run(inputs(), {});
    expect(!result.outputs.empty(), "the run returned no outputs", "map each output's name to its .npy file");
    if (known_model_) expect_output(result.outputs, "y", {21, 0, 2, 0.5});
  }

  void repeats() {
    const RunRecord record = runnable().run(inputs(), {.warmup = 1, .repeat = 3}).record;
    expect(!info_.has(kMeasuredTime) || record.seconds.size() == 3,
           str_cat("3 inferences gave ", record.seconds.size(), " times"), "time each one but those of the warm-up");
  }

  void returns_anchors() {
    runnable();
    need(honours("anchors"), "it does not list the option anchors");
    need(known_model_, "the tensors of this model are not known");
    Options options = options_;
    options.anchors = {{"sum"}};
    expect_output(device_->compile(model_, options)->run(inputs(), {}).outputs, "sum", {21, -1, 2, 0.5});
  }

  void keeps_pass_ir() {
    compiled();
    need(honours("debug.retainPassIr"), "it does not list the option debug.retainPassIr");
    Options options = options_;
    options.debug.retain_pass_ir = true;
    const Report report = device_->compile(model_, options)->report();
    expect(
        std::ranges::any_of(report.compilation().passes, [](const PassRecord& pass) { return pass.ops.has_value(); }),
        "no pass has its graph", "fill compilation.passes[].ops, or drop the option from describe");
  }

  void refuses_nonsense() {
    constexpr const char* kFix = R"(reply {"error": "the diagnostics", "kind": "compile"}, and carry on)";
    try {
      device_->compile(Model::from_bytes("?? this is not a model ??\n"), {});
    } catch (const InputError&) {
      if (executable_) device_->compile(model_, options_);
      return;
    } catch (const DeviceError& error) {
      expect(false, error.problem().what, kFix);
    }
    expect(false, "it compiled a file of nonsense", kFix);
  }

  void refuses_unknown_requests() {
    constexpr const char* kFix = R"(reply {"error": "unknown request", "kind": "input"}, and carry on)";
    try {
      driver().with_connection([](Connection& connection) { connection.ask(Request("noSuchRequest")); });
    } catch (const InputError&) {
      return;
    } catch (const DeviceError& error) {
      expect(false, error.problem().what, kFix);
    }
    expect(false, "it answered a request that does not exist", kFix);
  }

  void exits() {
    driver().with_connection([](Connection& connection) {
      expect(connection.close(), "it had to be killed", "exit when standard input ends");
    });
  }

 private:
  bool honours(const std::string& key) const { return driver_ == nullptr || driver_->info().honours(key); }
  DriverDevice& driver() const {
    need(driver_ != nullptr, "it is not a driver");
    return *driver_;
  }
  Executable& compiled() const { return need(executable_ != nullptr, "nothing was compiled"), *executable_; }
  Executable& runnable() const {
    need(info_.has(kExecution), "it only compiles");
    need(compiled().report().fits(), "the model does not fit");
    return compiled();
  }

  Tensors inputs() const {
    if (known_model_) return {{"a", sample_tensor({10, -3, 4, 0.25})}, {"b", sample_tensor({11, 2, -2, 0.25})}};
    Tensors random;
    for (const auto& [name, type] : compiled().inputs()) random[name] = Tensor::random(type, random.size());
    return random;
  }

  std::shared_ptr<Device> device_;
  DriverDevice* driver_;
  DeviceInfo info_;
  bool known_model_;
  Model model_;
  Options options_;
  std::unique_ptr<Executable> executable_;
};

constexpr std::pair<const char*, void (Tester::*)()> kChecks[]{
    {"compiles a model and gives a valid report", &Tester::compiles},
    {"reports what its capabilities and declarations promise", &Tester::keeps_its_promises},
    {"gives the same exact figures twice", &Tester::is_repeatable},
    {"runs the model", &Tester::runs},
    {"warms up and repeats", &Tester::repeats},
    {"returns anchors", &Tester::returns_anchors},
    {"keeps the graph after each pass", &Tester::keeps_pass_ir},
    {"refuses a broken model and carries on", &Tester::refuses_nonsense},
    {"refuses an unknown request", &Tester::refuses_unknown_requests},
    {"exits when its input ends", &Tester::exits},
};

}  // namespace
}  // namespace tilecheck::driver

namespace tilecheck {

void test_device(const std::string& name, const std::optional<Model>& model, const Options& options,
                 const std::function<void(const DeviceFinding&)>& found) {
  using Outcome = DeviceFinding::Outcome;
  constexpr const char* kOpens = "starts and describes itself";
  std::shared_ptr<Device> device;
  try {
    device = start_device(name);
  } catch (const DeviceUnavailableError&) {
    throw;
  } catch (const DeviceError& error) {
    return found({kOpens, Outcome::kFailed, error.what()});
  }
  found({kOpens, Outcome::kPassed, ""});
  driver::Tester tester(device, model, options);
  for (const auto& [title, check] : driver::kChecks) {
    DeviceFinding finding{title, Outcome::kPassed, ""};
    try {
      (tester.*check)();
    } catch (const driver::Skip& skip) {
      finding = {title, Outcome::kSkipped, skip.reason};
    } catch (const Error& error) {
      finding = {title, Outcome::kFailed, error.what()};
    }
    found(finding);
  }
}

}  // namespace tilecheck
