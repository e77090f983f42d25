#include <tilecheck/gate.h>
#include <tilecheck/judge.h>
#include <tilecheck/verify.h>

#include <cmath>

#include "support/quantised_models.h"

namespace tilecheck::suite {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::Not;

const Options kEightRows{.dims = {{"batch", 8}}};

Report compared(const Model& model, const Reference& reference, const Options& options = kEightRows,
                const Tensors& inputs = {}) {
  Session session(model, "ipu-model", options);
  session.prepare();
  session.compare(inputs, reference);
  return session.report();
}

Report of_outputs(const Tensors& outputs, const Tensors& expected) {
  return with_outputs(Report({.device = {.name = "mine"}}), outputs, expected);
}

Report of_values(const std::vector<double>& actual, const std::vector<double>& expected) {
  return of_outputs({{"y", floats({std::ssize(actual)}, actual)}}, {{"y", floats({std::ssize(expected)}, expected)}});
}

TEST(Accuracy, IsThatOfTheWorstOutput) {
  // (3, 4) . (4, 3) = 24, and both have the length 5.
  const Report report = of_outputs({{"a", floats({2}, {3, 4})}, {"b", floats({2}, {20, 0})}},
                                   {{"a", floats({2}, {4, 3})}, {"b", floats({2}, {10, 0})}});
  for (const Report& each : {report, Report::decode(report.to_cbor())}) {
    EXPECT_DOUBLE_EQ(each.metric("accuracy.cosine"), 0.96);
    EXPECT_EQ(each.metric("accuracy.cosine[output!=a]"), 1);
    EXPECT_EQ(each.metric("accuracy.max_error"), 10);
    EXPECT_EQ(each.metric("accuracy.max_error[output=a]"), 1);
    EXPECT_EQ(each.metric("outputs.nonfinite"), 0);
  }
  EXPECT_FALSE(judge_rule(report, "accuracy.cosine > 0.97").passed);
  EXPECT_THAT([&] { report.metric("accuracy.cosine[output=c]"); }, Refuses("no output passes"));
}

TEST(Accuracy, ANumberThatOnlyOneSideLacksFailsEveryRule) {
  for (const double odd : {NAN, INFINITY})
    for (const Report& report : {of_values({1, odd}, {1, 2}), of_values({1, 2}, {1, odd})})
      for (const char* rule :
           {"accuracy.cosine > 0.5", "accuracy.cosine < 2", "accuracy.cosine != 1", "accuracy.max_error < 1G"})
        EXPECT_FALSE(judge_rule(report, rule).passed) << rule;
  EXPECT_EQ(of_values({1, NAN, -INFINITY}, {1, NAN, -INFINITY}).metric("accuracy.cosine"), 1);
  EXPECT_EQ(of_values({1, NAN, -INFINITY}, {1, NAN, -INFINITY}).metric("outputs.nonfinite"), 2);
}

TEST(Accuracy, ZerosAndMasksMakeNothingAlike) {
  EXPECT_EQ(of_values({0, 0}, {1, 2}).metric("accuracy.cosine"), 0);
  EXPECT_THAT([] { of_values({0, 0}, {0, 0}).metric("accuracy.cosine"); }, Refuses("all zeros"));
  EXPECT_EQ(of_values({0, 0}, {0, 0}).metric("accuracy.max_error"), 0);
  EXPECT_EQ(of_values({-1e38, 1}, {-1e38, -1}).metric("accuracy.cosine"), -1);
  EXPECT_NEAR(of_values({-3e9, -4e9}, {-4e9, -3e9}).metric("accuracy.cosine"), 0.96, 1e-6) << "there are only masks";
}

TEST(Accuracy, TellsApartIntegersThatADoubleDoesNot) {
  const Tensor a({DataType::kInt64, {1}}), b({DataType::kInt64, {1}});
  a.data<std::int64_t>()[0] = INT64_MIN;
  b.data<std::int64_t>()[0] = INT64_MIN + 100;
  EXPECT_EQ(of_outputs({{"y", a}}, {{"y", b}}).metric("accuracy.max_error"), 100);
  EXPECT_FALSE(judge_tensor(a, b, {}).passed);
  EXPECT_TRUE(judge_tensor(a, a, {}).passed);
}

TEST(Accuracy, ANanToleranceIsRefused) {
  EXPECT_THAT([] { judge_tensor(floats({1}, {1}), floats({1}, {2}), {.relative = NAN}); }, Refuses("NaN"));
}

TEST(Accuracy, ABaselineAloneHoldsTheCosineNearItsDistanceFromOne) {
  // The cosine of (1, t) and (1, 0) is about 1 - t * t / 2.
  const auto passes = [](double before, double after) {
    const Report baseline = of_values({1, before}, {1, 0});
    return overall_outcome(check_report("net", of_values({1, after}, {1, 0}), {}, baseline).suites) == Outcome::kPassed;
  };
  EXPECT_TRUE(passes(0, 0.001));
  EXPECT_FALSE(passes(0, 0.01));
  EXPECT_TRUE(passes(0.1, 0.11));
  EXPECT_FALSE(passes(0.1, 0.12));
}

TEST(Accuracy, WhatWasNotComparedIsAnErrorUnlessItIsLeftOut) {
  const Tensor one = floats({1}, {1});
  const auto cosine_of = [](const Report& report) { return [report] { report.metric("accuracy.cosine"); }; };
  const Report partial = of_outputs({{"a", one}, {"b", one}}, {{"a", one}});
  EXPECT_THAT(cosine_of(partial), Refuses("'b' has no expected value"));
  EXPECT_EQ(partial.metric("accuracy.cosine[output=a]"), 1);
  EXPECT_THAT(cosine_of(of_outputs({{"a", one}}, {{"a", one}, {"lost", one}})), Refuses("'lost' is not one of"));
  EXPECT_THAT(cosine_of(of_values({1, 1}, {1})), Refuses("has the shape [2]"));
  EXPECT_THAT(cosine_of(of_values({NAN}, {NAN})), Refuses("no finite element"));
  EXPECT_THAT(cosine_of(of_values({}, {})), Refuses("empty"));
  EXPECT_THAT(cosine_of(of_outputs({{"a", one}}, {})), Refuses("--reference"));
}

TEST(Accuracy, ALaterRunDoesNotHideABadOne) {
  const Tensor one = floats({1}, {1});
  EXPECT_EQ(with_outputs(of_values({-1}, {1}), {{"y", one}}, {{"y", one}}).metric("accuracy.cosine"), -1);
}

TEST(Accuracy, StoredOutputsNeedTheirInputs) {
  EXPECT_THAT([&] { compared(layer_stack(), {.outputs = {{"y", floats({1}, {1})}}}); }, Refuses("'x' is not given"));
}

TEST(Accuracy, AFailureNamesTheLayerWhoseScaleIsWrong) {
  const Reference original{.model = layer_stack()};
  EXPECT_GT(compared(layer_stack({.is_quantised = true}), original).metric("accuracy.cosine"), 0.998);
  for (int layer = 0; layer < 4; ++layer)
    for (const LayerStack& spoilt : {LayerStack{.is_quantised = true, .wrong_weight_scale = layer},
                                     LayerStack{.is_quantised = true, .wrong_output_scale = layer}}) {
      const Verdict verdict = judge_rule(compared(layer_stack(spoilt), original), "accuracy.max_error < 0.1");
      EXPECT_FALSE(verdict.passed);
      EXPECT_THAT(verdict.message, HasSubstr("first part in layers." + std::to_string(layer) + ".dense,"));
    }
}

TEST(Accuracy, AnOverflowIsTracedWithNoReferenceAtAll) {
  Builder b;
  const auto x = b.input("x", f32({2}));
  b.output(b.op("Neg", {b.op("Exp", {b.relu(x)}, {}, "grows")}), "y");
  const Report report = compared(b.model(), {}, {.precision = Precision::kFloat16}, {{"x", floats({2}, {1, 20})}});
  EXPECT_THAT(judge_rule(report, "outputs.nonfinite == 0").message,
              AllOf(HasSubstr("is 1 "), HasSubstr("at op 'grows'")));
}

TEST(Accuracy, NoLayerIsBlamedForWhatTheInterpreterDoesNotShow) {
  const Tensors inputs{{"x", Tensor::random(f32({8, 32}), 1)}};
  const Report report = compared(layer_stack(), {.outputs = {{"y", Tensor::random(f32({8, 32}), 2)}}},
                                 Options(kEightRows).set("precision", "fp16"), inputs);
  EXPECT_THAT(judge_rule(report, "accuracy.cosine > 0.9").message,
              AllOf(HasSubstr("under"), Not(HasSubstr("first part"))));
}

TEST(Accuracy, VerifyComparesWithAnOriginal) {
  const VerifyRequest request{.tolerance = Tolerance{0.2, 0}, .reference = layer_stack()};
  EXPECT_TRUE(verify(layer_stack({.is_quantised = true}), "cpu", kEightRows, request).passed());
  const Verification spoilt =
      verify(layer_stack({.is_quantised = true, .wrong_weight_scale = 2}), "cpu", kEightRows, request);
  EXPECT_FALSE(spoilt.passed());
  EXPECT_THAT(spoilt.message(), HasSubstr("'sum2' of op '/layers.2/dense/MatMul' in module 'layers.2.dense'"));
}

}  // namespace
}  // namespace tilecheck::suite
