// Negated filters, patterns, and how blame is folded.
#include <tilecheck/diff.h>
#include <tilecheck/judge.h>

#include "check/snapshot.h"
#include "core/files.h"
#include "core/text.h"
#include "report/metrics.h"
#include "reports.h"
#include "support/quantised_models.h"

namespace tilecheck::suite {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::Not;

Report compiled_stack(Options options = {}) { return compile(layer_stack(), options.set("dim.batch", "6")); }

TEST(NegatedFilters, LeaveOpsOut) {
  EXPECT_EQ(ffn().metric("cycles.total[type!=MatMul]"), 100);
  EXPECT_EQ(ffn().metric("cycles.total[type=MatMul, op != ff1]"), 900);
  EXPECT_EQ(ffn().metric("ops.count[module!=ffn.up, module!=*.act]"), 1);
  EXPECT_EQ(ffn().metric("ops.count[type=*, type!=Relu]"), 2);
  EXPECT_EQ(to_string(parse_query("a[x!=1,x!=\"2,3\"]")), "a[x!=1, x!=\"2,3\"]");
}

TEST(NegatedFilters, LeaveTilesAndCategoriesOut) {
  const Report report = compiled_stack({.num_ipus = 2, .tiles_per_ipu = 4});
  for (const char* filter : {"ipu=1", "tile=5", "category=code"})
    EXPECT_EQ(report.metric(str_cat("memory.total[", filter, "]")) +
                  report.metric(str_cat("memory.total[", replace_all(filter, "=", "!="), "]")),
              report.metric("memory.total"))
        << filter;
  EXPECT_THAT([&] { report.metric("memory.max_tile[ipu!=0, ipu!=1]"); }, Refuses("no tile passes"));
}

TEST(NegatedFilters, AreNotMisspeltUnnoticed) {
  EXPECT_THAT([] { ffn().metric("ops.count[type!=Rleu]"); }, Refuses("Relu"));
  EXPECT_THAT([] { ffn().metric("ops.count[dtype!=float32]"); }, Refuses("does not say in what type"));
  EXPECT_THAT([] { compiled_stack().metric("ops.count[dtype!=flaot32]"); }, Refuses("no data type"));
  EXPECT_THAT([] { report_of({{"a", "Relu"}}).metric("ops.count[module!=head]"); }, Refuses("what modules"));
  EXPECT_THAT([] { ffn().metric("ops.count[after!=fuseBias]"); }, Refuses("cannot be negated"));
  // Leaving too little out can only help a minimum.
  EXPECT_TRUE(judge_rule(ffn(), "ops.count[module!=haed] <= 3").passed);
  EXPECT_THAT([] { judge_rule(ffn(), "ops.count[module!=haed] >= 3"); }, Refuses("leaves nothing out"));
}

TEST(DeviceFilter, NeedsTheDeviceOfEveryOpThatItLooksAt) {
  const Report report =
      builder_of({{"lost", "Relu"}}).add_op({.name = "placed", .type = "Conv", .device = "npu"}).build();
  EXPECT_THAT([&] { report.metric("ops.count[device=cpu]"); }, Refuses("on what device op 'lost'"));
  EXPECT_EQ(report.metric("ops.count[type=Conv, device=NPU]"), 1);
}

TEST(DeviceFilter, AMisspeltFallbackIsNoProofThatNothingFellBack) {
  const Report report = builder_of({}).add_op({.name = "placed", .type = "Conv", .device = "cpu"}).build();
  for (const std::string device : {"cpuu", "cup", "cppu", "ccpu", "cpuu*", "cpu0"})
    EXPECT_THAT([&] { judge_rule(report, "ops.count[device=" + device + "] == 0"); }, Refuses("did you mean 'cpu'"));
  EXPECT_THAT([&] { judge_rule(report, "ops.count[device=egaer] == 0"); }, Refuses("did you mean 'eager'"));
  for (const std::string device : {"gpu", "gpu*", "gpu0", "npu1", "igpu", "mps", "eager", "dsp", "cuda"})
    EXPECT_TRUE(judge_rule(report, "ops.count[device=" + device + "] == 0").passed) << device;
}

TEST(ModuleFilter, SuggestsTheNearestName) {
  EXPECT_THAT([] { ffn().metric("cycles.total[module=ffn.upp]"); }, Refuses("did you mean 'ffn.up'"));
}

TEST(PatternFilter, RefusesAPatternThatNoOpCouldMatch) {
  for (const std::string pattern : {"Conv(x)", "Relu(Add(MatMul))", "\"Relu(x, y, ...)\""})
    EXPECT_THAT([&] { compiled_stack().metric("ops.count[pattern=" + pattern + "]"); }, Refuses("never has"))
        << pattern;
  EXPECT_EQ(compiled_stack().metric("ops.count[pattern=Conv|Sin(x)]"), 0);
}

TEST(PatternFilter, SelectsTheOpsAtWhichAPatternEnds) {
  const Report report = compiled_stack({.passes = {{"fuseActivation", false}}});
  EXPECT_EQ(report.metric("ops.count[pattern=Tanh(MatMul)]"), 4);
  EXPECT_EQ(report.metric("ops.count[pattern=MatMul(Tanh, _), module!=layers.3]"), 2);
  EXPECT_EQ(report.metric("ops.count[type=MatMul, pattern!=MatMul(Tanh, _)]"), 1);
  EXPECT_FALSE(judge_rule(report, "ops.count[pattern=Tanh(MatMul)] == 0").passed);
  EXPECT_TRUE(judge_rule(compiled_stack(), "ops.count[pattern=Tanh(MatMul)] == 0").passed);
  EXPECT_THAT([&] { report.metric("ops.count[pattern=Tnah(MatMul)]"); }, Refuses("Tanh"));
  EXPECT_THAT([] { ffn().metric("ops.count[pattern=Relu(MatMul)]"); }, Refuses("which op feeds which"));
}

Report of_layers(const std::vector<std::int64_t>& cycles, std::int64_t activation = 0) {
  std::vector<Layer> layers{{"head", "MatMul", 150, "head"}};
  for (std::size_t i = 0; i < cycles.size(); ++i) {
    layers.push_back({str_cat("up", i), "MatMul", cycles[i], str_cat("layers.", i, ".up")});
    layers.push_back({str_cat("act", i), "Relu", activation, str_cat("layers.", i, ".act")});
  }
  return report_of(layers);
}

TEST(Blame, FoldsRepeatedLayersButNotOneThatStandsOut) {
  EXPECT_EQ(explain(of_layers({100, 101, 99, 300, 100}).measure("cycles.total")),
            "The largest parts are:\n"
            "  400 cycles  up1 and 3 like it  MatMul  in layers.{0-2,4}.up\n"
            "  300 cycles  up3                MatMul  in layers.3.up\n"
            "  150 cycles  head               MatMul\n");
}

TEST(Blame, ADiffFoldsLayersAndSumsByType) {
  const Report before = of_layers(std::vector<std::int64_t>(6, 100), 10),
               after = of_layers(std::vector<std::int64_t>(6, 110), 7);
  EXPECT_THAT(diff_reports(before, after),
              AllOf(HasSubstr("+60 cycles  up0 and 5 like it   MatMul  layers.{0-5}.up"), Not(HasSubstr(" more\n")),
                    HasSubstr("By type:\n  +60 cycles  MatMul  6 changed\n  -18 cycles  Relu")));
}

TEST(Blame, NamesHostStreamsByTensor) {
  // Six rows of 32 floats each way, at 6 bytes a cycle.
  const Measurement host = compiled_stack().measure("cycles.host");
  std::map<std::string, double> streams;
  for (const Contribution& part : host.parts)
    if (part.value > 0) streams[part.name] = part.value;
  EXPECT_EQ(streams, (std::map<std::string, double>{{"x", 128}, {"y", 128}}));
}

TEST(Blame, ASnapshotWithOneRowForAllStreamsStillMatches) {
  const Report report = compiled_stack();
  ReportData unnamed = report.data();
  for (TensorRecord& tensor : unnamed.compilation->tensors) tensor.host_cycles.reset();
  const TemporaryFolder folder;
  match_snapshot(Report(unnamed), folder / "old.json", {.update = true});
  ASSERT_THAT(read_file(folder / "old.json"), HasSubstr("outside ops"));
  EXPECT_TRUE(match_snapshot(report, folder / "old.json", {}).passed);
}

TEST(Placement, TakesModules) {
  const Report report = compiled_stack(Options{.num_ipus = 2, .tiles_per_ipu = 4}.set("ipu.module=layers.2", "1"));
  EXPECT_LT(report.op("/layers.1/dense/MatMul").tiles.value_or(TileRange{9}).first, 4);
  EXPECT_GE(report.op("/layers.2/dense/MatMul").tiles.value_or(TileRange{}).first, 4);
  EXPECT_THAT([] { compiled_stack(Options().set("ipu.module=layer.2", "0")); }, Refuses("no op has such"));
}

}  // namespace
}  // namespace tilecheck::suite
