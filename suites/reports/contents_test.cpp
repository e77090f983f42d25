// What a report says of the target, the graph, memory and time.
#include <tilecheck/testing.h>

using namespace tilecheck;
using namespace tilecheck::testing;

namespace {

class Contents : public SessionTest {};

TEST_F(Contents, TheTargetIsAnIpu2WithSomeMemoryInUse) {
  TILECHECK_REQUIRE(kTileModel);
  const Report report = compile(add_model());
  EXPECT_THAT(report, AllOf(Fits(), TotalMemory(Gt(0_B))));
  EXPECT_EQ(report.compilation().target->architecture, "ipu2");
}

TEST_F(Contents, TheSummaryHasItsSections) {
  TILECHECK_REQUIRE(kTileModel, kCycles);
  EXPECT_THAT(compile(conv_model()).summary(), AllOf(HasSubstr("\nTarget:"), HasSubstr("\nGraph:"),
                                                     HasSubstr("\nMemory Usage"), HasSubstr("\nExecution")));
}

TEST_F(Contents, WeightsAreAlwaysLive) {
  TILECHECK_REQUIRE(kTileModel);
  // 256 x 256 floats.
  EXPECT_THAT(compile(matmul_model({.widths = {256, 256}})),
              AllOf(MemoryIn("weights", Ge(256_KiB)), AlwaysLiveMemory(Ge(256_KiB))));
}

TEST_F(Contents, CodeCountsOnlyIfItIsCompiled) {
  TILECHECK_REQUIRE(kTileModel, kOwnPasses);
  EXPECT_THAT(compare(conv_model(), "compileIPUCode", "true", "false"),
              AllOf(Improves("memory.total"), OutputsAgree()));
}

TEST_F(Contents, CyclesAreKnownWithoutARun) {
  TILECHECK_REQUIRE(kCycles);
  EXPECT_THAT(compile(matmul_model()), AllOf(TotalCycles(Gt(0_cycles)), OpCycles("ff1", Gt(0_cycles))));
}

TEST_F(Contents, ARunIsTimed) {
  TILECHECK_REQUIRE(kMeasuredTime);
  Session session = make_session(conv_model(), {.repeat = 5});
  session.prepare();
  session.run(random_inputs(session));
  EXPECT_THAT(session.report(), Meets("time.total > 0 s"));
  EXPECT_THAT(session.report().runs().at(0).seconds, SizeIs(5));
}

TEST_F(Contents, AModelCanSpanTwoIpus) {
  TILECHECK_REQUIRE(kTileModel, kOwnPasses, Ipus{2});
  const Options options{.num_ipus = 2, .ipu_of_ops = {{"ff1", 0}, {"ff2", 1}}};
  EXPECT_THAT(compile(matmul_model({.widths = {64, 64, 64}}), options),
              Meets("memory.total[ipu=1, category=weights] >= 16 KiB"));
}

TEST_F(Contents, TheGraphAfterEachPassIsKept) {
  TILECHECK_REQUIRE(kOwnPasses);
  const Report report = compile(conv_model());
  EXPECT_THAT(report, AfterPass("deadCode", HasPattern("Relu(Conv)")));
  EXPECT_THAT(report, AllOf(HasNoOp("Relu"), FusesOps({"conv", "relu"})));
}

}  // namespace
