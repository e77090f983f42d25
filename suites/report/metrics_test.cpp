#include "report/metrics.h"

#include "report/reports.h"

namespace tilecheck::suite {
namespace {

using ::testing::ElementsAre;
using ::testing::Pair;

std::vector<std::pair<std::string, double>> parts_of(const Report& report, const char* query) {
  std::vector<std::pair<std::string, double>> parts;
  for (const Contribution& part : report.measure(query).parts) parts.emplace_back(part.name, part.value);
  return parts;
}

TEST(Metrics, AreTheWorkedFigures) {
  const MetricValues expected{
      {"model.parameters", 100},
      {"model.macs", 500},
      {"ops.count", 3},
      {"flops.total", 1000 + 50},
      {"bytes.total", 400 + 80 + 20},
      {"cycles.total", 160},
      {"cycles.compute", 100},
      {"cycles.exchange", 25},
      {"cycles.sync", 15},
      {"cycles.host", 20},
      {"compute_sets.count", 2},
      {"tiles.used", 3},
      {"tiles.balance", (100 + 100 + 0 + 40) / 4.0 / 100},
      {"memory.total", 300 + 300 + 100 + 200},
      {"memory.always_live", 400},
      {"memory.max_tile", 320},
      {"memory.max_tile_no_gaps", 300},
      {"memory.peak", 900},
      {"memory.weights", 400},
      {"memory.transient", 900 - 400},
      // numpy.quantile([1, 2, 3, 4, 5], [0.5, 0.9, 0.99])
      {"time.total", 3},
      {"time.p90", 4.6},
      {"time.p99", 4.96},
      {"operators.count", 2},
      {"energy", 2.5 + 0.5 + 1},
      {"hit_rate", 0.75},
  };
  const MetricValues found = worked().metrics();
  for (const auto& [name, value] : expected) {
    ASSERT_TRUE(found.contains(name)) << name;
    EXPECT_NEAR(found.at(name), value, 1e-12) << name;
  }
  EXPECT_EQ(found.size(), expected.size());
}

TEST(Metrics, FiltersSelectTheWorkedFigures) {
  const Report report = worked();
  for (const auto& [query, value] : MetricValues{
           {"cycles.total[op=ff1]", 100},
           {"cycles.total[op=bias]", 100},  // Fused into ff1.
           {"cycles.total[op=*]", 140},     // The fused op counts once, and host streams belong to no op.
           {"cycles.total[op=\"copy,out\"]", 10},
           {"cycles.exchange[type=Relu]", 5},
           {"flops.total[module=enc]", 1050},
           {"bytes.total[module=enc]", 480},  // Not "encore".
           {"bytes.total[ module = enc , TYPE = Re?u ]", 80},
           {"model.macs[type=Conv]", 20},
           {"ops.count[type=Add]", 0},
           {"ops.count[type=Add, after=import]", 1},
           {"ops.count[type=Spill]", 0},
           {"ops.count[type=Blit]", 1},
           {"ops.count[op=nothing]", 0},
           {"compute_sets.count[op=act]", 1},
           {"compute_sets.count[name=*product]", 1},
           {"memory.total[ipu=1]", 300},
           {"memory.total[category=temporary]", 400},
           {"memory.always_live[tile=3]", 100},
           {"memory.max_tile[ipu=1]", 208},
           {"memory.max_tile[ipu=1, tile=0]", 100},
           {"memory.max_tile[category=activations]", 100},
           {"time.total[run=cold]", 9},
           {"time.total[type=Relu]", 0.5},
           {"operators.count[type=MatMul]", 1},
           {"energy[module=enc]", 3},
           {"hit_rate[run=cold]", 0.25},
       })
    EXPECT_DOUBLE_EQ(report.metric(query), value) << query;
}

TEST(Metrics, WhatCannotBeJudgedIsAnError) {
  const Report report = worked();
  for (const auto& entry : std::map<std::string, std::string>{
           {"cycles.totl", "did you mean 'cycles.total'"},
           {"kernels.time", "does not have this metric"},
           {"cycles.total[op=ff2]", "no op matches"},
           {"ops.count[type=Rleu]", "did you mean 'Relu'"},
           {"ops.count[after=fuse]", "does not hold the graph after pass 'fuse'"},
           {"ops.count[after=fold]", "no pass called 'fold'"},
           {"cycles.total[tile=1]", "has no filter 'tile'"},
           {"memory.total[tile=4]", "there is no tile '4'"},
           {"memory.total[ipu=-1]", "there is no ipu"},
           {"memory.total[category=code]", "no memory category 'code'"},
           {"memory.peak[space=sram]", "no memory space 'sram'"},
           {"time.total[run=hot]", "no timed run is called 'hot'"},
           {"time.total[type=Blit]", "no time for op"},
           {"hit_rate[op=ff1]", "gives only the total"},
           {"hit_rate[run=hot]", "no run called 'hot'"},
           {"ops.count[op=a, op=b]", "given twice"},
           {"ops.count[op=a", "expected ',' or ']'"},
           {"ops.count[op=\"a]", "never closed"},
           {"ops.count[op=]", "no value"},
           {"ops.count 3", "unexpected '3'"},
           {"", "expected a metric"},
       })
    EXPECT_THAT([&] { report.metric(entry.first); }, Refuses(entry.second)) << entry.first;
}

TEST(Metrics, SayWhatAccountsForThem) {
  const Report report = worked();
  EXPECT_THAT(parts_of(report, "memory.max_tile"),
              ElementsAre(Pair("ff1/partials", 200), Pair("w", 100), Pair("(gaps)", 20)));
  EXPECT_EQ(report.measure("memory.max_tile").place, "on tile 1");
  EXPECT_EQ(report.measure("memory.max_tile").context, "The peak is at step 1, ff1 (MatMul)");
  EXPECT_THAT(parts_of(report, "energy"), ElementsAre(Pair("ff1", 2.5), Pair("copy,out", 1), Pair("act", 0.5)));
  EXPECT_EQ(format_value(4, report.measure("energy").metric), "4 mJ");
  EXPECT_FALSE(report.measure("hit_rate").metric.exact);
}

TEST(Metrics, AnOpWithoutAFigureLeavesNoTotal) {
  ReportData data = worked().data();
  data.compilation->ops[1].flops.reset();
  data.compilation->ops[1].uncounted = "has no cost rule";
  data.incomplete["model.macs"] = "a loop's trips depend on data";
  const Report report(data);
  EXPECT_THAT([&] { report.metric("flops.total"); }, Refuses("op 'act' (Relu) has no cost rule"));
  EXPECT_THAT([&] { report.metric("model.macs"); }, Refuses("trips depend on data"));
  EXPECT_EQ(report.metric("flops.total[op=ff1]"), 1000);
  EXPECT_FALSE(report.metrics().contains("flops.total"));
  EXPECT_FALSE(report.metrics().contains("model.macs"));
}

TEST(Metrics, AGivenTotalStandsThoughAnOpLacksItsShare) {
  ReportData data = worked().data();
  data.compilation->ops[1].metrics.clear();
  data.metrics["energy"] = 7;
  EXPECT_EQ(Report(data).measure("energy").value, 7);
}

TEST(Metrics, MemorySpacesHaveTheirOwnPeaksAndBuffers) {
  const Report report = with_memory_spaces().build();
  EXPECT_THAT(report.metrics(),
              ElementsAre(Pair("cycles.total", 100), Pair("memory.peak", 4096), Pair("memory.peak[space=dram]", 4096),
                          Pair("memory.peak[space=sram]", 96), Pair("ops.count", 2)));
  EXPECT_THAT(parts_of(report, "memory.peak[space=sram]"), ElementsAre(Pair("late", 96)));
}

TEST(Metrics, AClockTurnsTheCyclesOfOpsIntoTime) {
  ReportBuilder report = with_memory_spaces();
  report.compilation().target = TargetRecord{.architecture = "npu", .clock_hz = 200};
  EXPECT_DOUBLE_EQ(report.build().metric("time.total"), 0.5);
  EXPECT_DOUBLE_EQ(report.build().metric("time.total[op=mac]"), 0.35);
}

TEST(Metrics, OpsOfUnknownTypeAreNotCountedAsNone) {
  const Report report = ReportBuilder("board", Figures::kMeasured).add_run({.ops = {{"conv1", 1}}}).build();
  EXPECT_EQ(report.metric("operators.count[op=conv*]"), 1);
  EXPECT_THAT([&] { report.metric("operators.count[type=Conv]"); }, Refuses("does not say what types"));
}

}  // namespace
}  // namespace tilecheck::suite
