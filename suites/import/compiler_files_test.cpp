// TensorRT's, XLA's, Vela's and TFLite's files give the figures that are worked out here from the samples.
#include "foreign_files.h"

namespace tilecheck::suite {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using TensorRt = ForeignFiles;
using XlaDump = ForeignFiles;
using VelaTables = ForeignFiles;
using TfliteLog = ForeignFiles;

TEST_F(TensorRt, TheFilesOfOneEngineMakeOneReport) {
  const Report report = open(sample_path("tensorrt"));
  EXPECT_EQ(report.metric("ops.count"), 2);
  EXPECT_EQ(report.metric("ops.count[dtype=float16]"), 2);
  EXPECT_EQ(report.metric("memory.transient"), 4096);
  EXPECT_DOUBLE_EQ(report.metric("time.total"), 0.875e-3);
  EXPECT_DOUBLE_EQ(report.metric("time.p99"), 3.25e-3);
  EXPECT_DOUBLE_EQ(report.metric("time.total[op=act]"), 0.25e-3);
  EXPECT_DOUBLE_EQ(open(sample_path("tensorrt/profile.json")).metric("time.total"), 1e-3);
}

TEST_F(TensorRt, ARuleAndADiffNameALayerThatLostItsPrecisionAndTheReformat) {
  const std::string reformat = R"({"Name": "Reformatting CopyNode for Input Tensor 0 to head", "LayerType": "Reformat",
    "Inputs": [{"Name": "h", "Format/Datatype": "Half"}], "Outputs": [{"Name": "h32", "Format/Datatype": "Float"}]},{)";
  const std::string before = sample_path("tensorrt/layers.json");
  const std::string after = saved(replace_all(
      sample_with("tensorrt/layers.json", R"([{"Name": "h", "Dimensions": [1,4,8,8], "Format/Datatype": "Half"}],
  "Outputs")",
                  R"([{"Name": "h32", "Format/Datatype": "Float"}], "Outputs")"),
      "},{", "}," + reformat));
  for (const char* rule : {"ops.count[type=Reformat] == 0", "ops.count[dtype=float32] == 0"}) {
    EXPECT_EQ(check_status(before, rule), 0) << rule;
    EXPECT_EQ(check_status(after, rule), 1) << rule;
  }
  EXPECT_THAT(run_tilecheck({"diff", before, after}).out,
              AllOf(HasSubstr("head"), HasSubstr("float16"), HasSubstr("float32"), HasSubstr("Reformat")));
}

TEST_F(TensorRt, LayersWithoutTypesCannotPassARuleOnAType) {
  const std::string path = saved(R"({"Layers": ["stem + act", "Reformatting CopyNode for head"], "Bindings": []})");
  EXPECT_EQ(check_status(path, "ops.count == 2"), 0);
  EXPECT_EQ(check_status(path, "ops.count[type=Reformat] == 0"), 2);
}

TEST_F(TensorRt, RefusesAFailedRunAndTheProfileOfAnotherEngine) {
  EXPECT_THAT([&] { opened(sample_with("tensorrt/trtexec.log", "PASSED", "FAILED")); }, Refuses("trtexec failed"));
  const std::string other = saved(R"([{"count": 1}, {"name": "other", "averageMs": 1}])");
  EXPECT_THAT([&] { open({sample_path("tensorrt/layers.json"), other}); }, Refuses("export both from one engine"));
}

TEST_F(TensorRt, ReadsTheSummaryAndTheProfileOfVersion7) {
  const Report report = opened(
      "&&&& RUNNING TensorRT.trtexec # trtexec\n[I] GPU Compute\n[I] min: 1 ms\n[I] median: 2 ms\n"
      "[I] percentile: 4 ms at 99%\n[I] total compute time: 3 s\n[I] === Profile (10 iterations ) ===\n"
      "[I]  Layer   Time (ms)   Avg. Time (ms)   Time %\n[I]  stem + act  15.00  1.50  100.0\n"
      "[I]  Total  15.00  1.50  100.0\n&&&& PASSED TensorRT.trtexec # trtexec\n");
  EXPECT_DOUBLE_EQ(report.metric("time.total"), 2e-3);
  EXPECT_DOUBLE_EQ(report.metric("time.p99"), 4e-3);
  EXPECT_DOUBLE_EQ(report.metric("time.total[op=stem*]"), 1.5e-3);
}

TEST_F(XlaDump, CountsTheEntrysWorkAndEveryAllocation) {
  const Report report = open(sample_path("xla"));
  EXPECT_EQ(report.metric("ops.count"), 2);
  EXPECT_EQ(report.metric("ops.count[type=fusion]"), 1);
  EXPECT_EQ(report.metric("memory.peak"), 128 + 64 + 32 + 128);
  EXPECT_EQ(report.metric("memory.transient"), 128);
  EXPECT_EQ(check_status(sample_path("xla"), "ops.count[type=copy] == 0"), 0);
  EXPECT_EQ(check_status(sample_path("xla"), "ops.count[type=dot] == 0"), 1);
  EXPECT_EQ(check_status(sample_path("xla"), "ops.count[type=MatMul] == 0"), 2);
}

TEST_F(XlaDump, AnOpReadsThroughTheInstructionsThatCostNothing) {
  const Report report = opened(sample_with("xla/module.txt", "ROOT %act = f32[4,8]{1,0} fusion(%dot.1)",
                                           "%flat = f32[32]{0} bitcast(f32[4,8]{1,0} %dot.1)\n"
                                           "ROOT %act = f32[4,8]{1,0} fusion(%flat, /*index=1*/%w)"));
  EXPECT_THAT(report.op("dot.1").inputs, ::testing::ElementsAre("x", "w"));
  EXPECT_THAT(report.op("act").inputs, ::testing::ElementsAre("dot.1", "w"));
}

TEST_F(XlaDump, AnAllocationIsNotPassedOverForAStrayCharacter) {
  EXPECT_THAT([&] { opened(sample_with("xla/buffers.txt", "allocation 3", "allocation\u00a03")); }, Refuses("stray"));
}

TEST_F(VelaTables, GiveSimulatedCyclesAndEachMemory) {
  const Report report = open(sample_path("vela"));
  EXPECT_EQ(report.data().device.figures, Figures::kSimulated);
  EXPECT_EQ(report.metric("cycles.total"), 4000);
  EXPECT_EQ(report.metric("cycles.total[op=stem/Conv2D]"), 3000);
  EXPECT_EQ(report.metric("memory.peak[space=sram]"), 2.5 * 1024);
}

TEST_F(VelaTables, ThoseOfTwoNetworksAreNotTakenForOne) {
  const TemporaryFolder folder;
  write_file(folder / "small_summary_Ethos_U55.csv", read_file(sample_path("vela/summary.csv")));
  write_file(folder / "large_per-layer.csv", read_file(sample_path("vela/per-layer.csv")));
  EXPECT_THAT([&] { open(folder.path()); }, Refuses("another network"));
}

TEST_F(VelaTables, TotalsThatLeaveOutTheCpuCannotPassABudget) {
  EXPECT_EQ(check_status(sample_path("vela/summary.csv"), "cycles.total < 5000"), 0);
  EXPECT_EQ(check_status(saved(sample_with("vela/summary.csv", ",5,2,", ",5,3,")), "cycles.total < 5000"), 2);
}

TEST_F(TfliteLog, AnOperatorsTimeCoversAllItsCalls) {
  const Report report = open(sample_path("tflite-benchmark/run.log"));
  EXPECT_DOUBLE_EQ(report.metric("time.total"), 3010e-6);
  EXPECT_DOUBLE_EQ(report.metric("time.total[type=SOFTMAX]"), 2 * 0.5e-3);
  EXPECT_EQ(report.metric("ops.count[type=DEQUANTIZE]"), 0);
}

TEST_F(TfliteLog, ADelegateHidesTheTypesThatItTook) {
  const std::string path = saved(sample_with("tflite-benchmark/run.log", "CONV_2D", "TfLiteXNNPackDelegate"));
  EXPECT_EQ(check_status(path, "ops.count[type=DEQUANTIZE] == 0"), 2);
}

TEST_F(TfliteLog, RunsAreNamedByModelAndAnUnfinishedLastOneIsNotPassedOver) {
  const std::string first = sample("tflite-benchmark/run.log"), start = "STARTING!\nGraph: [big.tflite]\n";
  const Report report = opened(first + start + "Inference timings in us: Init: 1, Inference (avg): 9000\n\n");
  EXPECT_DOUBLE_EQ(report.metric("time.total"), 9000e-6);
  EXPECT_DOUBLE_EQ(report.metric("time.total[run=net]"), 3010e-6);
  EXPECT_THAT([&] { opened(first + start); }, Refuses("the timings of the run"));
}

}  // namespace
}  // namespace tilecheck::suite
