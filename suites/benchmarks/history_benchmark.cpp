// Adding a night and gating, as whole commands, on histories of 1,000 nights in a file and on a server. The gate's peer
// is the least that any gate must do, which is to read every value.
#include <benchmark/benchmark.h>

#include <random>
#include <utility>

#include "core/text.h"
#include "history/store/address.h"
#include "history/store/store.h"
#include "support/postgres.h"

namespace tilecheck::history {
namespace {

constexpr int kNights = 1000;
constexpr int kRegressed = 10;  // These are 8% slower for their last 50 nights. All have 1% noise.

std::string new_history(bool on_server) {
  static const TemporaryFolder kFolder;
  static int files = 0;
  if (!on_server) return kFolder / str_cat(++files, ".db");
  static suite::PostgresServer server;
  return server.new_database();
}

double latency_of(int model, int night) {
  static std::mt19937 random(1);
  return (1 + model) * (model < kRegressed && night >= kNights - 50 ? 1.08 : 1) *
         std::normal_distribution<double>(1, 0.01)(random);
}

const std::string& full_history(bool on_server, int series) {
  constexpr int kNightsAtOnce = 20;
  static std::map<std::pair<bool, int>, std::string> made;
  std::string& address = made[{on_server, series}];
  if (!address.empty()) return address;
  address = new_history(on_server);
  Store store(address, IfAbsent::kCreate);
  std::vector<Run> runs;
  for (int night = 0; night < kNights; ++night) {
    runs.push_back({.source = "benchmark", .commit = str_cat("c", night)});
    for (int model = 0; model < series; ++model)
      runs.back().add({str_cat("model", model)}, "latency", latency_of(model, night), "ms");
    if (runs.size() == kNightsAtOnce) store.add(std::exchange(runs, {}));
  }
  // As the server would have done long since, had the nights come one by one.
  if (on_server) suite::PostgresServer::sql(address, "VACUUM ANALYZE");
  if (on_server) suite::PostgresServer::sql(address, "CHECKPOINT");
  return address;
}

bool lacks_server(benchmark::State& state) {
  if (state.range(0) == 0 || suite::PostgresServer::is_installed()) return false;
  state.SkipWithError(suite::PostgresServer::kAbsent);
  return true;
}

void history_gate(benchmark::State& state) {
  if (lacks_server(state)) return;
  const auto series = static_cast<int>(state.range(1));
  const std::string& address = full_history(state.range(0) != 0, series);
  suite::CommandResult result;
  for ([[maybe_unused]] auto iteration : state)
    result = suite::run_program(
        {"time", "--format=peak %M", suite::build_path("tilecheck"), "history", "gate", "--db", address});
  int found = 0, raised = 0;
  for (int model = 0; model < series; ++model)
    if (result.out.find(str_cat("model", model, "\n  FAIL")) != std::string::npos)
      ++(model < kRegressed ? found : raised);
  state.counters["regressions_found"] = found;
  state.counters["false_alarms"] = raised;
  if (result.status != 1) return state.SkipWithError("the gate did not fail on the planted regressions");
  state.counters["peak_MiB"] = std::stod(result.err.substr(result.err.rfind(' '))) / 1024;
}

void history_read_every_value(benchmark::State& state) {
  if (lacks_server(state)) return;
  const std::string& address = full_history(state.range(0) != 0, static_cast<int>(state.range(1)));
  const auto connection =
      is_server_address(address) ? connect_to_postgres(address) : open_sqlite(address, IfAbsent::kFail);
  for ([[maybe_unused]] auto iteration : state) {
    double sum = 0;
    connection->query("SELECT value FROM points", {}, [&](const Row& row) { sum += row.real(0); });
    benchmark::DoNotOptimize(sum);
  }
}

// With `nights` at zero, each night goes into a new history.
void history_add(benchmark::State& state) {
  if (lacks_server(state)) return;
  const bool on_server = state.range(0) != 0;
  const auto series = static_cast<int>(state.range(1));
  const TemporaryFolder folder;
  static int night = kNights;
  for ([[maybe_unused]] auto iteration : state) {
    state.PauseTiming();
    const std::string address = state.range(2) == 0 ? new_history(on_server) : full_history(on_server, series);
    std::string table = "model,metric,value,unit\n";
    for (int model = 0; model < series; ++model)
      table += str_cat("model", model, ",latency,", latency_of(model, night), ",ms\n");
    write_file(folder / "night.csv", table);
    state.ResumeTiming();
    const suite::CommandResult result = suite::run_tilecheck(
        {"history", "add", "--db", address, "--commit", str_cat("c", night++), folder / "night.csv"});
    if (result.status != 0) return state.SkipWithError(result.err.c_str());
  }
}

void on_each_store_and_size(benchmark::internal::Benchmark* each) {
  each->ArgNames({"server", "series"})->ArgsProduct({{0, 1}, {1000, 10000}});
  each->Unit(benchmark::kMillisecond)->UseRealTime()->Iterations(3);
}

BENCHMARK(history_gate)->Apply(on_each_store_and_size);
BENCHMARK(history_read_every_value)->Apply(on_each_store_and_size);
BENCHMARK(history_add)
    ->ArgNames({"server", "series", "nights"})
    ->ArgsProduct({{0, 1}, {10000}, {0, kNights}})
    ->Unit(benchmark::kMillisecond)
    ->UseRealTime()
    ->Iterations(9);

}  // namespace
}  // namespace tilecheck::history
