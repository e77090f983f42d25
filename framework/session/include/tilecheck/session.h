// One model on one device: create it, prepare it, run it, and read its report.
#pragma once

#include <tilecheck/device.h>

#pragma GCC visibility push(default)
namespace tilecheck {

/// The model does not fit. The message names the tile, the step and the largest live tensors.
class OutOfMemoryError : public Error {
 public:
  OutOfMemoryError(Report report, std::vector<std::string> proposals);
  const Report& report() const { return report_; }
  /// Changes with which the model was found to fit, if Options::suggest_fixes asked for them.
  const std::vector<std::string>& proposals() const { return proposals_; }

 private:
  Report report_;
  std::vector<std::string> proposals_;
};

/// What a model's outputs should be. Give one of the two, or neither to look only for NaN and infinities.
struct Reference {
  Tensors outputs{};
  std::optional<Model> model{};  ///< Such as the original of a quantised one. It is run as it is, on the same inputs.
};

class Session {
 public:
  Session(Model model, std::shared_ptr<Device> device, Options options = {});
  explicit Session(Model model, const std::string& device = "ipu-model", Options options = {});
  /// Prepared already. The options are for runs, automatic reports and the plug-ins of custom ops; any that it was
  /// not compiled with is an error.
  static Session load_executable(const std::string& path, Options options = {});
  Session(Session&&) noexcept;
  Session& operator=(Session&&) noexcept;
  ~Session();

  /// Compiles. Throws OutOfMemoryError if the model does not fit; the report can still be read then.
  void prepare();
  /// Checks every input's name, type and shape. Gives the model's outputs and the anchors. One that
  /// holds a NaN or an infinity adds a warning to the report.
  Tensors run(const Tensors& inputs, const std::string& name = "");
  /// As run(), and the report gains the metrics outputs.nonfinite and, with a reference, accuracy.*. Inputs that are
  /// left out are seeded random, which stored outputs do not allow.
  Tensors compare(const Tensors& inputs, const Reference& reference = {}, const std::string& name = "");
  /// What run() takes. Needs prepare().
  std::vector<TensorInfo> inputs() const;

  // These throw NotPreparedError before prepare(), and after one with compile_engine off.

  Report report() const;
  /// With `reset_profile`, the runs are forgotten once they are summarised. What was compiled stays.
  std::string summary(bool reset_profile = false);
  /// The ops, the tensors and their tiles in Cap'n Proto, as graph.capnp describes. See decode_graph().
  std::string serialized_graph() const;
  /// The ops in PopART's JSON shape: the final ones or, with debug.retain_pass_ir, those after a pass.
  std::string ir_json(const std::string& after_pass = "") const;
  /// The graph after passes, as standard ONNX. Only on tilecheck's own devices.
  Model optimised_model() const;
  /// With its report and weights. Only on tilecheck's own devices.
  void save_executable(const std::string& path) const;

  const DeviceInfo& device() const;
  const Options& options() const;

 private:
  struct State;
  explicit Session(std::unique_ptr<State> state);
  std::unique_ptr<State> state_;
};

/// Seeded values for every input: see Tensor::random().
Tensors random_inputs(const Session& session, std::uint64_t seed = 0);

/// For outputs that you computed yourself: the report with the same metrics as Session::compare() would add.
Report with_outputs(const Report& report, const Tensors& outputs, const Tensors& expected);

/// A serialized graph as a report that has only ops, tensors and their tiles, so that graph matchers work on it.
Report decode_graph(std::string_view bytes);

}  // namespace tilecheck
#pragma GCC visibility pop
