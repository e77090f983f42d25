// The stored form of a report, said once: the writer, the reader and the JSON Schema all walk these lists.
// A visitor has required(key, member, meaning) and optional(key, member, meaning).
#pragma once

#include <tilecheck/report_data.h>

#include <array>

namespace tilecheck {

// Of bytes, cycles or FLOPs. Four such counts still add up without overflow.
inline constexpr std::int64_t kMaxCount = INT64_MAX / 4;

// The words for each enum, in the order of its values.
constexpr auto words_of(Figures) { return std::array{"simulated", "measured", "counted"}; }
constexpr auto words_of(Unit) {
  return std::array{"count", "bytes", "cycles", "seconds", "flops", "fraction", "other"};
}
constexpr auto words_of(Better) { return std::array{"lower", "higher", "neither"}; }
constexpr auto words_of(Combine) { return std::array{"sum", "max", "min"}; }
constexpr auto words_of(TensorRole) { return std::array{"activation", "input", "output", "weight"}; }
constexpr auto words_of(StepKind) { return std::array{"compute", "exchange", "sync", "host", "link"}; }

template <class Enum>
const char* word_for(Enum value) {
  return words_of(value)[static_cast<std::size_t>(value)];
}

template <class T>
concept IsQuantity = std::is_same_v<T, Bytes> || std::is_same_v<T, Cycles> || std::is_same_v<T, Flops>;
template <class T>
concept IsOptional = requires(T value) { value.has_value(); };
template <class T>
concept IsMap = requires { typename T::mapped_type; };
template <class T>
concept IsList = std::is_same_v<T, std::vector<typename T::value_type>>;
// A record, const or not.
template <class T, class Record>
concept Is = std::is_same_v<std::remove_const_t<T>, Record>;

void fields(auto& v, Is<DeviceRecord> auto& r) {
  v.required("name", r.name, "Named in every verdict.");
  v.required("figures", r.figures, "Where the figures come from.");
  v.optional("hardware", r.hardware, "Measured times compare only between reports in which this is the same.");
  v.optional("versions", r.versions, "Of tools and SDKs.");
}

void fields(auto& v, Is<MetricInfo> auto& r) {
  v.required("name", r.name, "Letters, digits, '_' and '.'; not that of a built-in metric.");
  v.optional("unit", r.unit, "Default: count.");
  v.optional("unitLabel", r.unit_label, "For the unit 'other', such as mJ.");
  v.optional("better", r.better, "Default: lower.");
  v.optional("exact", r.exact, "False if it varies from run to run. Default: true.");
  v.optional("perOp", r.per_op, "True if every op gives its share. Default: false.");
  v.optional("description", r.description, "One line for people.");
  v.optional("combine", r.combine, "How the ops' figures make the total. Default: sum.");
}

void fields(auto& v, Is<SourceOp> auto& r) {
  v.required("name", r.name, "As in the model.");
  v.required("type", r.type, "As in the model.");
  v.optional("module", r.module, "PyTorch module path.");
  v.required("macs", r.macs, "Multiply-accumulates, without bias.");
  v.optional("parent", r.parent, "The earlier op that it is nested in, whose MACs include its own.");
  v.optional("branch", r.branch, "The branch of its parent that it is in, if only one of several runs.");
  v.optional("uncounted", r.uncounted, "Why its MACs are not known, if they are not.");
  v.optional("atMost", r.at_most, "True if its sizes depend on data, and its MACs are those of the largest.");
}

void fields(auto& v, Is<ModelRecord> auto& r) {
  v.optional("name", r.name, "Of the model.");
  v.optional("parameters", r.parameters, "Elements of its weights.");
  v.optional("macs", r.macs, "Multiply-accumulates of one inference, without bias.");
  v.optional("ops", r.ops, "The ops that do them.");
  v.optional("opTypes", r.op_types, "The types of all its ops before passes, each once.");
}

void fields(auto& v, Is<TargetRecord> auto& r) {
  v.required("architecture", r.architecture, "Such as ipu2.");
  v.optional("ipus", r.ipus, "Chips. Default: 1.");
  v.optional("tilesPerIPU", r.tiles_per_ipu, "Tiles are numbered through all chips.");
  v.optional("bytesPerTile", r.bytes_per_tile, "Capacity of one tile.");
  v.optional("clockHz", r.clock_hz, "Turns cycles into seconds.");
  v.optional("peakFlopsPerCycle", r.peak_flops_per_cycle, "Of one chip, by element type.");
  v.optional("exchangeBytesPerCycle", r.exchange_bytes_per_cycle, "Into all tiles of one chip.");
}

void fields(auto& v, Is<PhaseCycles> auto& r) {
  v.optional("compute", r.compute, "Tiles work on their own memory.");
  v.optional("exchange", r.exchange, "Data moves between tiles or chips.");
  v.optional("sync", r.sync, "Tiles wait for each other.");
  v.optional("host", r.host, "Inputs and outputs are streamed.");
}

void fields(auto& v, Is<TileRange> auto& r) {
  v.required("first", r.first, "The first tile.");
  v.required("count", r.count, "How many tiles in a row.");
}

void fields(auto& v, Is<OpRecord> auto& r) {
  v.required("name", r.name, "Unique in its graph.");
  v.required("type", r.type, "An ONNX op type or the compiler's own.");
  v.optional("sources", r.sources, "The ops of the model that it stands for.");
  v.optional("module", r.module, "PyTorch module path.");
  v.optional("location", r.location, "Source file and line.");
  v.optional("inputs", r.inputs, "Tensor names; an empty one is omitted.");
  v.optional("outputs", r.outputs, "Tensor names.");
  v.optional("parameters", r.parameters, "Sizes and attributes, as text.");
  v.optional("dtype", r.dtype, "The element type that it computes on.");
  v.optional("flops", r.flops, "One multiply-accumulate is two.");
  v.optional("bytes", r.bytes, "Read and written.");
  v.optional("cycles", r.cycles, "In one inference.");
  v.optional("phases", r.phases, "They add up to cycles.");
  v.optional("uncounted", r.uncounted, "Why figures that other ops have are missing here.");
  v.optional("matrixUnit", r.matrix_unit, "Whether it runs on the matrix unit.");
  v.optional("tiles", r.tiles, "Where it runs.");
  v.optional("metrics", r.metrics, "Its share of declared metrics.");
  v.optional("parent", r.parent, "The earlier op that it is nested in, whose figures include its own.");
  v.optional("branch", r.branch, "The branch of its parent that it is in, if only one of several runs.");
  v.optional("domain", r.domain, "Of its type, unless that is one of ONNX's own.");
  v.optional("atMost", r.at_most, "True if its sizes depend on data, and its figures are those of the largest.");
  v.optional("kernel", r.kernel, "The kernel or tactic that the compiler chose for it.");
  v.optional("device", r.device, "Where it runs, if the compiler has a choice.");
  v.optional("fallback", r.fallback, "Why it left the device, kernel or type that was asked for, if it did.");
  v.optional("estimatedSeconds", r.estimated_seconds, "In one inference, by the compiler's cost model.");
  v.optional("otherModules", r.other_modules, "The module paths of its sources, beside its own.");
}

void fields(auto& v, Is<TensorRecord> auto& r) {
  v.required("name", r.name, "Unique in its graph.");
  v.optional("dtype", r.dtype, "Such as float16.");
  v.optional("shape", r.shape, "Absent for a scalar.");
  v.optional("role", r.role, "Default: activation.");
  v.optional("tiles", r.tiles, "Where it lives.");
  v.optional("atMost", r.at_most, "True if its shape depends on data, and this is the largest.");
  v.optional("hostCycles", r.host_cycles, "To stream it from the host or to it, in one inference.");
}

void fields(auto& v, Is<PassRecord> auto& r) {
  v.required("name", r.name, "Unique among the passes.");
  v.optional("changes", r.changes, "One line for each rewrite.");
  v.optional("ops", r.ops, "The graph after the pass.");
}

void fields(auto& v, Is<StepRecord> auto& r) {
  v.required("kind", r.kind, "A compute step is a compute set; a link step counts as exchange.");
  v.optional("name", r.name, "For people and for globs.");
  v.optional("op", r.op, "The op that it belongs to.");
  v.optional("cycles", r.cycles, "Of its slowest tile.");
  v.optional("tiles", r.tiles, "That take part.");
  v.optional("live", r.live, "Bytes live on all tiles.");
  v.optional("liveMaxTile", r.live_max_tile, "Bytes live on the tile that holds most at this step.");
}

void fields(auto& v, Is<BufferRecord> auto& r) {
  v.required("name", r.name, "For people.");
  v.optional("category", r.category, "Such as code, weights, activations or temporary.");
  v.optional("op", r.op, "The op responsible.");
  v.optional("type", r.type, "Of its tensor.");
  v.optional("space", r.space, "One of the memory spaces.");
  v.required("bytes", r.bytes, "In all; spread evenly if it has tiles.");
  v.optional("tiles", r.tiles, "Where it lives.");
  v.optional("alwaysLive", r.always_live, "Default: false.");
  v.optional("firstStep", r.first_step, "When it becomes live.");
  v.optional("lastStep", r.last_step, "The last step at which it is live.");
}

void fields(auto& v, Is<TileRecords> auto& r) {
  v.optional("alwaysLive", r.always_live, "Bytes held for the whole run.");
  v.required("withoutGaps", r.without_gaps, "Always-live bytes plus the tile's own peak.");
  v.required("withGaps", r.with_gaps, "Bytes as placed, which decide fit.");
  v.optional("peakStep", r.peak_step, "The step of the tile's peak.");
  v.optional("categories", r.categories, "Bytes at the peak step; they add up to withoutGaps.");
  v.optional("computeCycles", r.compute_cycles, "Cycles for which the tile computes.");
}

void fields(auto& v, Is<MemorySpace> auto& r) {
  v.required("name", r.name, "As in memory.peak[space=NAME].");
  v.required("peak", r.peak, "The most bytes in use at one time.");
  v.optional("capacity", r.capacity, "A peak above it needs fits to be false.");
  v.optional("peakStep", r.peak_step, "Buffers live at this step account for the peak.");
}

void fields(auto& v, Is<Remark> auto& r) {
  v.required("metric", r.metric, "The declared metric that counts it.");
  v.optional("location", r.location, "Source file and line.");
  v.required("reason", r.reason, "In the compiler's words.");
}

void fields(auto& v, Is<Remedy> auto& r) {
  v.required("change", r.change, "As flags of the command.");
  v.optional("fits", r.fits, "Whether the model then fits. Default: false.");
  v.optional("outcome", r.outcome, "Its leading figures, or why it could not be compiled.");
}

void fields(auto& v, Is<Compilation> auto& r) {
  v.optional("target", r.target, "What was compiled for.");
  v.optional("options", r.options, "That differ from their defaults.");
  v.optional("fits", r.fits, "False if a tile or memory space is over capacity. Default: true.");
  v.optional("cycles", r.cycles, "Of one inference. If absent, the sum over ops.");
  v.optional("phases", r.phases, "They add up to cycles.");
  v.optional("ops", r.ops, "In the order in which they run.");
  v.optional("tensors", r.tensors, "If given, all that ops name.");
  v.optional("passes", r.passes, "In the order in which they ran.");
  v.optional("steps", r.steps, "The program of one inference.");
  v.optional("buffers", r.buffers, "What occupies memory.");
  v.optional("tiles", r.tiles, "Each list has one entry for every tile.");
  v.optional("memorySpaces", r.memory_spaces, "Memories other than tiles.");
  v.optional("bounds", r.bounds, "The tensors at which sizes start to depend on data, and what was planned for each.");
  v.optional("remarks", r.remarks, "Events that a declared metric counts and that are no ops, such as graph breaks.");
  v.optional("remedies", r.remedies, "Changes that were tried because the model does not fit.");
}

void fields(auto& v, Is<OpTime> auto& r) {
  v.required("op", r.op, "An op of the compilation.");
  v.required("seconds", r.seconds, "In one inference.");
}

void fields(auto& v, Is<StepTime> auto& r) {
  v.required("step", r.step, "Index into the compilation's steps.");
  v.required("start", r.start, "Cycles from the start of the run.");
  v.required("cycles", r.cycles, "Its length.");
}

void fields(auto& v, Is<Parting> auto& r) {
  v.required("tensor", r.tensor, "As the reference calls it.");
  v.optional("op", r.op, "That makes it.");
  v.optional("type", r.type, "Of that op.");
  v.optional("module", r.module, "Of that op.");
  v.optional("error", r.error, "The length of the difference over that of the longer tensor. Absent if not finite.");
  v.optional("errorBefore", r.error_before, "The largest in what the op reads.");
}

void fields(auto& v, Is<OutputRecord> auto& r) {
  v.required("name", r.name, "As in the model.");
  v.optional("elements", r.elements, "How many it has.");
  v.optional("nonfinite", r.nonfinite, "How many are NaN or infinite.");
  v.optional("cosine", r.cosine, "Its similarity to the reference, over the elements that are finite in both.");
  v.optional("maxError", r.max_error, "The largest absolute difference among those.");
  v.optional("unmatched", r.unmatched, "Elements that are NaN or infinite on one side, and otherwise on the other.");
  v.optional("uncompared", r.uncompared, "Why it could not be compared.");
  v.optional("parting", r.parting, "Where the tensors that lead to it leave those of the reference.");
}

void fields(auto& v, Is<RunRecord> auto& r) {
  v.optional("name", r.name, "As given to the run.");
  v.optional("inferences", r.inferences, "Default: 1.");
  v.optional("seconds", r.seconds, "One sample for each timed inference.");
  v.optional("cycles", r.cycles, "Of all its inferences.");
  v.optional("ops", r.ops, "Time by op.");
  v.optional("steps", r.steps, "Cycles by step.");
  v.optional("metrics", r.metrics, "Declared or built-in metrics of this run.");
  v.optional("judgedOutputs", r.outputs, "Only of a run that was made to judge them.");
  v.optional("reference", r.reference, "What the outputs were compared with.");
}

void fields(auto& v, Is<Execution> auto& r) { v.required("runs", r.runs, "Oldest first."); }

// All but the format, the version and the timeline.
void fields(auto& v, Is<ReportData> auto& r) {
  v.required("device", r.device, "What made the figures.");
  v.optional("opTypes", r.op_types, "Op types that the compiler knows beside ONNX's.");
  v.optional("onlyOwnOpTypes", r.only_own_op_types, "True if the compiler does not use ONNX's op types.");
  v.optional("declaredMetrics", r.declared_metrics, "Metrics beside the built-in ones.");
  v.optional("metrics", r.metrics, "Totals given outright, of declared or built-in metrics, in base units.");
  v.optional("incomplete", r.incomplete, "Metrics that cannot be totalled, and why.");
  v.optional("unbounded", r.unbounded, "Set if a tensor can outgrow its plan, so that atMost figures are no bounds.");
  v.optional("warnings", r.warnings, "For people.");
  v.optional("model", r.model, "The model as loaded.");
  v.optional("compilation", r.compilation, "What the compiler made of it.");
  v.optional("execution", r.execution, "What happened when it ran.");
}

}  // namespace tilecheck
