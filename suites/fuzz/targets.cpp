#include "fuzz/targets.h"

#include <tilecheck/session.h>

#include <algorithm>
#include <cstring>

#include <tilecheck/open.h>
#include "check/rules_file.h"
#include "check/snapshot.h"
#include "core/files.h"
#include "core/npy.h"
#include "core/text_file.h"
#include "device/driver/messages.h"
#include "device_sim/target.h"
#include "graph/pattern.h"
#include "history/log_format.h"
#include "history/sources.h"
#include "import/trace/literal.h"
#include "report/metrics.h"
#include "report/ops.h"
#include "session/executable_file.h"

namespace tilecheck::suite {
namespace {

// A valid model may ask for any amount of work. Only small ones are run.
constexpr std::int64_t kMostElementsRun = 1 << 14;
constexpr double kMostFlopsRun = 1e6;

std::string as_file(std::string_view bytes) {
  static const TemporaryFolder kFolder;
  write_file(kFolder / "input", bytes);
  return kFolder / "input";
}

// Several readers share a target where their inputs look alike.
void try_each(std::string_view bytes, const std::vector<FuzzTarget>& readers) {
  if (std::ranges::count_if(readers, [&](const FuzzTarget& reader) { return feed(reader, bytes); }) == 0)
    throw InputError({.what = "no reader takes it"});
}

void use_report(const Report& report) {
  report.summary();
  for (const auto& entry : report.metrics()) explain(report.measure(entry.first));
  if (report.data().compilation) ops_as_csv(report);
  try {
    Report::decode(report.to_cbor());
  } catch (const InputError& error) {
    throw InternalError(std::string("a report does not read back: ") + error.what());
  }
}

void run_if_small(GraphExecutable& executable) {
  double flops = 0;
  for (const Value* value : executable.graph().values())
    if (value->type.elements() > kMostElementsRun) return;
  for (const Node& node : executable.graph().nodes())
    flops += cost_of(node).unknown.empty() ? static_cast<double>(cost_of(node).flops.count()) : kMostFlopsRun;
  if (flops >= kMostFlopsRun) return;
  Tensors inputs;
  for (const auto& [name, type] : executable.inputs()) inputs[name] = Tensor::random(type, 1);
  executable.run(inputs, {});
}

void onnx(std::string_view bytes) {
  const auto executable =
      open_device("ipu-model")->compile(Model::from_bytes(std::string(bytes)), {.tiles_per_ipu = 8, .threads = 1});
  run_if_small(dynamic_cast<GraphExecutable&>(*executable));
}

// The checksum would stop nearly every mutation, so the message is also read without it.
void executable(std::string_view bytes) {
  feed([](std::string_view whole) { executable_report(as_file(whole)); }, bytes);
  ExecutableHeader header;
  if (bytes.size() < sizeof header) throw InputError({.what = "no header"});
  std::memcpy(&header, bytes.data(), sizeof header);
  const std::string_view message = bytes.substr(sizeof header, header.message_bytes);
  const std::string_view rest =
      bytes.substr(std::min<std::size_t>(bytes.size(), aligned_offset(sizeof header + message.size())));
  const Tensor weights({DataType::kUInt8, {std::ssize(rest)}});
  std::ranges::copy(rest, weights.data<std::uint8_t>().begin());
  GraphExecutable loaded(
      decode_executable(message, {reinterpret_cast<const char*>(weights.bytes().data()), rest.size()},
                        weights.storage(), "input", {}),
      {.threads = 1});
  if (loaded.report().data().compilation) run_if_small(loaded);
}

void driver_reply(std::string_view bytes) {
  const Tree tree = Tree::from_json(bytes, "reply");
  driver::read_inputs(tree.root());
  driver::read_run(tree.root(), driver::read_report(tree.root(), Model::from_bytes(""), {}), {}, {"fuzz", kExecution});
}

void log(std::string_view bytes) {
  static const history::LogFormat kPreset = history::load_log_format("cvitek");
  const std::string path = as_file(bytes);
  try_each(bytes, {[&](std::string_view) { history::run_of_log(history::read_log(path, kPreset), path); },
                   [](std::string_view text) { history::parse_log_format(normalise_text(text), "input"); },
                   [&](std::string_view) { history::read_results_csv(path); },
                   [&](std::string_view) { history::read_series_csv(path); }});
}

// Naming the format takes every mutation to its parser, even one that would no longer be recognised.
FuzzTarget importer(const char* format) {
  return [format](std::string_view bytes) { use_report(open(as_file(bytes), {.format = format})); };
}

void benchmark_results(std::string_view bytes) {
  if (!history::read_benchmark_tool(as_file(bytes))) throw InputError({.what = "no tool wrote it"});
}

}  // namespace

bool feed(const FuzzTarget& target, std::string_view bytes) {
  try {
    target(bytes);
    return true;
  } catch (const InputError&) {
    return false;
  }
}

const std::map<std::string, FuzzTarget>& fuzz_targets() {
  static const std::map<std::string, FuzzTarget> kTargets{
      {"rules",
       [](std::string_view bytes) {
         try_each(bytes, {[](std::string_view text) { parse_rules_file(normalise_text(text), "input"); },
                          [](std::string_view text) { Pattern{text}; }});
       }},
      {"reports",
       [](std::string_view bytes) {
         try_each(bytes,
                  {[](std::string_view b) { use_report(Report::decode(b)); },
                   [](std::string_view b) { decode_snapshot(b, "input"); }, [](std::string_view b) { decode_graph(b); },
                   [](std::string_view b) { sim::parse_target(b, "input"); }});
       }},
      {"executables", executable},
      {"onnx", onnx},
      {"npy", [](std::string_view bytes) { encode_npy(decode_npy(bytes, "input")); }},
      {"traces", [](std::string_view bytes) { use_report(open(as_file(bytes))); }},
      {"markers",
       [](std::string_view bytes) {
         if (const auto literal = trace::parse_python_literal(bytes)) return void(literal->to_string());
         throw InputError({.what = "not a literal"});
       }},
      {"logs", log},
      {"driver", driver_reply},
      {"results", benchmark_results},
      {"tensorrt", importer("tensorrt")},
      {"ptxas", importer("ptxas")},
      {"ncu", importer("ncu")},
      {"nsight", importer("nsight")},
      {"vela", importer("vela")},
      {"xla", importer("xla")},
      {"xplane", importer("xplane")},
      {"jax", importer("jax")},
      {"tflite-benchmark", importer("tflite-benchmark")},
  };
  return kTargets;
}

}  // namespace tilecheck::suite
