// trace.skipped counts every loss of evidence, and no harmless oddity.
#include "traces.h"

namespace tilecheck::suite {
namespace {

using ::testing::AllOf;
using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::EndsWith;
using ::testing::HasSubstr;

constexpr double kEpoch = 1.7e15;

double skipped_in(const std::vector<std::string>& events) {
  return import_text(kineto(events)).metric("trace.skipped");
}

std::string launch_alone(int at) {
  return slice("cuda_runtime", "cudaLaunchKernel", at, 2, str_cat(R"("correlation":)", at));
}

TEST(TraceLosses, KernelsWithLostTimesAreCountedAndLeaveTheClockAlone) {
  const Report report = import_text(kineto({slice("user_annotation", "ProfilerStep#1", kEpoch, 1000),
                                            slice("kernel", "gemm", kEpoch + 100, 90), slice("kernel", "gemm", 0, 0),
                                            slice("kernel", "gemm", 0, kEpoch + 300), slice("gpu_memcpy", "m", 0, 0)}));
  EXPECT_EQ(report.metric("trace.skipped"), 3);
  EXPECT_EQ(report.metric("kernels.count"), 3);
  EXPECT_DOUBLE_EQ(report.metric("kernels.time"), 90e-6);
  EXPECT_EQ(event_named(report, "ProfilerStep#1").start, 0);
  EXPECT_THAT(report.data().warnings, Contains(AllOf(HasSubstr("lost the times"), HasSubstr("t.json, 'gemm'"))));
}

TEST(TraceLosses, ADurationThatIsAbsentNegativeOrImpossibleIsALoss) {
  const std::string sound = slice("kernel", "k", 10, 2.5);
  EXPECT_EQ(skipped_in({sound, R"({"ph":"X","cat":"kernel","name":"k","ts":20})"}), 1);
  EXPECT_EQ(skipped_in({sound, slice("kernel", "k", 20, -20)}), 1);
  EXPECT_EQ(skipped_in({sound, slice("kernel", "k", 20, 0, R"("device":0,"grid":[1,1,1])")}), 1);
  EXPECT_EQ(skipped_in({slice("kernel", "k", 10, 0), slice("kernel", "k", 20, 0)}), 2);
  EXPECT_EQ(skipped_in({sound, R"({"cat":"kernel","name":"k","ts":20,"dur":9})"}), 1);
  EXPECT_EQ(skipped_in({sound, R"({"ph":"i","name":"[memory]","ts":20,"args":{"Bytes":"many"}})"}), 1);
}

TEST(TraceLosses, OdditiesOfSoundTracesAreNone) {
  EXPECT_EQ(skipped_in({slice("kernel", "k", 0, 3), slice("kernel", "k", 20, 0, R"("device":0,"grid":[1,1,1])")}), 0);
  EXPECT_EQ(skipped_in({slice("cpu_op", "a", 0, 0), R"({"ph":"b","name":"a","id":1,"ts":2})"}), 0);
  EXPECT_EQ(skipped_in({slice("kernel", "k", kEpoch, 3), slice("gpu_user_annotation", "range", 0, 0)}), 0);
  EXPECT_EQ(import_text(training_trace(1) + std::string(3, '\0')).metric("trace.skipped"), 0);
}

TEST(TraceLosses, ALaunchWithNoKernelIsALossUnlessAtAnEnd) {
  const std::string first = kernel("k", 10, 20, 5), last = kernel("k", 50, 60, 5);
  EXPECT_EQ(skipped_in({first, launch_alone(30), last}), 1);
  EXPECT_EQ(skipped_in({launch_alone(10), launch_alone(30)}), 2);
  EXPECT_EQ(skipped_in({launch_alone(1), first, last, launch_alone(70)}), 0);
  EXPECT_EQ(skipped_in({first, slice("cuda_runtime", "cudaStreamBeginCapture", 25, 1), launch_alone(30), last}), 0);
  EXPECT_EQ(skipped_in({first, launch_alone(49), last}), 0);  // The runtime's call round the driver's.
}

TEST(TraceLosses, TheProfilersOwnWordOfFullBuffersIsALoss) {
  const std::string warning = R"({"WARNING":["Exceeded max GPU buffer count"],)";
  EXPECT_EQ(import_text(warning + training_trace(1).substr(1)).metric("trace.skipped"), 1);
}

TEST(TraceLosses, AnOpenListIsACutIfTheProfilerAlwaysClosesIt) {
  const std::string node = slice("Node", "fc_kernel_time", 1, 5, R"("op_name":"Gemm")");
  EXPECT_EQ(import_text("[" + node + ",").metric("trace.skipped"), 1);
  EXPECT_EQ(import_text("[" + node + "]").metric("trace.skipped"), 0);
}

TEST(TraceLosses, ARankThatIsEmptyOrUnreadableIsCountedAndNamed) {
  const std::string sound = training_trace(2);
  for (const std::string& content : {std::string(), std::string(99, '\0'), sound.substr(0, 9), sound.substr(0, 70),
                                     std::string("{}"), kineto({}, 1), std::string("\x1f\x8b\x08 damaged gzip data")}) {
    SCOPED_TRACE(quote(content));
    const TemporaryFolder folder;
    write_file(folder / "rank0.json", sound);
    write_file(folder / "rank1.json", content);
    const Report report = Report::decode(open(folder.path()).to_cbor());
    EXPECT_EQ(report.metric("trace.skipped"), 1);
    EXPECT_EQ(report.metric("trace.skipped[rank=0]"), 0);
    EXPECT_THAT(report.data().warnings, Contains(HasSubstr("a rank is lost: rank1.json")));
    EXPECT_THAT(report.label(), EndsWith("1 of 2 ranks"));
  }
}

TEST(TraceLosses, ARankWithNoKernelsBesideOthersIsALossAndIsNamedFirst) {
  const TemporaryFolder folder;
  write_file(folder / "rank0.json", kineto({slice("kernel", "without a launch", 1, 5)}));
  write_file(folder / "rank1.json", kineto({slice("cpu_op", "aten::mm", 1, 5)}, 1));
  const Report report = open(folder.path());
  EXPECT_EQ(report.metric("trace.skipped"), 1);
  EXPECT_THAT(report.data().warnings, ElementsAre(HasSubstr("rank1: a rank has no kernels"), HasSubstr("no launch")));
}

TEST(TraceLosses, OtherFilesBesideTheRanksAreNone) {
  const TemporaryFolder folder;
  write_file(folder / "rank0.json", training_trace(2));
  write_file(folder / "settings.json", R"({"schemaVersion": 1, "rate": NaN})");
  write_file(folder / "execution.json", R"({"schema": "1.0.1", "nodes": []})");
  write_file(folder / "stderr.txt", "");
  EXPECT_EQ(open(folder.path()).metric("trace.skipped"), 0);
  write_file(folder / "other-host.json", "");
  EXPECT_EQ(open(folder.path()).metric("trace.skipped"), 1);
}

TEST(TraceLosses, AVerdictSaysHowManyOfTheRanksItSaw) {
  const TemporaryFolder folder;
  const auto add_rank = [&](int rank) {
    write_file(folder / str_cat("rank", rank, ".json"),
               replace_all(training_trace(1, 20, rank), R"("rank":)", R"("world_size":3,"rank":)"));
  };
  add_rank(0);
  add_rank(2);
  const CommandResult result = run_tilecheck({"check", folder.path(), "--expect", "kernels.time < 5 ms"});
  EXPECT_EQ(result.status, 0);
  EXPECT_THAT(result.out, HasSubstr("measured, 2 of 3 ranks"));
  add_rank(1);
  EXPECT_EQ(open(folder.path()).label(), "kineto trace, measured");
}

TEST(TraceLosses, AFigureOfStepsNeedsThemOnEveryRank) {
  const TemporaryFolder folder;
  write_file(folder / "a.json", training_trace(2));
  write_file(folder / "b.json", training_trace(1, 20, 1));
  EXPECT_EQ(open(folder.path()).metric("kernels.count[step=5]"), 4);
  EXPECT_THAT([&] { open(folder.path()).metric("kernels.count[step=6]"); }, Refuses("rank 1 has steps 5 to 5"));
  write_file(folder / "b.json", kineto({kernel("k", 1, 2, 3)}, 1));
  EXPECT_THAT([&] { open(folder.path()).metric("kernels.time[per=step]"); }, Refuses("rank 1 marks no steps"));
}

TEST(TraceLosses, AFilterThatTheTraceCannotAnswerIsAnErrorEvenInACount) {
  const Report plain = import_text("[" + slice("", "a", 1, 5) + "]");
  EXPECT_THAT([&] { plain.metric("operators.count[stage=backward]"); }, Refuses("no stages"));
  EXPECT_THAT([&] { plain.metric("kernels.count[name=*gemm*]"); }, Refuses("no work on a device"));
  const Report unlinked = import_text(kineto({slice("cpu_op", "aten::mm", 1, 5), slice("kernel", "k", 2, 3, "", 7)}));
  EXPECT_THAT([&] { unlinked.metric("kernels.count[op=aten::mm]"); }, Refuses("what launched"));
  EXPECT_THAT([&] { unlinked.metric("kernels.count[range=aten::mm]"); }, Refuses("what launched"));
  const Report device_only = import_text(kineto({kernel("k", 1, 2, 3)}));
  EXPECT_THAT([&] { device_only.metric("kernels.count[op=aten::mm]"); }, Refuses("no operators"));
  EXPECT_THAT([&] { device_only.metric("operators.count[name=aten::mm]"); }, Refuses("nothing of this kind"));

  const Report whole = import_text(training_trace(1));
  EXPECT_THAT([&] { whole.metric("operators.flops[name=autograd*]"); }, Refuses("none of these operators"));
  const Measurement nothing = whole.measure("kernels.count[op=aten::relu]");
  EXPECT_EQ(nothing.value, 0);
  EXPECT_THAT(nothing.parts, ElementsAre());
}

}  // namespace
}  // namespace tilecheck::suite
