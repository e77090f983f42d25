// Sizes that depend on data: planned for their bounds, and true at a run.
#include <tilecheck/judge.h>
#include <tilecheck/verify.h>

#include "core/files.h"
#include "support/models.h"

namespace tilecheck {
namespace {

using namespace suite;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Not;

// "picked" is the rows of x, which is [6, 2], whose flag is set.
Model after_picking(const std::string& nodes, int opset = 17) {
  return onnx_text(declare("input", "x", {"6", "2"}) + declare("input", "flags", {"6"}, 9) + int_list("zero", {0}) +
                       int_list("one", {1}) +
                       "initializer { name: 'w' data_type: 1 dims: [2, 1] float_data: [1, 10] }" +
                       node("NonZero", "flags", "places") + node("Squeeze", "places,zero", "rows") +
                       node("Gather", "x,rows", "picked") + nodes + "output { name: 'y' }",
                   opset);
}

Tensors picking(const std::vector<double>& flags) {
  return {{"x", floats({6, 2}, {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12})},
          {"flags", Tensor({DataType::kBool, {6}}, flags)}};
}

const Tensors kTwoRows = picking({0, 1, 0, 1, 0, 0}), kNoRows = picking({0, 0, 0, 0, 0, 0}),
              kAllRows = picking({1, 1, 1, 1, 1, 1});

Model expert() {
  return after_picking(node("MatMul", "x,w", "gate") + node("MatMul", "picked,w", "y") + "output { name: 'gate' }");
}

TEST(Bounds, FiguresAreThoseOfTheLargestSizesAndSaySo) {
  const Report report = Report::decode(compile(expert()).to_json());
  EXPECT_EQ(report.metric("model.macs"), 12 + 12);
  for (const char* query :
       {"model.macs", "flops.total", "cycles.total", "time.total", "memory.max_tile", "model.macs[op=y]"})
    EXPECT_TRUE(report.measure(query).at_most) << query;
  for (const char* query :
       {"model.macs[op=gate]", "cycles.total[op=gate]", "ops.count", "memory.weights", "model.parameters"})
    EXPECT_FALSE(report.measure(query).at_most) << query;
  EXPECT_THAT(report.summary(), HasSubstr("places  at most int64[1,6]"));
  EXPECT_THAT(Rules({"model.macs <= 24"}).judge(report).message, HasSubstr("is at most 24"));
  EXPECT_FALSE(Rules({"model.macs <= 23"}).judge(report).passed);
}

TEST(Bounds, CannotShowAMinimum) {
  const Report report = compile(expert());
  EXPECT_THAT([&] { Rules({"model.macs >= 20"}).judge(report); }, Refuses("cannot show that it reaches a minimum"));
  EXPECT_THAT([&] { Rules({"model.macs != 0"}).judge(report); }, Refuses("cannot show"));
  EXPECT_TRUE(Rules({"model.macs != 25"}).judge(report).passed);
  EXPECT_FALSE(Rules({"model.macs >= 25"}).judge(report).passed);
  EXPECT_TRUE(Rules({"model.macs[op=gate] >= 12"}).judge(report).passed);
}

TEST(Bounds, EachRunHasItsTrueSizesEvenFromASavedExecutable) {
  const TemporaryFolder folder;
  Session compiled(expert());
  compiled.prepare();
  compiled.save_executable(folder / "saved");
  Session loaded = Session::load_executable(folder / "saved");
  for (Session* session : {&compiled, &loaded}) {
    EXPECT_THAT(session->run(kTwoRows).at("y").values(), ElementsAre(43, 87));
    EXPECT_EQ(session->run(kNoRows).at("y").shape(), (Shape{0, 1}));
    EXPECT_EQ(session->run(kAllRows).at("y").shape(), (Shape{6, 1}));
  }
}

TEST(Bounds, TheUsersBoundLowersTheFiguresAndIsEnforced) {
  const Options options = Options().set("bound.places", "2");
  EXPECT_EQ(compile(expert(), options).metric("model.macs"), 12 + 4);
  EXPECT_THAT(run(expert(), kTwoRows, options).at("y").values(), ElementsAre(43, 87));
  EXPECT_THAT([&] { run(expert(), kAllRows, options); }, Refuses("raise it with --bound places=N"));
  for (const char* other : {"picked", "gate", "plaices"})
    EXPECT_THAT([&] { compile(expert(), {.bounds = {{other, 2}}}); }, Refuses("places")) << other;
}

TEST(Bounds, ASizeIsNotFoldedIntoAConstant) {
  const Model model =
      after_picking(node("Size", "picked", "count") + node("Unsqueeze", "count,zero", "shape") +
                    node("Reshape", "picked,shape", "flat") + node("Cast", "count", "factor", int_attribute("to", 1)) +
                    node("Mul", "flat,factor", "y"));
  for (const Precision precision : {Precision::kAsStored, Precision::kFloat16})
    EXPECT_THAT(run(model, kTwoRows, {.precision = precision}).at("y").values(), ElementsAre(12, 16, 28, 32));
  EXPECT_TRUE(verify(model, "cpu", {}, {.inputs = kTwoRows}).passed());
}

TEST(Bounds, AViewThatChangesNothingOnlyAtTheBoundIsKept) {
  const Model model = after_picking(node("Shape", "picked", "shape") + node("Slice", "shape,zero,one", "count") +
                                    node("Slice", "x,zero,count", "y"));
  EXPECT_THAT(run(model, kTwoRows).at("y").values(), ElementsAre(1, 2, 3, 4));
}

TEST(Bounds, EndWhereAScatterRestoresTheShape) {
  const Model model = after_picking(node("Unsqueeze", "rows,one", "tuples") + node("Neg", "picked", "new") +
                                    node("ScatterND", "x,tuples,new", "whole") + node("MatMul", "whole,w", "y"));
  EXPECT_FALSE(compile(model).measure("model.macs").at_most);
  EXPECT_THAT(run(model, kTwoRows).at("y").values(), ElementsAre(21, -43, 65, -87, 109, 131));
  EXPECT_THAT(run(model, kNoRows).at("y").values(), ElementsAre(21, 43, 65, 87, 109, 131));
}

TEST(Bounds, ANumberThatDecidesAShapeNeedsOneFromTheUser) {
  const Model model =
      onnx_text(declare("input", "n", {}, 7) + int_list("zero", {0}) + int_list("two", {2}) +
                node("Unsqueeze", "n,zero", "rows") + node("Concat", "rows,two", "shape", int_attribute("axis", 0)) +
                node("ConstantOfShape", "shape", "y") + "output { name: 'y' }");
  EXPECT_THAT([&] { compile(model); }, Refuses("--bound rows=N"));
  for (const char* tensor : {"rows", "n"}) {
    const Options options{.bounds = {{tensor, 5}}};
    EXPECT_EQ(compile(model, options).compilation().bounds.at(tensor), "5");
    EXPECT_EQ(run(model, {{"n", scalar(3, DataType::kInt64)}}, options).at("y").shape(), (Shape{3, 2}));
    EXPECT_THAT([&] { run(model, {{"n", scalar(6, DataType::kInt64)}}, options); },
                Refuses("is 6, but was planned as at most 5"));
  }
}

TEST(Bounds, ARangeOfUnknownLengthNeedsOneFromTheUser) {
  const Model model = onnx_text(declare("input", "n") + scalar_weight("unit", 1) + node("Range", "unit,n,unit", "y") +
                                "output { name: 'y' }");
  EXPECT_THAT([&] { compile(model); }, Refuses("--bound y=N"));
  EXPECT_THAT(run(model, {{"n", scalar(4)}}, {.bounds = {{"y", 3}}}).at("y").values(), ElementsAre(1, 2, 3));
  EXPECT_THAT([&] { run(model, {{"n", scalar(5)}}, {.bounds = {{"y", 3}}}); }, Refuses("at most [3]"));
}

TEST(Bounds, PaddingThatGrowsAsTheDataShrinkNeedsItsOwnBound) {
  const Model model = after_picking(int_list("six", {6}) + node("Shape", "rows", "count") +
                                    node("Sub", "six,count", "rest") + node("Expand", "zero,rest", "padding") +
                                    node("Concat", "rows,padding", "y", int_attribute("axis", 0)));
  const Report report = Report::decode(compile(model).to_json());
  EXPECT_THAT(report.data().warnings, ElementsAre(HasSubstr("'padding' is counted as int64[0], but can be int64[6]")));
  EXPECT_THAT([&] { Rules({"memory.peak <= 1 GiB"}).judge(report); }, Refuses("--bound rest=N"));
  EXPECT_THAT([&] { judge_fit(report); }, Refuses("not known whether the model fits"));
  EXPECT_TRUE(Rules({"ops.count <= 100"}).judge(report).passed);
  EXPECT_THAT(run(model, kTwoRows).at("y").values(), ElementsAre(1, 3, 0, 0, 0, 0));

  const Options bounded{.bounds = {{"rest", 6}}};
  EXPECT_TRUE(judge_fit(compile(model, bounded)).passed);
  EXPECT_THAT(run(model, kTwoRows, bounded).at("y").values(), ElementsAre(1, 3, 0, 0, 0, 0));
  EXPECT_THAT(compile(expert()).data().warnings, ElementsAre());
}

TEST(Bounds, NoBudgetPassesOnASliceThatIsLargestBelowTheBounds) {
  const std::string counted = int_list("six", {6}) + int_list("five", {5}) + node("Shape", "rows", "count");
  const std::string surplus = node("Not", "flags", "others") + node("NonZero", "others", "other_places") +
                              node("Squeeze", "other_places,zero", "other_rows") +
                              node("Shape", "other_rows", "other_count");
  const std::string if_none = node("Equal", "count,zero", "none") + node("Where", "none,six,one", "end");
  for (const std::string& nodes :
       {node("Slice", "x,count,six", "cut"), surplus + node("Slice", "x,other_count,count", "cut"),
        node("Mod", "count,five", "end") + node("Slice", "x,zero,end", "cut"),
        if_none + node("Slice", "x,zero,end", "cut")}) {
    const Model model = after_picking(counted + nodes + node("MatMul", "cut,w", "y"));
    EXPECT_THAT([&] { Rules({"model.macs <= 3"}).judge(compile(model)); }, Refuses("--bound cut=N")) << nodes;
    EXPECT_EQ(compile(model, {.bounds = {{"cut", 6}}}).metric("model.macs"), 12) << nodes;
  }
}

TEST(Bounds, GrowthIsFoundInsideABranch) {
  const std::string rest = node("Slice", "x,count,six", "cut") + node("MatMul", "cut,w", "t");
  const Model model = after_picking(
      int_list("six", {6}) + declare("input", "choice", {}, 9) + node("Shape", "rows", "count") +
      node("If", "choice", "y",
           subgraph("then_branch", "", rest, "t") + subgraph("else_branch", "", node("Neg", "w", "e"), "e")));
  EXPECT_THAT([&] { compile(model).metric("model.macs"); }, Refuses("but can be float32[6,2]"));
}

TEST(Bounds, ABoundedNumberIsAnythingFromZeroToItsBound) {
  const Model model =
      onnx_text(declare("input", "x", {"6"}) + declare("input", "start", {"1"}, 7) + declare("input", "end", {"1"}, 7) +
                node("Slice", "x,start,end", "y") + "output { name: 'y' }");
  const Options options{.bounds = {{"start", 4}, {"end", 4}}};
  EXPECT_THAT([&] { compile(model, options).metric("memory.peak"); }, Refuses("--bound y=N"));
  const Tensors from_the_end{{"x", floats({6}, {1, 2, 3, 4, 5, 6})}, {"start", ints({0})}, {"end", ints({-1})}};
  EXPECT_THAT([&] { run(model, from_the_end, options); }, Refuses("planned as at least 0"));
}

TEST(Bounds, SizesThatDisagreeNameTheBoundToChange) {
  const Model model = after_picking(node("Add", "picked,x", "y"));
  EXPECT_THAT([&] { compile(model, {.bounds = {{"places", 3}}}); }, Refuses("agree with --bound places=N"));
}

TEST(Bounds, ACountBeyondFloat16IsNotNarrowed) {
  const Model model =
      onnx_text(declare("input", "x", {"70000"}) + node("NonZero", "x", "places") + node("Size", "places", "size") +
                node("Cast", "size", "count", int_attribute("to", 1)) + node("ReduceMax", "x", "most") +
                node("Div", "most,count", "y") + "output { name: 'y' }");
  const Tensors inputs{{"x", Tensor(f32({70000}), std::vector<double>(70000, 7000))}};
  EXPECT_NEAR(run(model, inputs, {.precision = Precision::kFloat16}).at("y").values()[0], 0.1, 1e-3);
}

TEST(Bounds, BranchesMayGiveDifferentSizes) {
  const TemporaryFolder folder;
  const Model model =
      after_picking(node("Size", "rows", "count") + node("Cast", "count", "any", int_attribute("to", 9)) +
                    node("If", "any", "y",
                         subgraph("then_branch", "", node("MatMul", "picked,w", "t"), "t") +
                             subgraph("else_branch", "", node("Neg", "w", "e"), "e")));
  Session session(model);
  session.prepare();
  session.save_executable(folder / "saved");
  EXPECT_TRUE(session.report().measure("model.macs").at_most);
  EXPECT_THAT(Session::load_executable(folder / "saved").run(kTwoRows).at("y").values(), ElementsAre(43, 87));
  EXPECT_THAT(session.run(kNoRows).at("y").values(), ElementsAre(-1, -10));
}

TEST(Bounds, OfBranchesOfDifferentRanksTheOneAtTheBoundIsKept) {
  const Model model = after_picking(
      node("Shape", "rows", "count") + node("Equal", "count,one", "single") +
      node("If", "single", "y",
           subgraph("then_branch", "", node("ReduceMax", "rows", "t", int_attribute("keepdims", 0)), "t") +
               subgraph("else_branch", "", node("Neg", "rows", "e"), "e")));
  EXPECT_THAT(run(model, kTwoRows).at("y").values(), ElementsAre(-1, -3));
  EXPECT_THAT([&] { run(model, picking({1, 0, 0, 0, 0, 0})); }, Refuses("another rank"));
}

TEST(Bounds, WhatWouldHoldOnToASizeIsRefused) {
  const std::string scan = int_attribute("num_scan_inputs", 1) + subgraph("body", "a", node("Neg", "a", "b"), "b");
  for (const std::string& nodes :
       {node("Scan", "picked", "y", scan), node("SplitToSequence", "picked", "s") + node("SequenceLength", "s", "y"),
        node("NegativeLogLikelihoodLoss", "picked,rows", "y")})
    EXPECT_THAT([&] { compile(after_picking(nodes)); }, Refuses("depends on data")) << nodes;
}

TEST(Bounds, VerifyDoesNotPassOnEmptyOutputsAlone) {
  const Model model = after_picking(node("Neg", "picked", "y"));
  EXPECT_THAT(verify(model, "ipu-model", {}, {.against = "cpu", .inputs = kNoRows}).message(),
              HasSubstr("Nothing was verified"));
  EXPECT_THAT(verify(model, "ipu-model", {}, {.against = "cpu", .inputs = kTwoRows}).message(),
              Not(HasSubstr("Nothing")));
}

}  // namespace
}  // namespace tilecheck
