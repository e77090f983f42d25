// The gate on 1,000 series of 1,000 points, beside the least that any gate on this file must do: read every value.
#include <benchmark/benchmark.h>

#include <random>

#include "core/files.h"
#include "core/text.h"
#include "history/store.h"
#include "support/support.h"

namespace tilecheck::history {
namespace {

constexpr int kSeries = 1000;
constexpr int kNights = 1000;
constexpr int kRegressed = 10;  // These are 8% slower for their last 50 nights. All have 1% noise.

const std::string& large_history() {
  static const TemporaryFolder kFolder;
  static const std::string kPath = [] {
    std::mt19937 random(1);
    std::normal_distribution<double> noise(1, 0.01);
    std::vector<Run> runs;
    for (int night = 0; night < kNights; ++night) {
      runs.push_back({.source = "benchmark", .commit = str_cat("c", night)});
      for (int model = 0; model < kSeries; ++model) {
        const double level = (1 + model) * (model < kRegressed && night >= kNights - 50 ? 1.08 : 1);
        runs.back().add({str_cat("model", model)}, "latency", level * noise(random), "ms");
      }
    }
    Store(kFolder / "large.db", Store::IfAbsent::kCreate).add(runs);
    return kFolder / "large.db";
  }();
  return kPath;
}

// The whole command, from its start to its exit.
void history_gate(benchmark::State& state) {
  const std::string& path = large_history();
  suite::CommandResult result;
  for ([[maybe_unused]] auto iteration : state) result = suite::run_tilecheck({"history", "gate", "--db", path});
  int found = 0, raised = 0;
  for (int model = 0; model < kSeries; ++model)
    if (result.out.find(str_cat("model", model, "\n  FAIL")) != std::string::npos)
      ++(model < kRegressed ? found : raised);
  state.counters["regressions_found"] = found;
  state.counters["false_alarms"] = raised;
  if (result.status != 1) state.SkipWithError("the gate did not fail on the planted regressions");
}

void history_read_with_sqlite_alone(benchmark::State& state) {
  const Database database(large_history(), Access::kExisting);
  for ([[maybe_unused]] auto iteration : state) {
    double sum = 0;
    for (Statement row(database, "SELECT value FROM points"); row.step();) sum += row.real(0);
    benchmark::DoNotOptimize(sum);
  }
}

BENCHMARK(history_gate)->Unit(benchmark::kMillisecond)->UseRealTime()->Iterations(3);
BENCHMARK(history_read_with_sqlite_alone)->Unit(benchmark::kMillisecond)->UseRealTime()->Iterations(3);

}  // namespace
}  // namespace tilecheck::history
