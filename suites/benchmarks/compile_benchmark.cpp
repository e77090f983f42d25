// How compiling scales. Each pair differs tenfold, in nodes or in tiles.
#include <benchmark/benchmark.h>
#include <malloc.h>

#include "core/files.h"
#include "core/text.h"
#include "support/models.h"

namespace tilecheck {
namespace {

// Residual blocks of five nodes, with shared weights so that the file stays small.
Model blocks(std::int64_t nodes) {
  Builder b;
  TensorRef x = b.input("x", suite::f16({128, 512}));
  const TensorRef weights = b.weight("w", suite::f16({512, 512})), bias = b.weight("b", suite::f16({512}));
  for (std::int64_t i = 0; i < nodes / 5; ++i)
    x = b.op("Softmax", {b.add(x, b.relu(b.add(b.matmul(x, weights), bias)))});
  b.output(x);
  return b.model();
}

double heap_bytes() { return static_cast<double>(mallinfo2().uordblks + mallinfo2().hblkhd); }

void time_compile(benchmark::State& state, const Model& model, const Options& options) {
  const auto device = open_device("ipu-model");
  for ([[maybe_unused]] auto round : state) device->compile(model, options);
  const double before = heap_bytes();
  const auto executable = device->compile(model, options);
  state.counters["bytes_kept"] = heap_bytes() - before;
}

void compile_nodes(benchmark::State& state) { time_compile(state, blocks(state.range(0)), {}); }

void compile_tiles(benchmark::State& state) {
  const TemporaryFolder folder;
  write_file(folder / "target.json", str_cat(R"({"version": 1, "name": "wide", "tiles": )", state.range(0), "}"));
  time_compile(state, blocks(1000), {.ipu_version = folder / "target.json"});
}

BENCHMARK(compile_nodes)->Arg(2000)->Arg(20000)->Unit(benchmark::kMillisecond);
BENCHMARK(compile_tiles)->Arg(1472)->Arg(14720)->Unit(benchmark::kMillisecond);

}  // namespace
}  // namespace tilecheck
