#include "profile/analysis/stages.h"
#include "traces.h"

namespace tilecheck::suite {
namespace {

using ::testing::AllOf;
using ::testing::DoubleEq;
using ::testing::ElementsAre;
using ::testing::Field;
using ::testing::HasSubstr;

TEST(TraceMetrics, NeedNeitherRankNorSteps) {
  const Report report =
      import_text(R"({"schemaVersion":1,"traceEvents":[{"ph":"X","cat":"cpu_op","name":"aten::mm","ts":1,"dur":2}]})");
  EXPECT_EQ(report.metric("operators.count[rank=0]"), 1);
  EXPECT_EQ(report.metric("steps.count"), 0);
  EXPECT_THAT([&] { report.metric("operators.time[per=step]"); }, Refuses("marks no steps"));
  EXPECT_THAT([&] { report.metric("kernels.time"); }, Refuses("does not have this metric"));
}

TEST(TraceMetrics, OverlapKnowsNewNamesAndIsAbsentWithoutCommunication) {
  const std::string gemm = slice("kernel", "gemm", 5, 10, "", 7);
  const Report report = import_text("[" + slice("kernel", "ncclDevKernel_AllReduce", 0, 10, "", 20) + "," + gemm + "]");
  EXPECT_DOUBLE_EQ(report.metric("communication.time"), 10e-6);
  EXPECT_DOUBLE_EQ(report.metric("communication.overlap"), 0.5);
  EXPECT_THAT([&] { import_text("[" + gemm + "]").metric("communication.overlap"); },
              Refuses("does not have this metric"));
}

TEST(TraceMetrics, TensorCoresKnowRecentNamesAndTheUsersOwn) {
  const Report report =
      import_text(kineto({kernel("sm90_xmma_fprop_implicit_gemm_bf16bf16_bf16f32_f32_nhwckrsc_nhwc", 0, 0, 1),
                          kernel("my_own", 1, 1, 3), kernel("triton_poi_0", 2, 4, 50)}));
  EXPECT_EQ(report.metric("kernels.tensor_cores"), 0.25);
  EXPECT_THAT([&] { report.metric("kernels.tensor_cores[name=triton*]"); }, Refuses("do not say"));
  setenv("TILECHECK_TENSOR_CORE_KERNELS", "other, my_own", 1);
  EXPECT_EQ(report.metric("kernels.tensor_cores"), 1);
  unsetenv("TILECHECK_TENSOR_CORE_KERNELS");
}

TEST(TraceMetrics, KernelsThatOverlapOnAStreamGiveSumUnionAndWarning) {
  const Report report =
      import_text(kineto({slice("kernel", "a", 0, 1000), slice("kernel", "b", 10, 5), slice("kernel", "c", 20, 5)}));
  EXPECT_DOUBLE_EQ(report.metric("kernels.time"), 1010e-6);
  EXPECT_DOUBLE_EQ(report.metric("kernels.busy"), 1000e-6);
  EXPECT_EQ(event_named(report, "b").parent, kNoIndex);
  EXPECT_THAT(notes_of(report), ElementsAre("stream_overlap:2", "kernel_without_launch:3"));
}

TEST(TraceMetrics, ANegatedFilterSelectsTheRest) {
  const Report report = import_text(training_trace(3));
  for (const char* filter : {"name=nccl*", "op=aten::mm", "range=ProfilerStep#6", "stage=backward", "step=6..7"}) {
    const double part = report.metric(str_cat("kernels.count[", filter, "]"));
    EXPECT_GT(part, 0) << filter;
    EXPECT_EQ(part + report.metric(str_cat("kernels.count[", replace_all(filter, "=", "!="), "]")),
              report.metric("kernels.count"))
        << filter;
  }
  EXPECT_THAT([&] { report.metric("kernels.count[rank!=0]"); }, Refuses("no rank passes"));
}

TEST(TraceMetrics, FiltersSelect) {
  const Report report = import_text(training_trace(3));
  EXPECT_DOUBLE_EQ(report.metric("kernels.time[name=*gemm*, step=5]"), 20e-6);
  EXPECT_DOUBLE_EQ(report.metric("kernels.time[name=volta_sgemm, step=6..9]"), 40e-6);
  EXPECT_EQ(report.metric("kernels.count[op=aten::matmul]"), 3);
  EXPECT_EQ(report.metric("kernels.count[range=encoder, name=nccl*]"), 0);
  EXPECT_EQ(report.metric("kernels.count[range=backward, name=nccl*]"), 3);  // Launched on autograd's thread.
  EXPECT_EQ(report.metric("kernels.count[stage=backward, per=step]"), 1);
  EXPECT_DOUBLE_EQ(report.metric("ranges.time[name=encoder]"), 60e-6);
  EXPECT_DOUBLE_EQ(report.metric("time.total"), 100e-6);
}

TEST(TraceMetrics, AFilterThatMatchesNothingIsAnError) {
  const Report report = import_text(training_trace(3));
  EXPECT_THAT([&] { report.metric("kernels.time[name=volta_gemm]"); }, Refuses("'volta_sgemm'"));
  EXPECT_THAT([&] { report.metric("kernels.count[step=1]"); }, Refuses("steps 5 to 7"));
  EXPECT_THAT([&] { report.metric("kernels.count[rank=3]"); }, Refuses("no rank '3'"));
  EXPECT_THAT([&] { report.metric("kernels.count[stage=sideways]"); }, Refuses("no stage"));
  EXPECT_THAT([&] { report.metric("kernels.count[per=hour]"); }, Refuses("per=step"));
}

TEST(TraceMetrics, NestedOperatorsCountOnceAndTheInnermostIsBlamed) {
  const Report report = import_text(training_trace(1));
  EXPECT_EQ(report.metric("operators.flops"), 1024);
  EXPECT_EQ(report.metric("operators.flops[name=aten::mm]"), 1024);
  const Measurement time = report.measure("operators.time[name=aten::*]");
  const auto part = [](const char* name, double value) {
    return AllOf(Field(&Contribution::name, name), Field(&Contribution::value, DoubleEq(value)));
  };
  EXPECT_DOUBLE_EQ(time.value, 20e-6);
  EXPECT_THAT(time.parts, ElementsAre(part("aten::mm", 15e-6), part("aten::matmul", 5e-6)));
}

TEST(TraceMetrics, StagesAreInferred) {
  const Report report = import_text(training_trace(2));
  const profile::StepRow step = profile::stage_table(recording_of(report)).steps.back();
  EXPECT_EQ(step.number, 6);
  EXPECT_THAT(step.host, ElementsAre(10'000, 20'000, 30'000, 15'000, 25'000));
  EXPECT_THAT(step.device, ElementsAre(0, 20'000, 20'000, 0, 0));
}

TEST(TraceMetrics, AnExternalIdCountsOnlyIfItsOperatorWasRunning) {
  const auto launch = [](int ts, int id) {
    const std::string link = str_cat(R"("External id":3,"correlation":)", id);
    return slice("cuda_runtime", "launch", ts, 1, link, -5) + "," + slice("kernel", "k", ts, 1, link, 7);
  };
  const Report report =
      import_text(kineto({launch(2, 10), launch(50, 11), slice("cpu_op", "aten::add", 0, 10, R"("External id":3)")}));
  EXPECT_EQ(report.metric("kernels.count[op=aten::add]"), 1);
}

TEST(TraceMetrics, OnnxRuntimeKernelsFollowTheirNode) {
  const Report report =
      import_text("[" + slice("Node", "/fc/Gemm_kernel_time", 1, 5, R"("op_name":"Gemm")") + "," +
                  slice("Kernel", "sgemm", 3, 9, "", 7) + "," + slice("Node", "/fc/Gemm_fence_after", 6, 0) + "," +
                  slice("Session", "model_run", 0, 20) + "]");
  EXPECT_EQ(report.metric("operators.count"), 1);
  EXPECT_DOUBLE_EQ(report.metric("kernels.time[op=/fc/*, step=0]"), 9e-6);
}

TEST(TraceMetrics, AFolderHoldsRanks) {
  const TemporaryFolder folder;
  write_file(folder / "a.json", training_trace(2, 35, 1));
  write_file(folder / "b.json", training_trace(2, 20, 0));
  write_file(folder / "notes.json", R"({"seed": 1})");
  const Report report = open(folder.path());
  EXPECT_DOUBLE_EQ(report.metric("communication.overlap[rank=0]"), 0.25);
  EXPECT_DOUBLE_EQ(report.metric("communication.overlap[rank=1]"), 1);
  EXPECT_DOUBLE_EQ(report.metric("communication.overlap"), 0.625);
  EXPECT_EQ(report.metric("steps.count"), 2);
}

TEST(TraceCommands, CheckAndDiffTakeTraces) {
  const TemporaryFolder folder;
  write_file(folder / "short.json", training_trace(2));
  write_file(folder / "long.json", training_trace(4, 30));
  EXPECT_EQ(run_tilecheck({"check", folder / "long.json", "--expect", "communication.overlap > 40%"}).status, 0);
  EXPECT_EQ(run_tilecheck({"check", folder / "short.json", "--expect", "communication.overlap > 40%"}).status, 1);
  const CommandResult diff = run_tilecheck({"diff", folder / "short.json", folder / "long.json"});
  EXPECT_THAT(diff.out, ::testing::ContainsRegex(R"(kernels.time\[per=step\] +40 us +50 us)"));
  EXPECT_THAT(diff.out, HasSubstr("volta_sgemm in aten::mm"));
}

TEST(TraceCommands, AnExportedTraceGivesTheSameTimes) {
  const TemporaryFolder folder;
  write_file(folder / "t.json", training_trace(2));
  ASSERT_EQ(run_tilecheck({"show", folder / "t.json", "--format", "trace", "-o", folder / "out.json"}).status, 0);
  const Report before = open(folder / "t.json"), after = open(folder / "out.json");
  for (const char* query : {"operators.time", "kernels.time[op=aten::mm]", "communication.overlap", "time.total"})
    EXPECT_EQ(after.metric(query), before.metric(query)) << query;
}

TEST(TimelineFormat, RefusesEventsThatBreakItsRules) {
  const auto decode = [](const std::string& columns) {
    return Report::decode(R"({"format":"tilecheck-report","version":1,"device":{"name":"d","figures":"measured"},
        "timeline":{"recordings":[{"strings":["a"],"tracks":[{}],"events":{)" +
                          columns + "}}]}}");
  };
  EXPECT_DOUBLE_EQ(decode(R"("start":[0,2],"duration":[9,1],"parent":[-1,0])").metric("operators.time"), 9e-9);
  EXPECT_THAT([&] { decode(R"("start":[0,2],"duration":[9])"); }, Refuses("has 1 entries, not 2"));
  EXPECT_THAT([&] { decode(R"("start":[2,0])"); }, Refuses("out of order"));
  EXPECT_THAT([&] { decode(R"("start":[0],"parent":[0])"); }, Refuses("before its parent"));
  EXPECT_THAT([&] { decode(R"("start":[0],"name":[1])"); }, Refuses("past the end"));
  EXPECT_THAT([&] { decode(R"("start":[0],"kind":[99])"); }, Refuses("out of range"));
  EXPECT_THAT([&] { decode(R"("start":[-1])"); }, Refuses("time out of range"));
}

TEST(TimelineFormat, Version1Opens) {
  const Report report = Report::load(source_path("suites/formats/timeline-v1.json"));
  EXPECT_DOUBLE_EQ(report.metric("kernels.time[op=aten::mm, step=3]"), 5e-6);
  EXPECT_EQ(report.metric("operators.flops"), 1024);
  EXPECT_EQ(report.metric("memory.peak[device=gpu:0]"), 4096);
}

}  // namespace
}  // namespace tilecheck::suite
