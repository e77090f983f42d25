// A device in the same process as the tests. Its model is a number, by which it multiplies its input.
#include <tilecheck/report_builder.h>
#include <tilecheck/session.h>

#include <iostream>
#include <sstream>

using namespace tilecheck;

namespace {

class Scaling : public Executable {
 public:
  explicit Scaling(float factor) : factor_(factor) {}

  Report report() const override {
    return ReportBuilder("scaler", Figures::kSimulated)
        .add_op({.name = "scale", .type = "Scale", .cycles = Cycles{40}})
        .build();
  }
  std::vector<TensorInfo> inputs() const override { return {{"x", {DataType::kFloat32, {1}}}}; }
  RunResult run(const Tensors& inputs, const RunRequest& request) override {
    const Tensor& x = inputs.at("x");
    return {{{"y", Tensor(x.type(), {x.values()[0] * factor_})}}, {.inferences = request.repeat}};
  }

 private:
  float factor_;
};

class Scaler : public Device {
 public:
  DeviceInfo info() const override { return {"scaler", kCycles | kExecution}; }
  std::unique_ptr<Executable> compile(const Model& model, const Options& /*options*/) override {
    float factor = 0;
    if (!(std::istringstream(std::string(model.bytes())) >> factor)) throw CompileError({.what = "expected a number"});
    return std::make_unique<Scaling>(factor);
  }
};

// This runs before main(), so a test program that links this file takes --device=scaler.
[[maybe_unused]] const bool kRegistered = [] {
  register_device("scaler", "multiplies by a number", [](const std::string&) { return std::make_shared<Scaler>(); });
  return true;
}();

}  // namespace

int main() {
  Session session(Model::from_bytes("3"), "scaler");
  session.prepare();
  const Tensors outputs = session.run({{"x", Tensor({DataType::kFloat32, {1}}, {7})}});
  std::cout << "y = " << outputs.at("y").values()[0] << " in " << session.report().metric("cycles.total")
            << " simulated cycles\n";
}
