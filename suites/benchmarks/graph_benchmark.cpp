// How compiling scales with the shape of a graph: from ONNX bytes to a finished report on ipu-model. Each size is ten
// times the one before, and should take at most twelve times as long.
#include <benchmark/benchmark.h>
#include <malloc.h>
#include <sys/resource.h>

#include "core/files.h"
#include "core/text.h"
#include "support/models.h"

namespace tilecheck {
namespace {

using suite::int_attribute;
using suite::node;
using suite::subgraph;

// The tensors of a graph are t0, which is its input, t1, t2 and so on.
std::string tensor(std::int64_t i) { return str_cat("t", i); }

Model model_of(const std::string& nodes, const std::string& result, const std::string& functions = "") {
  const std::string start = suite::declare("input", "t0", {"4", "8"}) + suite::declare("input", "flag", {}, 9) +
                            suite::int_list("wide", {2, 16}) + suite::int_list("tall", {8, 4}) +
                            suite::scalar_weight("trips", 3, DataType::kInt64);
  return suite::onnx_text(str_cat(start, nodes, "output { name: '", result, "' }"), 17, "ir_version: 8 " + functions);
}

std::string chain_nodes(const std::string& prefix, const std::string& input, std::int64_t count) {
  std::string nodes;
  for (std::int64_t i = 0; i < count; ++i)
    nodes += node(i % 2 == 0 ? "Exp" : "Neg", i == 0 ? input : str_cat(prefix, i), str_cat(prefix, i + 1));
  return nodes;
}

Model chain(std::int64_t count) { return model_of(chain_nodes("t", "t0", count), tensor(count)); }

// They merge into one, which stands for them all.
Model chain_of_reshapes(std::int64_t count) {
  std::string nodes;
  for (std::int64_t i = 0; i < count; ++i)
    nodes += node("Reshape", tensor(i) + (i % 2 == 0 ? ",wide" : ",tall"), tensor(i + 1));
  return model_of(nodes, tensor(count));
}

// Each has a slope of its own, so that no two are merged.
std::string reader(std::int64_t i, const std::string& output) {
  return node("LeakyRelu", "t0", output, str_cat("attribute { name: 'alpha' type: FLOAT f: ", i, " }"));
}

// All read one tensor, and all their results are live at the end.
Model fan_into_concat(std::int64_t count) {
  std::string nodes;
  std::vector<std::string> results;
  for (std::int64_t i = 1; i < count; ++i) nodes += reader(i, results.emplace_back(tensor(i)));
  return model_of(nodes + node("Concat", join(results, ","), "y", int_attribute("axis", 0)), "y");
}

// All compute the same, and are merged. Each is an output.
Model fan_of_repeats(std::int64_t count) {
  std::string nodes;
  for (std::int64_t i = 1; i < count; ++i)
    nodes += str_cat(node("Exp", "t0", tensor(i)), "output { name: '", tensor(i), "' } ");
  return model_of(nodes + node("Exp", "t0", "y"), "y");
}

// As a cache grows: each Concat adds one result to the last.
Model fan_into_growing_concat(std::int64_t count) {
  std::string nodes;
  for (std::int64_t i = 0; i < count / 2; ++i)
    nodes += reader(i, str_cat("r", i)) +
             node("Concat", str_cat(tensor(i), ",r", i), tensor(i + 1), int_attribute("axis", 0));
  return model_of(nodes, tensor(count / 2));
}

// A row of blocks of ten nodes: a Loop, a Loop in that, an If in that, and seven ops in its branches.
Model nest_of_bodies(std::int64_t count) {
  const std::string choice = node("If", "flag", "c",
                                  subgraph("then_branch", "", chain_nodes("a", "v", 4), "a4") +
                                      subgraph("else_branch", "", chain_nodes("b", "v", 3), "b3"));
  const std::string inner = node("Loop", "trips,,u", "w", subgraph("body", "j,on,v", choice, "on,c"));
  std::string nodes;
  for (std::int64_t i = 0; i < count / 10; ++i)
    nodes += node("Loop", "trips,," + tensor(i), tensor(i + 1), subgraph("body", "i,go,u", inner, "go,w"));
  return model_of(nodes, tensor(count / 10));
}

// One chain, at the bottom of twenty Loops.
Model nest_deep(std::int64_t count) {
  constexpr int kDepth = 20;
  const std::string once = suite::scalar_weight("once", 1, DataType::kInt64);
  std::string nodes = chain_nodes("a", tensor(kDepth), count - kDepth), result = str_cat("a", count - kDepth);
  for (int level = kDepth; level > 0; --level) {
    const std::string go = str_cat("go", level);
    const std::string body =
        subgraph("body", str_cat("i", level, ",", go, ",", tensor(level)), nodes, str_cat(go, ",", result));
    result = str_cat("result", level);
    nodes = node("Loop", "once,," + tensor(level - 1), result, body);
  }
  return model_of(once + nodes, result);
}

// Calls of a function that calls another ten times, which has ten ops.
Model nest_of_functions(std::int64_t count) {
  const auto function = [](const char* name, const std::string& nodes) {
    return str_cat("functions { name: '", name,
                   "' domain: 'local' input: 't0' output: 't10' opset_import { version: 17 } ", nodes, "} ");
  };
  const auto calls = [](const char* name, std::int64_t times) {
    std::string nodes;
    for (std::int64_t i = 0; i < times; ++i) nodes += node(name, tensor(i), tensor(i + 1), "domain: 'local'");
    return nodes;
  };
  return model_of(calls("Outer", count / 100), tensor(count / 100),
                  function("Outer", calls("Inner", 10)) + function("Inner", chain_nodes("t", "t0", 10)));
}

// Not inlined, so that a profiler can count the instructions of this alone.
[[gnu::noinline]] Report compile_to_report(Device& device, const Model& model) {
  return device.compile(model, {})->report();
}

void compile_graph(benchmark::State& state, Model (*make)(std::int64_t)) {
  const Model model = make(state.range(0));
  const auto device = open_device("ipu-model");
  // A small graph is warmed up by the rounds that find how many to time, and the largest has only one. A virtual
  // machine is slow to touch memory that it has not used lately, so each size gets a round that is not timed.
  compile_to_report(*device, model);
  for ([[maybe_unused]] auto round : state) {
    // Each round starts with no free memory in hand, as the command does. Otherwise malloc keeps the pages of a small
    // graph from round to round, and returns only those of a large one.
    state.PauseTiming();
    malloc_trim(0);
    state.ResumeTiming();
    compile_to_report(*device, model);
  }
  state.SetItemsProcessed(state.iterations() * state.range(0));
}

double seconds_of_children() {
  rusage usage{};
  ::getrusage(RUSAGE_CHILDREN, &usage);
  const auto seconds = [](timeval time) { return static_cast<double>(time.tv_sec) + time.tv_usec * 1e-6; };
  return seconds(usage.ru_utime) + seconds(usage.ru_stime);
}

// The processor time of `tilecheck compile`, which also starts up, reads the file and prints the summary.
void compile_command(benchmark::State& state, Model (*make)(std::int64_t)) {
  const TemporaryFolder folder;
  make(state.range(0)).save(folder / "m.onnx");
  for ([[maybe_unused]] auto round : state) {
    const double before = seconds_of_children();
    const suite::CommandResult result =
        suite::run_tilecheck({"compile", folder / "m.onnx", "--option", "suggestFixes=false"});
    state.SetIterationTime(seconds_of_children() - before);
    // Status 1 says that it was compiled, and does not fit.
    if (result.status != 0 && result.status != 1) state.SkipWithError(result.err.c_str());
  }
}

void three_sizes(benchmark::internal::Benchmark* run) {
  run->Arg(1'000)->Arg(10'000)->Arg(100'000)->Unit(benchmark::kMillisecond);
}

#define BENCHMARK_GRAPH(make)                                       \
  BENCHMARK_CAPTURE(compile_graph, make, make)->Apply(three_sizes); \
  BENCHMARK_CAPTURE(compile_command, make, make)->Apply(three_sizes)->UseManualTime()

BENCHMARK_GRAPH(chain);
BENCHMARK_GRAPH(chain_of_reshapes);
BENCHMARK_GRAPH(fan_into_concat);
BENCHMARK_GRAPH(fan_of_repeats);
BENCHMARK_GRAPH(fan_into_growing_concat);
BENCHMARK_GRAPH(nest_of_bodies);
BENCHMARK_GRAPH(nest_deep);
BENCHMARK_GRAPH(nest_of_functions);

}  // namespace
}  // namespace tilecheck
