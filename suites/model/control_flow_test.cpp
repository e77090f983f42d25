#include "core/files.h"
#include "core/text.h"
#include "support/models.h"

namespace tilecheck {
namespace {

using namespace suite;
using ::testing::ElementsAre;

const std::string kStart =
    declare("input", "x", {"1", "2"}) +
    "output { name: 'y' } initializer { name: 'twice' data_type: 1 dims: [2, 2] float_data: [2, 0, 0, 2] } "
    "initializer { name: 'yes' data_type: 9 int32_data: 1 } initializer { name: 'limit' data_type: 1 float_data: 100 "
    "} ";
const Tensors kLoopInput{{"x", floats({1, 2}, {1, -1})}};

std::string trips(int count) { return str_cat("initializer { name: 'trips' data_type: 7 int64_data: ", count, " } "); }

// The same results come from the model, from its optimised ONNX and from its saved executable.
void expect_everywhere(const Model& model, const Tensors& inputs, const std::vector<double>& values) {
  Session session(model);
  session.prepare();
  EXPECT_EQ(session.run(inputs).at("y").values(), values);
  EXPECT_EQ(run(session.optimised_model(), inputs).at("y").values(), values);
  const TemporaryFolder folder;
  session.save_executable(folder / "m.exe");
  EXPECT_EQ(Session::load_executable(folder / "m.exe").run(inputs).at("y").values(), values);
}

TEST(Loop, WithAFixedCountCostsAsMuchAsUnrolled) {
  const Model model = onnx_text(
      kStart + trips(24) +
      node("Loop", "trips,yes,x", "y", subgraph("body", "i,go,s", node("MatMul", "s,twice", "next"), "go,next")));
  expect_everywhere(model, kLoopInput, {1 << 24, -(1 << 24)});
  const Report report = compile(model);
  EXPECT_EQ(report.metric("model.macs"), 24 * 4);
  EXPECT_GT(report.metric("cycles.compute"),
            24 * compile(onnx_text(kStart + node("MatMul", "x,twice", "y"))).metric("cycles.compute") - 1);
}

TEST(Loop, WhoseTripsDependOnDataRunsButHasNoTotal) {
  const std::string nodes =
      node("MatMul", "s,twice", "next") + node("ReduceMax", "next", "m") + node("Less", "m,limit", "again");
  const Model model = onnx_text(
      kStart + node("Loop", ",yes,x", "y", "name: 'until' " + subgraph("body", "i,go,s", nodes, "again,next")));
  expect_everywhere(model, kLoopInput, {128, -128});
  for (const char* metric : {"model.macs", "flops.total", "cycles.total"})
    EXPECT_THAT([&] { compile(model).metric(metric); },
                Refuses("op 'until' (Loop) runs a number of times that depends on data"));
}

TEST(Loop, WhoseShapesGrowIsUnrolled) {
  const std::string nodes = node("Concat", "s,x", "next", "attribute { name: 'axis' type: INT i: 0 }");
  expect_everywhere(
      onnx_text(kStart + trips(2) + node("Loop", "trips,,x", "y", subgraph("body", "i,go,s", nodes, "go,next"))),
      kLoopInput, {1, -1, 1, -1, 1, -1});
}

TEST(Loop, WhoseConditionNeedsOnlyConstantsHasAScanOutput) {
  const std::string nodes = node("MatMul", "s,twice", "next") + node("Less", "i,trips", "again");
  const Model model = onnx_text(kStart + trips(2) +
                                node("Loop", ",yes,x", "last,y", subgraph("body", "i,go,s", nodes, "again,next,next")));
  expect_everywhere(model, kLoopInput, {2, -2, 4, -4, 8, -8});
  EXPECT_EQ(compile(model).metric("model.macs"), 3 * 4);
}

std::string branches(const std::string& condition, const std::string& then_nodes) {
  return node("If", condition, "y",
              "name: 'choice' " + subgraph("then_branch", "", then_nodes, "t") +
                  subgraph("else_branch", "", node("Neg", "x", "e"), "e"));
}

TEST(If, CountsTheDearerBranchAndSortsItsNodes) {
  const Model model = onnx_text(kStart + declare("input", "c", {}, 9) +
                                branches("c", node("Relu", "p", "t") + node("MatMul", "x,twice", "p")));
  expect_everywhere(model, {*kLoopInput.begin(), {"c", scalar(1, DataType::kBool)}}, {2, 0});
  expect_everywhere(model, {*kLoopInput.begin(), {"c", scalar(0, DataType::kBool)}}, {-1, 1});
  EXPECT_EQ(compile(model).metric("model.macs"), 4);
}

TEST(If, WithAConstantConditionIsItsBranch) {
  EXPECT_THAT(op_types(compile(onnx_text(kStart + branches("yes", node("Exp", "x", "t"))))), ElementsAre("Exp"));
}

TEST(If, AnErrorInsideGivesThePath) {
  EXPECT_THAT(
      [] {
        compile(onnx_text(kStart + declare("input", "c", {}, 9) +
                          branches("c", node("Relu", "nowhere", "t", "name: 'r'"))));
      },
      Refuses("op 'choice/r' (Relu) in then_branch of op 'choice' (If): reads the tensor 'nowhere'"));
}

std::string function(const std::string& nodes) {
  return "ir_version: 8 functions { name: 'F' domain: 'local' input: 'a' output: 'b' attribute: 'slope' opset_import { "
         "version: 17 } " +
         nodes + "}";
}

TEST(Function, IsInlinedWithItsAttributesAndKeepsItsCallersName) {
  const auto call = [](const char* from, const char* to, const char* slope) {
    return node(
        "F", from, to,
        str_cat("domain: 'local' name: 'call_", to, "' attribute { name: 'slope' type: FLOAT f: ", slope, " }"));
  };
  const Model model = onnx_text(
      kStart + call("x", "h", "2") + call("h", "y", "5"), 17,
      function(node("LeakyRelu", "a", "b", "attribute { name: 'alpha' type: FLOAT ref_attr_name: 'slope' }")));
  expect_everywhere(model, kLoopInput, {1, -10});
  EXPECT_EQ(compile(model).metric("ops.count[op=call_h]"), 1);
}

TEST(Function, ThatCallsItselfIsRefused) {
  EXPECT_THAT(
      [] {
        compile(onnx_text(kStart + node("F", "x", "y", "domain: 'local'"), 17,
                          function(node("F", "a", "b", "domain: 'local'"))));
      },
      Refuses("nested more than 64 deep"));
}

}  // namespace
}  // namespace tilecheck
