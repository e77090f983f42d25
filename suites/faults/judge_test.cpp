// The judge accuses a device only of what nothing innocent explains. Each test also has a result that is wrong.
#include <cmath>

#include "cases.h"

namespace tilecheck::suite {
namespace {

using faults::Case;
using ::testing::Contains;
using ::testing::HasSubstr;

struct Hearing {
  bool is_wrong;
  faults::Names doubts;
};

// What is made of a device that gives these values for the case's last output.
Hearing hear(Case source, const std::vector<double>& values) {
  const faults::Specimen specimen = plain_loader().load(std::move(source));
  const Output& output = specimen.graph->outputs().back();
  faults::Comparison comparison(specimen, Precision::kAsStored, nullptr);
  const bool is_wrong = comparison.find_difference({{output.name, Tensor(output.value->type, values)}}, {}).has_value();
  return {is_wrong, comparison.doubts()};
}

bool is_wrong(Case source, const std::vector<double>& values) { return hear(std::move(source), values).is_wrong; }

TEST(Judge, HoldsAPlainResultToTheTolerance) {
  const Case sum = case_of({op("Add", {"x", "x"}, "y")}, {{"x", floats({2}, {1, 2})}});
  EXPECT_FALSE(is_wrong(sum, {2, 4.001}));
  for (const double wrong : {4.01, -4.0, HUGE_VAL, std::nan("")}) EXPECT_TRUE(is_wrong(sum, {2, wrong})) << wrong;
}

TEST(Judge, EitherOfTwoEqualElementsMayWin) {
  const auto ranking = [](double second) {
    return case_of({op("ArgMax", {"x"}, "y")}, {{"x", floats({3}, {5, second, 1})}});
  };
  EXPECT_FALSE(is_wrong(ranking(5), {1}));
  EXPECT_TRUE(is_wrong(ranking(4.999), {1}));
}

TEST(Judge, ATieExcusesOnlyWhatDependsOnIt) {
  const Case lookup = case_of({op("ArgMax", {"x"}, "best", {{"axis", 1}}), op("Gather", {"table", "best"}, "y")},
                              {{"x", floats({2, 2}, {3, 3, 1, 2})}}, {{"table", floats({2}, {10, 500})}});
  EXPECT_FALSE(is_wrong(lookup, {500, 500}));
  EXPECT_TRUE(is_wrong(lookup, {10, 10}));
}

// In float32, 1e8 + 1 is 1e8. So the sum is 0 or 1, by its order.
TEST(Judge, AnIllConditionedSumMayLoseItsSmallTerms) {
  const auto sum = [](double large) {
    return case_of({op("ReduceSum", {"x"}, "y")}, {{"x", floats({3}, {large, 1, -large})}});
  };
  EXPECT_FALSE(is_wrong(sum(1e8), {0}));
  EXPECT_TRUE(is_wrong(sum(1e8), {1e6}));
  EXPECT_TRUE(is_wrong(sum(100), {0}));
}

// 6 times a rounded third is just under 2.
TEST(Judge, ARoundedValueOnAnEdgeMayFallEitherWay) {
  const auto floor_of_third = [](double x) {
    return case_of({op("Div", {"x", "three"}, "q"), op("Floor", {"q"}, "y")}, {{"x", floats({1}, {x})}},
                   {{"three", scalar(3)}});
  };
  EXPECT_FALSE(is_wrong(floor_of_third(6), {1}));
  EXPECT_TRUE(is_wrong(floor_of_third(7), {1}));
}

TEST(Judge, AValueThatWasNeverRoundedIsHeldToItsEdge) {
  const Case less =
      case_of({op("Relu", {"x"}, "r"), op("Less", {"r", "one"}, "y")}, {{"x", floats({1}, {1})}}, {{"one", scalar(1)}});
  EXPECT_FALSE(is_wrong(less, {0}));
  EXPECT_TRUE(is_wrong(less, {1}));
}

TEST(Judge, AnApproximationMayMissATinyValue) {
  const Case logged = case_of({op("Sigmoid", {"x"}, "s"), op("Log", {"s"}, "y")}, {{"x", floats({1}, {-30})}});
  EXPECT_FALSE(is_wrong(logged, {-HUGE_VAL}));
  EXPECT_TRUE(is_wrong(case_of(logged.ops, {{"x", floats({1}, {-3})}}), {-HUGE_VAL}));
}

TEST(Judge, AValueMayBeRoundedOntoAPoint) {
  const auto saturates = [](double x) {
    return case_of({op("Tanh", {"x"}, "t"), op("Equal", {"t", "one"}, "y")}, {{"x", scalar(x)}}, {{"one", scalar(1)}});
  };
  EXPECT_FALSE(is_wrong(saturates(11), {1}));
  EXPECT_TRUE(is_wrong(saturates(4), {1}));
  const Case ratio = case_of({op("Sigmoid", {"x"}, "s"), op("Div", {"s", "s"}, "y")}, {{"x", scalar(-16.5)}});
  EXPECT_FALSE(is_wrong(ratio, {std::nan("")}));
}

// 300 squared is beyond float16, but a device may compute in more.
TEST(Judge, AnOverflowOnTheWayMayOrMayNotHappen) {
  const Case there_and_back = case_of({op("Mul", {"x", "x"}, "square"), op("Div", {"square", "x"}, "y")},
                                      {{"x", Tensor(f16({2}), std::vector<double>{300, 2})}});
  EXPECT_FALSE(is_wrong(there_and_back, {300, 2}));
  EXPECT_THAT(hear(there_and_back, {HUGE_VAL, 2}).doubts, Contains(HasSubstr("(Mul) overflows float16")));
  EXPECT_FALSE(is_wrong(there_and_back, {HUGE_VAL, 2}));
  EXPECT_TRUE(is_wrong(there_and_back, {HUGE_VAL, 3}));
}

TEST(Judge, AMaskIsMeantAndHidesNothing) {
  const Case masked = case_of({op("Add", {"x", "mask"}, "scores"), op("Softmax", {"scores"}, "y")},
                              {{"x", floats({3}, {1, 1, 1})}}, {{"mask", floats({3}, {0, 0, -HUGE_VAL})}});
  EXPECT_FALSE(is_wrong(masked, {0.5, 0.5, 0}));
  EXPECT_TRUE(is_wrong(masked, {0.33, 0.33, 0.33}));
}

TEST(Judge, WhatOnnxLeavesUndefinedIsSaidAndNotJudged) {
  const auto integer = [](double value) { return scalar(value, DataType::kInt32); };
  const std::vector<std::pair<Case, std::string>> cases{
      {case_of({op("Cast", {"x"}, "y", {{"to", 2}})}, {{"x", scalar(-3)}}), "uint8 cannot hold"},
      {case_of({op("Div", {"x", "z"}, "y")}, {{"x", integer(1)}, {"z", integer(0)}}), "divides by zero"},
      {case_of({op("Mul", {"x", "x"}, "y")}, {{"x", integer(1 << 20)}}), "overflows int32"},
      {case_of({op("ReduceMean", {"x"}, "y")}, {{"x", ints({1, 2})}}), "has to round"},
      {case_of({op("Sqrt", {"x"}, "r"), op("Relu", {"r"}, "y")}, {{"x", scalar(-1)}}), "gives NaN"},
      {case_of({op("Celu", {"x"}, "y", {{"alpha", 0.0F}})}, {{"x", scalar(1)}}), "divides by zero"},
      {case_of({{.type = "DynamicQuantizeLinear", .inputs = {"x"}, .outputs = {"q", "scale", "zero"}},
                op("Neg", {"scale"}, "y")},
               {{"x", floats({2}, {0, 0})}}),
       "divides by zero"},
      {case_of({op("RandomUniformLike", {"x"}, "y")}, {{"x", scalar(1)}}), "is random"},
      {case_of({op("ScatterElements", {"x", "at", "new"}, "y")},
               {{"x", floats({1}, {0})}, {"new", floats({2}, {1, 2})}}, {{"at", ints({0, 0})}}),
       "writes one element twice"}};
  for (const auto& [source, reason] : cases) {
    const Hearing hearing = hear(source, {77});
    EXPECT_FALSE(hearing.is_wrong) << reason;
    EXPECT_THAT(hearing.doubts, Contains(HasSubstr(reason)));
  }
  EXPECT_TRUE(is_wrong(case_of({op("Div", {"x", "z"}, "y")}, {{"x", integer(7)}, {"z", integer(2)}}), {4}));
}

// The indices count in the shape that the op itself gives, wherever they come from.
TEST(Interpreter, UnpoolsIntoItsOwnShape) {
  faults::Op pool = op("MaxPool", {"x"}, "most", {{"kernel_shape", Shape{3}}, {"pads", Shape{0, 1}}});
  pool.outputs.emplace_back("at");
  const Case source = case_of({pool, op("MaxUnpool", {"most", "at"}, "y", {{"kernel_shape", Shape{3}}})},
                              {{"x", floats({1, 2, 2}, {2, 1, -1, 3})}});
  EXPECT_THAT(run(model_of(source), source.inputs).at("y").values(), ::testing::ElementsAre(2, 0, 0, 3, 0, 0));
}

}  // namespace
}  // namespace tilecheck::suite
