#include <tilecheck/session.h>

#include <mutex>
#include <set>

#include "core/files.h"
#include "core/random.h"
#include "core/text.h"
#include "device/option_checks.h"
#include "graph/records.h"
#include "model/initializers.h"
#include "model/onnx_export.h"
#include "report/ops.h"
#include "report/summary.h"
#include "session/accuracy/comparison.h"
#include "session/batches.h"
#include "session/executable_file.h"
#include "session/fit_advice.h"
#include "session/non_finite.h"
#include "session/other_devices.h"
#include "session/serialized_graph.h"

namespace tilecheck {
namespace {

std::string out_of_memory_text(const Report& report, const std::vector<std::string>& proposals) {
  std::string text = describe_out_of_memory(report);
  if (!proposals.empty()) text += "It fits with any one of:\n  " + join(proposals, "\n  ");
  return std::string(trim(text));
}

}  // namespace

OutOfMemoryError::OutOfMemoryError(Report report, std::vector<std::string> proposals)
    : Error({.what = out_of_memory_text(report, proposals)}),
      report_(std::move(report)),
      proposals_(std::move(proposals)) {}

struct Session::State {
  std::optional<Model> model;
  std::shared_ptr<Device> device;
  DeviceInfo info;
  Options options;
  std::unique_ptr<Executable> executable{};
  std::vector<RunRecord> runs{};
  std::vector<std::string> run_warnings{};  // Of those runs.
  std::vector<Remedy> remedies{};
  std::optional<Report> report{};                                             // With the runs, once someone has asked.
  std::unique_ptr<std::mutex> report_mutex = std::make_unique<std::mutex>();  // Several threads may ask at once.
  bool checked_only = false;

  Executable& prepared(const char* ending) const {
    if (executable) return *executable;
    throw NotPreparedError({.what = str_cat(checked_only ? "compileEngine is off, so nothing was compiled. " : "",
                                            "Session must have been prepared before ", ending)});
  }
  Executable& for_report() const { return prepared("a report can be fetched"); }

  const GraphExecutable& own_executable(const char* action) const {
    if (const auto* own = dynamic_cast<const GraphExecutable*>(&for_report())) return *own;
    throw InputError({.what = str_cat("the device ", info.name, " cannot ", action), .fix = "use ipu-model or cpu"});
  }

  bool wants(const std::optional<bool>& output) const { return output.value_or(options.auto_report.all); }
  std::string auto_path(const char* file) const {
    return str_cat(options.auto_report.directory.empty() ? "." : options.auto_report.directory, "/", file);
  }
};

Session::Session(std::unique_ptr<State> state) : state_(std::move(state)) { check_options(state_->options); }

Session::Session(Model model, std::shared_ptr<Device> device, Options options) {
  if (!device) throw InputError({.what = "a session needs a device"});
  const DeviceInfo info = device->info();
  if (!info.has(kOwnPasses)) model = with_initializers(model, options.initializers);
  *this = Session(std::make_unique<State>(State{std::move(model), std::move(device), info, std::move(options)}));
}

Session::Session(Model model, const std::string& device, Options options)
    : Session(std::move(model), open_device(device), std::move(options)) {}

Session Session::load_executable(const std::string& path, Options options) {
  if (!options.initializers.empty())
    throw InputError({.where = path,
                      .what = "its weights were fixed when it was compiled",
                      .fix = "give the initializers to the model"});
  CompiledGraph compiled = tilecheck::load_executable(path, options);
  const std::string device = compiled.report.device.name;
  // A name with an argument could start a driver, which opening a file must never do.
  if (device.find(':') != std::string::npos || !open_device(device)->info().has(kOwnPasses))
    throw InputError(
        {.where = path, .what = "was compiled for the device " + quote(device) + ", which runs no saved executables"});
  const auto compiled_with = compiled.report.compilation.value_or(Compilation{}).options;
  for (const auto& [key, value] : compile_options(options))
    if (key != "batchesPerStep" && key != "debug.instrument" &&
        (!compiled_with.contains(key) || compiled_with.at(key) != value))
      throw InputError({.where = path,
                        .what = str_cat("was not compiled with ", key, "=", value),
                        .fix = "compile the model with that option"});
  auto executable = std::make_unique<GraphExecutable>(std::move(compiled), options);
  return Session(std::make_unique<State>(
      State{std::nullopt, nullptr, open_device(device)->info(), std::move(options), std::move(executable)}));
}

Session::Session(Session&&) noexcept = default;
Session& Session::operator=(Session&&) noexcept = default;
Session::~Session() = default;

void Session::prepare() {
  State& state = *state_;
  if (!state.executable && !state.info.has(kOwnPasses)) refuse_empty_binding(*state.model, state.options);
  if (!state.executable && !state.options.compile_engine) {
    state.device->check(*state.model, state.options);
    state.checked_only = true;
    return;
  }
  if (!state.executable) state.executable = state.device->compile(*state.model, state.options);
  const Report compiled = state.executable->report();
  if (state.wants(state.options.auto_report.output_graph_profile)) compiled.save(state.auto_path("graph_profile.cbor"));
  if (state.wants(state.options.auto_report.output_serialized_graph))
    write_file(state.auto_path("serialized_graph.capnp"), encode_graph(compiled));
  if (compiled.fits()) return;
  if (state.options.suggest_fixes && state.device && state.info.has(kOwnPasses)) {
    state.remedies = try_remedies(*state.device, *state.model, state.options);
    state.report.reset();
  }
  throw OutOfMemoryError(report(), proposals_in(state.remedies));
}

std::vector<TensorInfo> Session::inputs() const {
  std::vector<TensorInfo> all = state_->prepared("its inputs are known").inputs();
  if (const int batches = state_->options.batches_per_step; batches > 1)
    for (TensorInfo& input : all) input.type.shape.insert(input.type.shape.begin(), batches);
  return all;
}

Tensors Session::run(const Tensors& inputs, const std::string& name) {
  State& state = *state_;
  Executable& executable = state.prepared("it can run");
  if (!state.info.has(kExecution))
    throw InputError({.what = str_cat("the device ", state.info.name, " compiles models but does not run them"),
                      .fix = "use another device"});
  if (const Report compiled = executable.report(); !compiled.fits()) throw OutOfMemoryError(compiled, {});
  check_inputs(this->inputs(), inputs);
  RunResult result = run_batches(executable, inputs, state.options);
  result.record.name = name;
  state.runs.push_back(std::move(result.record));
  for (const auto& [output, tensor] : result.outputs)
    if (const NonFinite found = count_non_finite(tensor); found.any())
      state.run_warnings.push_back(str_cat("the output ", quote(output), name.empty() ? "" : " of run " + quote(name),
                                           " is not finite: ", to_string(found)));
  state.report.reset();
  if (state.wants(state.options.auto_report.output_execution_profile))
    report().save(state.auto_path("execution_profile.cbor"));
  return std::move(result.outputs);
}

Tensors Session::compare(const Tensors& inputs, const Reference& reference, const std::string& name) {
  State& state = *state_;
  if (reference.model && !reference.outputs.empty())
    throw InputError({.what = "there are both expected outputs and a reference model", .fix = "give one of them"});
  if (state.options.batches_per_step != 1)
    throw InputError({.what = "outputs are compared for one batch", .fix = "leave batchesPerStep at 1"});
  const ComparedModel subject{state.model ? &*state.model : nullptr, state.device, state.options};
  Tensors all_inputs = inputs;
  const std::vector<std::string> seeded = seed_missing_inputs(subject, this->inputs(), all_inputs);
  if (!seeded.empty() && !reference.outputs.empty())
    throw InputError({.what = str_cat("the input ", quote(seeded.front()), " is not given"),
                      .fix = "give all the inputs from which the expected outputs were made"});
  Tensors outputs = run(all_inputs, name);
  OutputComparison comparison = compare_outputs(subject, all_inputs, outputs, reference);
  state.runs.back().outputs = std::move(comparison.outputs);
  state.runs.back().reference = comparison.reference;
  if (!seeded.empty())
    state.run_warnings.push_back("the outputs are those for seeded random values of " + list_sources(seeded));
  state.report.reset();
  return outputs;
}

Report Session::report() const {
  Report compiled = state_->for_report().report();
  if (state_->runs.empty() && state_->remedies.empty()) return compiled;
  const std::scoped_lock lock(*state_->report_mutex);
  if (!state_->report) {
    ReportData data = compiled.data();
    if (!state_->runs.empty()) data.execution = Execution{state_->runs};
    if (!state_->remedies.empty()) data.compilation->remedies = state_->remedies;
    std::set<std::string_view> seen;
    for (const std::string& warning : state_->run_warnings)
      if (seen.insert(warning).second) data.warnings.push_back(warning);
    state_->report = Report(std::move(data), "the report of " + state_->info.name);
  }
  return *state_->report;
}

std::string Session::summary(bool reset_profile) {
  std::string text = report().summary();
  if (reset_profile) {
    state_->runs.clear();
    state_->run_warnings.clear();
  }
  return text;
}

std::string Session::serialized_graph() const { return encode_graph(report()); }

std::string Session::ir_json(const std::string& after_pass) const {
  const Report compiled = state_->for_report().report();
  const auto* own = dynamic_cast<const GraphExecutable*>(state_->executable.get());
  const std::string name = own != nullptr ? own->graph().name : compiled.data().model.value_or(ModelRecord{}).name;
  const auto& ops = ops_after(compiled.data(), after_pass.empty() ? std::nullopt : std::optional(after_pass));
  // The report has the types of the final tensors only, and a pass may have changed them.
  return tilecheck::ir_json(name.empty() ? "maingraph" : name, ops,
                            after_pass.empty() ? compiled.compilation().tensors : std::vector<TensorRecord>{});
}

Model Session::optimised_model() const {
  return Model::from_bytes(export_onnx(state_->own_executable("write its graph as ONNX").graph()));
}
void Session::save_executable(const std::string& path) const {
  tilecheck::save_executable(state_->own_executable("save an executable"), path);
}
const DeviceInfo& Session::device() const { return state_->info; }
const Options& Session::options() const { return state_->options; }

Tensors random_inputs(const Session& session, std::uint64_t seed) {
  Tensors inputs;
  for (const auto& [name, type] : session.inputs()) inputs[name] = Tensor::random(type, stable_hash(name) + seed);
  return inputs;
}

}  // namespace tilecheck
