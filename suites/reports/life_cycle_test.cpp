// When a session has a report, and what runs and resets do to it.
#include <tilecheck/testing.h>

using namespace tilecheck;
using namespace tilecheck::testing;

namespace {

class LifeCycle : public SessionTest {};

Tensors ten_and_eleven() {
  const TensorType type{DataType::kFloat32, {1}};
  return {{"a", Tensor(type, {10})}, {"b", Tensor(type, {11})}};
}

void expect_no_report(Session& session) {
  const std::vector<std::function<void()>> getters{[&] { session.report(); }, [&] { session.summary(); },
                                                   [&] { session.serialized_graph(); }, [&] { session.ir_json(); }};
  EXPECT_THAT(getters, Each(ThrowsNotPrepared()));
  EXPECT_THAT(getters, Each(::testing::ThrowsMessage<NotPreparedError>(
                           EndsWith("Session must have been prepared before a report can be fetched"))));
}

TEST_F(LifeCycle, EveryGetterThrowsBeforePrepare) {
  Session session = make_session(add_model());
  expect_no_report(session);
}

TEST_F(LifeCycle, EveryGetterThrowsIfNothingWasCompiled) {
  Session session = make_session(add_model(), {.compile_engine = false});
  session.prepare();
  expect_no_report(session);
}

TEST_F(LifeCycle, ACompileReportHasNoRuns) {
  EXPECT_THAT(compile(add_model()), AllOf(OpTypes(ElementsAre("Add")), RunCount(0)));
}

TEST_F(LifeCycle, ARunKeepsItsName) {
  TILECHECK_REQUIRE(kExecution);
  Session session = make_session(add_model());
  session.prepare();
  EXPECT_THAT(session.run(ten_and_eleven(), "Test message").at("y"), HasValues({21}));
  EXPECT_THAT(session.report(), RunNames(ElementsAre("Test message")));
}

TEST_F(LifeCycle, TwoReadsWithoutAResetAreEqual) {
  TILECHECK_REQUIRE(kExecution);
  Session session = make_session(add_model());
  session.prepare();
  session.run(ten_and_eleven(), "first");
  const std::string summary = session.summary();
  EXPECT_THAT(summary, HasSubstr("'first'"));
  EXPECT_EQ(session.summary(), summary);
}

TEST_F(LifeCycle, AResetClearsTheRunsAndNothingElse) {
  TILECHECK_REQUIRE(kExecution);
  Session session = make_session(add_model());
  session.prepare();
  const std::string compiled = session.report().to_json();
  session.run(ten_and_eleven(), "first");
  EXPECT_THAT(session.summary(/*reset_profile=*/true), HasSubstr("'first'"));
  EXPECT_EQ(session.report().to_json(), compiled);

  session.run(ten_and_eleven(), "second");
  EXPECT_THAT(session.report(), RunNames(ElementsAre("second")));
}

TEST_F(LifeCycle, AModelThatDoesNotFitStillHasItsReport) {
  TILECHECK_REQUIRE(kTileModel, kOwnPasses);
  // 4 MiB of weights, and four tiles of 624 KiB.
  Session session = make_session(matmul_model({.widths = {1024, 1024}}), {.tiles_per_ipu = 4});
  EXPECT_THAT([&] { session.prepare(); }, ThrowsOutOfMemory(MaxTileMemory(Ge(1_MiB))));
  EXPECT_THAT(session.report(), Not(Fits()));
}

}  // namespace
