// What a report holds. Every section is optional, and records refer to each other by name.
// The JSON and CBOR forms mirror these structs; report.schema.json describes them.
#pragma once

#include <tilecheck/tensor.h>
#include <tilecheck/units.h>

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#pragma GCC visibility push(default)
namespace tilecheck {

/// Where a report's figures come from.
enum class Figures { kSimulated, kMeasured, kCounted };

struct DeviceRecord {
  std::string name{};
  Figures figures = Figures::kMeasured;
  std::string hardware{};  ///< Measured times compare only between reports in which this is the same.
  std::map<std::string, std::string> versions{};  ///< Of tools and SDKs.
};

enum class Unit { kCount, kBytes, kCycles, kSeconds, kFlops, kFraction, kOther };
enum class Better { kLower, kHigher, kNeither };
enum class Combine { kSum, kMax, kMin };

struct MetricInfo {
  std::string name{};
  Unit unit = Unit::kCount;
  std::string unit_label{};  ///< For Unit::kOther, such as "mJ".
  Better better = Better::kLower;
  bool exact = true;  ///< False if it varies from run to run.
  bool per_op = false;
  std::string description{};
  Combine combine = Combine::kSum;  ///< How the ops' figures make the total.
};

using MetricValues = std::map<std::string, double>;

/// An op of the model as loaded that does multiply-accumulates.
struct SourceOp {
  std::string name{};
  std::string type{};
  std::string module{};
  std::int64_t macs = 0;
  std::string parent{};  ///< As in OpRecord.
  std::string branch{};
  std::string uncounted{};
  bool at_most = false;
};

struct ModelRecord {
  std::string name{};
  std::optional<std::int64_t> parameters{};
  std::optional<std::int64_t> macs{};
  std::vector<SourceOp> ops{};
  std::vector<std::string> op_types{};  ///< Of all its ops, nested ones included; each once.
};

struct TargetRecord {
  std::string architecture{};
  int ipus = 1;
  int tiles_per_ipu = 0;
  Bytes bytes_per_tile{};
  double clock_hz = 0;
  std::map<std::string, double> peak_flops_per_cycle{};  ///< Of one IPU, by element type.
  double exchange_bytes_per_cycle = 0;                   ///< Into all tiles of one IPU.
};

struct PhaseCycles {
  Cycles compute{}, exchange{}, sync{}, host{};
  Cycles total() const { return compute + exchange + sync + host; }
};

struct TileRange {
  int first = 0;
  int count = 0;
  bool contains(int tile) const { return tile >= first && tile - first < count; }
};

/// An op of the compiled graph. Its figures are those of one inference: they include the ops nested in it, and every
/// trip of the loops round it.
struct OpRecord {
  std::string name{};  ///< Unique among the ops, nested ones included.
  std::string type{};
  std::vector<std::string> sources{};  ///< The ops of the model that it stands for, if not just `name`.
  std::string module{};                ///< PyTorch module path, such as "layer1.0.conv1".
  std::string location{};              ///< Source file and line.
  std::vector<std::string> inputs{};   ///< Tensor names; "" is an omitted optional one.
  std::vector<std::string> outputs{};
  std::map<std::string, std::string> parameters{};
  std::string dtype{};
  std::optional<Flops> flops{};
  std::optional<Bytes> bytes{};
  std::optional<Cycles> cycles{};
  std::optional<PhaseCycles> phases{};
  std::string uncounted{};  ///< Why figures that other ops have are missing here.
  std::optional<bool> matrix_unit{};
  std::optional<TileRange> tiles{};
  MetricValues metrics{};  ///< Of declared metrics.
  std::string parent{};    ///< The earlier op that it is nested in, such as a Loop or an Attention.
  std::string branch{};    ///< Of its parent, if only one of several branches runs.
  std::string domain{};    ///< Of its type; empty for ONNX's own ops.
  bool at_most = false;    ///< The sizes of its tensors depend on data, and its figures are those of the largest.
  std::string kernel{};    ///< The kernel or tactic that the compiler chose for it.
  std::string device{};    ///< Where it runs, if the compiler has a choice: "npu", "cpu", "eager".
  std::string fallback{};  ///< If it left the device, kernel or type that was asked for: the compiler's reason.
  std::optional<double> estimated_seconds{};  ///< By the compiler's cost model; never a measurement.
  std::vector<std::string> other_modules{};   ///< Of its sources, beside `module`.
};

enum class TensorRole { kActivation, kInput, kOutput, kWeight };

struct TensorRecord {
  std::string name{};
  std::string dtype{};
  Shape shape{};
  TensorRole role = TensorRole::kActivation;
  std::optional<TileRange> tiles{};
  bool at_most = false;                 ///< Its shape depends on data, and this is the largest.
  std::optional<Cycles> host_cycles{};  ///< To stream it from the host or to it, in one inference.
};

struct PassRecord {
  std::string name{};
  std::vector<std::string> changes{};          ///< One line for each rewrite.
  std::optional<std::vector<OpRecord>> ops{};  ///< The graph after the pass, if it was kept.
};

enum class StepKind { kCompute, kExchange, kSync, kHost, kLink };

/// One step of the compiled program. A compute step is a compute set.
struct StepRecord {
  StepKind kind = StepKind::kCompute;
  std::string name{};
  std::string op{};
  Cycles cycles{};
  std::optional<TileRange> tiles{};
  std::optional<Bytes> live{};           ///< On all tiles, always-live bytes included.
  std::optional<Bytes> live_max_tile{};  ///< On the tile that holds most at this step.
};

/// Memory that is held from one step to another, or always.
struct BufferRecord {
  std::string name{};
  std::string category{};  ///< Ours are code, weights, activations and temporary.
  std::string op{};        ///< That makes it or, for a weight, first reads it.
  std::string type{};      ///< Of its tensor, such as "float16[128,768]".
  std::string space{};     ///< A memory space, in a report that declares some.
  Bytes bytes{};           ///< In all; spread evenly if it has tiles.
  std::optional<TileRange> tiles{};
  bool always_live = false;
  int first_step = 0;
  int last_step = 0;
  bool live_at(int step) const { return always_live || (first_step <= step && step <= last_step); }
};

/// Each list has one entry for every tile of the target.
struct TileRecords {
  std::vector<Bytes> always_live{};
  std::vector<Bytes> without_gaps{};  ///< Always-live bytes plus the tile's own peak.
  std::vector<Bytes> with_gaps{};     ///< As placed: this decides fit.
  std::vector<int> peak_step{};
  std::map<std::string, std::vector<Bytes>> categories{};  ///< At the peak step; they add up to `without_gaps`.
  std::vector<Cycles> compute_cycles{};
};

/// A memory of another compiler's target, such as "sram".
struct MemorySpace {
  std::string name{};
  Bytes peak{};
  std::optional<Bytes> capacity{};
  std::optional<int> peak_step{};
};

/// One event that a declared metric counts and that is no op, such as a graph break.
struct Remark {
  std::string metric{};
  std::string location{};  ///< In the user's source: file and line.
  std::string reason{};    ///< In the compiler's words.
};

/// A change that was compiled in the hope that the model would then fit.
struct Remedy {
  std::string change{};  ///< As flags, such as "--precision fp16".
  bool fits = false;
  std::string outcome{};  ///< Its leading figures, or why it could not be compiled.
};

struct Compilation {
  std::optional<TargetRecord> target{};
  std::map<std::string, std::string> options{};
  bool fits = true;
  std::optional<Cycles> cycles{};  ///< Of one inference. If absent, the sum over ops.
  std::optional<PhaseCycles> phases{};
  std::vector<OpRecord> ops{};  ///< In the order in which they run.
  std::vector<TensorRecord> tensors{};
  std::vector<PassRecord> passes{};
  std::vector<StepRecord> steps{};
  std::vector<BufferRecord> buffers{};
  std::optional<TileRecords> tiles{};
  std::vector<MemorySpace> memory_spaces{};
  /// The tensors at which sizes start to depend on data, each with the largest type or value that was planned for.
  std::map<std::string, std::string> bounds{};
  std::vector<Remark> remarks{};
  std::vector<Remedy> remedies{};  ///< If it does not fit, and Options::suggest_fixes asked for them.
};

struct OpTime {
  std::string op{};
  double seconds = 0;  ///< In one inference.
};

struct StepTime {
  int step = 0;  ///< Index into the compilation's steps.
  Cycles start{};
  Cycles cycles{};
};

/// Where a model's tensors leave those of its reference. An error is the length of the difference of two tensors, over
/// that of the longer.
struct Parting {
  std::string tensor{};  ///< As the reference calls it.
  std::string op{};
  std::string type{};
  std::string module{};
  std::optional<double> error{};  ///< Absent if it is NaN or infinite where the reference is not.
  double error_before = 0;        ///< The largest in what the op reads.
};

/// One output of a run, and how near it is to its reference if the run had one.
struct OutputRecord {
  std::string name{};
  std::int64_t elements = 0;
  std::int64_t nonfinite = 0;      ///< NaN or infinite.
  std::optional<double> cosine{};  ///< These two are over the elements that are finite on both sides, if any is.
  std::optional<double> max_error{};
  std::int64_t unmatched = 0;  ///< Elements that are NaN or infinite on one side, and something else on the other.
  std::string uncompared{};    ///< Why it could not be compared, such as "has no expected value".
  std::optional<Parting> parting{};
};

struct RunRecord {
  std::string name{};
  std::int64_t inferences = 1;
  std::vector<double> seconds{};   ///< One sample for each timed inference.
  std::optional<Cycles> cycles{};  ///< Of all its inferences.
  std::vector<OpTime> ops{};
  std::vector<StepTime> steps{};
  MetricValues metrics{};
  std::vector<OutputRecord> outputs{};  ///< Only of a run that was made to judge them.
  std::string reference{};              ///< What they were compared with, if anything.
};

struct Execution {
  std::vector<RunRecord> runs{};
};

class Timeline;

struct ReportData {
  DeviceRecord device{};
  std::vector<std::string> op_types{};              ///< That the compiler knows beside ONNX's.
  std::vector<MetricInfo> declared_metrics{};       ///< Beside the built-in ones.
  MetricValues metrics{};                           ///< Totals given outright, of declared or built-in metrics.
  std::map<std::string, std::string> incomplete{};  ///< Metrics that cannot be totalled, and why.
  std::vector<std::string> warnings{};
  std::optional<ModelRecord> model{};
  std::optional<Compilation> compilation{};
  std::optional<Execution> execution{};
  std::shared_ptr<const Timeline> timeline{};  ///< Of an imported trace; read it through metrics.
  /// If some tensor can outgrow its plan: which, and what to do. No figure marked `at_most` can then be judged.
  std::string unbounded{};
  /// The compiler does not use ONNX's op types, so a rule that names one is a mistake and not a count of zero.
  bool only_own_op_types = false;
};

std::string to_string(Figures figures);
std::string to_string(StepKind kind);

}  // namespace tilecheck
#pragma GCC visibility pop
