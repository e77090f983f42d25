// What a report says of the ops inside loops, branches and composites.
#include "core/files.h"
#include "core/text.h"
#include "graph/pattern.h"
#include "support/models.h"

namespace tilecheck {
namespace {

using namespace suite;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

// x is [1, 2] and w is [2, 2], so their product takes 4 MACs.
const std::string kNestStart =
    declare("input", "x", {"1", "2"}) + declare("input", "c", {}, 9) +
    "output { name: 'y' } initializer { name: 'w' data_type: 1 dims: [2, 2] float_data: [2, 0, 0, 2] } " +
    scalar_weight("five", 5, DataType::kInt64);

std::string five_trips(const std::string& nodes) {
  return node("Loop", "five,,x", "y", "name: 'loop' " + subgraph("body", "i,go,s", nodes, "go,next"));
}

std::string choice_of(const std::string& output, const std::string& then_nodes, const std::string& else_nodes) {
  return node(
      "If", "c", output,
      "name: 'choice' " + subgraph("then_branch", "", then_nodes, "r") + subgraph("else_branch", "", else_nodes, "r"));
}

TEST(Nesting, ALoopsBodyIsCountedOnceAndItsWorkOnEveryTrip) {
  const Report report =
      compile(onnx_text(kNestStart + five_trips(node("MatMul", "s,w", "p") + node("Relu", "p", "next"))));
  EXPECT_THAT(op_types(report), ElementsAre("Loop", "MatMul", "Relu"));
  EXPECT_EQ(report.op("loop/next").parent, "loop");
  EXPECT_THAT(report.op("loop/p").inputs, ElementsAre("loop/input#3", "w"));
  EXPECT_EQ(report.metric("ops.count[type=Relu]"), 1);
  EXPECT_EQ(report.metric("flops.total[type=Relu]"), 5 * 2);
  EXPECT_EQ(report.metric("flops.total"), 5 * (8 + 2));
  EXPECT_EQ(report.metric("model.macs[type=MatMul]"), 5 * 4);
  EXPECT_EQ(report.metric("model.macs"), 5 * 4);
  EXPECT_EQ(report.metric("cycles.total[op=loop/*]"), report.metric("cycles.total[op=loop]"));
  EXPECT_EQ(report.metric("cycles.total[op=*]") + report.metric("cycles.host"), report.metric("cycles.total"));
  EXPECT_THAT(report.data().model->op_types, ElementsAre("Loop", "MatMul", "Relu"));
}

TEST(Nesting, OfTwoBranchesOnlyTheDearerCounts) {
  const std::string twice = node("MatMul", "s,w", "h") + node("MatMul", "h,w", "r");
  const Report report =
      compile(onnx_text(kNestStart + five_trips(choice_of("next", node("MatMul", "s,w", "r"), twice))));
  EXPECT_EQ(report.metric("ops.count[type=MatMul]"), 3);
  EXPECT_EQ(report.metric("flops.total[type=MatMul]"), 5 * 2 * 8);
  EXPECT_EQ(report.metric("model.macs[type=MatMul]"), 5 * 2 * 4);
  EXPECT_EQ(report.op("loop/choice/h").branch, "else_branch");
}

TEST(Nesting, WorkInALoopOfUnknownLengthIsUnknown) {
  const std::string body = subgraph("body", "i,go,s", node("MatMul", "s,w", "next"), "c,next");
  const Report report = compile(onnx_text(kNestStart + node("Loop", ",c,x", "y", body)));
  EXPECT_EQ(report.metric("ops.count[type=MatMul]"), 1);
  for (const char* query : {"flops.total[type=MatMul]", "cycles.total[type=MatMul]", "model.macs[type=MatMul]"})
    EXPECT_THAT([&] { report.metric(query); }, Refuses("is in a loop that runs a number of times that is not known"));
}

TEST(Nesting, AnUnrolledLoopHoldsTheOpsOfEachTrip) {
  const std::string grows = node("Exp", "s", "e") + node("Concat", "e,x", "next", int_attribute("axis", 0));
  const Report report = compile(onnx_text(kNestStart + five_trips(grows)));
  EXPECT_EQ(report.metric("ops.count[type=Loop]"), 1);
  EXPECT_EQ(report.metric("ops.count[type=Exp]"), 5);
  EXPECT_EQ(report.op("loop").flops, Flops{20 * 2 * (1 + 2 + 3 + 4 + 5)});
  EXPECT_EQ(report.metric("flops.total"), 20 * 2 * (1 + 2 + 3 + 4 + 5));
  EXPECT_EQ(report.metric("compute_sets.count[op=loop]"), 5);
}

TEST(Nesting, AScanHoldsItsSteps) {
  const std::string body = subgraph("body", "row", node("Exp", "row", "e"), "e");
  const Report report = compile(onnx_text(declare("input", "x", {"3", "2"}) + "output { name: 'y' } " +
                                          node("Scan", "x", "y", body + int_attribute("num_scan_inputs", 1))));
  EXPECT_EQ(report.metric("ops.count[type=Scan]"), 1);
  EXPECT_EQ(report.metric("flops.total[type=Scan]"), 20 * 6);
}

TEST(Nesting, TheBodyOfAnOpThatCannotBeCountedIsStillListed) {
  const std::string body = subgraph("body", "i,go,s", node("Relu", "s", "next"), "go,next");
  const Report report =
      compile(onnx_text(kNestStart + node("Warp", "x", "h", "domain: 'acme'") + node("Loop", "five,,h", "y", body)), {},
              "none");
  EXPECT_EQ(report.metric("ops.count[type=Relu]"), 1);
}

Model attention_then_exp() {
  return onnx_text(declare("input", "q", {"1", "2", "3", "4"}) + "output { name: 'y' } " +
                       node("Attention", "q,q,q", "a", "name: 'attend'") + node("Exp", "a", "y"),
                   23, "ir_version: 11");
}

TEST(Nesting, ACompositeHoldsItsParts) {
  Session session(attention_then_exp(), "cpu");
  session.prepare();
  session.run(random_inputs(session));
  const Report report = session.report();
  EXPECT_EQ(report.metric("ops.count[type=Attention]"), 1);
  EXPECT_EQ(report.metric("ops.count[type=MatMul]"), 2);
  EXPECT_EQ(report.op("attend").type, "Attention");
  // Two products for each of two heads: [3, 4] by [4, 3], and [3, 3] by [3, 4].
  EXPECT_EQ(report.metric("model.macs[type=Attention]"), 2 * 2 * 36);
  EXPECT_EQ(report.metric("model.macs"), 2 * 2 * 36);
  EXPECT_EQ(report.metric("flops.total"), report.metric("flops.total[op=attend]") + 20 * 24);
  EXPECT_DOUBLE_EQ(report.metric("time.total[type=Attention]"), report.metric("time.total[op=attend/*]"));
  for (const char* pattern : {"Exp(Attention(q))", "Exp(MatMul(Softmax, _))"})
    EXPECT_EQ(find_pattern(Pattern(pattern), report.compilation().ops).size(), 1) << pattern;
}

TEST(Nesting, SurvivesTheSerializedGraphAndTheExecutable) {
  Session session(attention_then_exp());
  session.prepare();
  const TemporaryFolder folder;
  session.save_executable(folder / "m.exe");
  EXPECT_EQ(decode_graph(session.serialized_graph()).op("attend/Softmax").parent, "attend");
  EXPECT_EQ(Session::load_executable(folder / "m.exe").report().op("attend/Softmax").parent, "attend");
}

// It negates x five times, inside as many loops as Protocol Buffers will parse.
Model deepest_loops() {
  constexpr int kDepth = 32;
  std::string nodes = node("Neg", "s", "next");
  for (int level = 1; level < kDepth; ++level)
    nodes = node("Loop", "one,,s", "next", subgraph("body", "i,go,s", nodes, "go,next"));
  return onnx_text(kNestStart + scalar_weight("one", 1, DataType::kInt64) + five_trips(nodes));
}

TEST(Nesting, DeepLoopsAreImportedOnce) { EXPECT_EQ(compile(deepest_loops()).metric("flops.total"), 5 * 2); }

TEST(Nesting, DeepLoopsRunFromASavedExecutable) {
  Session session(deepest_loops());
  session.prepare();
  const TemporaryFolder folder;
  session.save_executable(folder / "m.exe");
  const Tensors inputs{{"x", floats({1, 2}, {1, -2})}, {"c", scalar(1, DataType::kBool)}};
  EXPECT_THAT(Session::load_executable(folder / "m.exe").run(inputs).at("y").values(), ElementsAre(-1, 2));
}

// Its else-branch multiplies x by a matrix of three rows.
Model with_unsuited_branch(const std::string& else_nodes) {
  return onnx_text(kNestStart + "initializer { name: 'v' data_type: 1 dims: [3, 1] float_data: [1, 2, 3] } " +
                   choice_of("y", node("MatMul", "x,w", "r"), else_nodes));
}

TEST(UnsuitedBranch, IsAnErrorOnlyIfItIsTaken) {
  Session session(with_unsuited_branch(node("MatMul", "x,v", "r")));
  session.prepare();
  EXPECT_THAT(session.report().data().warnings,
              ElementsAre(HasSubstr("the else_branch of op 'choice' (If) cannot run")));
  EXPECT_THAT([&] { session.optimised_model(); }, Refuses("does not suit these shapes"));
  const TemporaryFolder folder;
  session.save_executable(folder / "m.exe");
  Session loaded = Session::load_executable(folder / "m.exe");
  for (Session* each : {&session, &loaded}) {
    const auto run_with = [&](double flag) {
      return each->run({{"x", floats({1, 2}, {1, -1})}, {"c", scalar(flag, DataType::kBool)}}).at("y").values();
    };
    EXPECT_THAT(run_with(1), ElementsAre(2, -2));
    EXPECT_THAT([&] { run_with(0); }, Refuses("the inner dimensions differ"));
  }
}

TEST(UnsuitedBranch, DoesNotExcuseWhatIsUnsupported) {
  EXPECT_THROW(compile(with_unsuited_branch(node("StringSplit", "x", "r"))), UnsupportedError);
  EXPECT_THROW(compile(with_unsuited_branch(node("Cast", "x", "r", int_attribute("to", 14)))), UnsupportedError);
  const std::string unsuited = node("MatMul", "w,x", "r");
  EXPECT_THAT([&] { compile(onnx_text(kNestStart + choice_of("y", unsuited, unsuited))); }, Refuses("has 2 problems"));
}

}  // namespace
}  // namespace tilecheck
