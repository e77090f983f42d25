#include <rapidcheck.h>
#include <tilecheck/verify.h>

#include <cmath>
#include <set>

#include "core/closeness.h"
#include "core/text.h"
#include "passes/pipeline.h"
#include "support/models.h"

namespace tilecheck {
namespace {

using namespace suite;
using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::IsSupersetOf;

Options only(const std::string& name) {
  Options options;
  const Extensions none({}, {});
  for (const Pass& pass : pipeline({}, none)) options.passes[pass.name] = pass.name == name;
  return options;
}

TEST(Passes, KeepTheResultsOfRandomGraphsAloneAndTogether) {
  std::set<std::string> fired;
  rc::Random seeds;  // Its default state is fixed.
  for (int i = 0; i < 60; ++i) {
    const std::uint64_t seed = seeds.next();
    SCOPED_TRACE(str_cat("seed ", seed));
    const Model model = random_model(seed);
    const Verification together = verify(model, "cpu");
    ASSERT_TRUE(together.passed()) << together.message();
    Session session(model, "cpu");
    session.prepare();
    const Report report = session.report();
    for (const PassRecord& pass : report.compilation().passes) {
      if (pass.changes.empty()) continue;
      fired.insert(pass.name);
      const Verification alone = verify(model, "cpu", only(pass.name));
      ASSERT_TRUE(alone.passed()) << alone.message();
    }
    const Tensors expected = run(model, {}, only("")), exported = run(session.optimised_model(), {}, only(""));
    for (const auto& [name, tensor] : expected)
      ASSERT_EQ(difference(exported.at(name), tensor, {1e-3, 1e-5, true}), std::nullopt);
    const Verification halved =
        verify(model, "cpu", {.precision = Precision::kFloat16}, {.tolerance = Tolerance{0.2, 0.02}});
    ASSERT_TRUE(halved.passed()) << halved.message();
  }
  EXPECT_THAT(fired,
              IsSupersetOf({"deadCode", "constantFolding", "simplifyViews", "commonSubexpressions", "recogniseGelu",
                            "recogniseLayerNorm", "foldBatchNorm", "fuseBias", "fuseActivation", "inPlace"}));
}

Model conv_norm_relu(bool also_output_the_convolution = false) {
  Builder b;
  const TensorRef conv = b.conv(b.input("x", f32({1, 3, 8, 8})), b.weight("w", f32({4, 3, 3, 3})), {}, "conv");
  const TensorRef one = b.constant("one", floats({4}, {1, 2, 3, 4})), shift = b.weight("shift", f32({4}));
  b.output(b.relu(b.op("BatchNormalization", {conv, one, shift, shift, one}, {}, "norm"), "act"));
  if (also_output_the_convolution) b.output(conv);
  return b.model();
}

TEST(Passes, AFusedOpKeepsTheNamesOfAllThatItStandsFor) {
  const Report report = compile(conv_norm_relu(), {.debug = {.retain_pass_ir = true}});
  EXPECT_THAT(op_types(report), ElementsAre("Conv"));
  EXPECT_THAT(report.op("act").sources, ElementsAre("conv", "norm", "act"));
  EXPECT_EQ(report.metric("ops.count[after=constantFolding]"), 3);
  EXPECT_EQ(report.metric("ops.count[after=foldBatchNorm]"), 2);
  EXPECT_THAT(report.compilation().passes,
              Contains(::testing::Field(&PassRecord::changes, ElementsAre("fused op 'act' (Relu) into 'conv'"))));
}

TEST(Passes, ASecondUseOrASwitchBlocksAFusion) {
  EXPECT_THAT(op_types(compile(conv_norm_relu(true))), ElementsAre("Conv", "BatchNormalization"));
  EXPECT_THAT(op_types(compile(conv_norm_relu(), {.passes = {{"fuseActivation", false}}})),
              ElementsAre("Conv", "Relu"));
  EXPECT_THAT([] { compile(conv_norm_relu(), {.passes = {{"fuseActivations", false}}}); },
              Refuses("the nearest is 'fuseActivation'"));
}

TEST(Passes, OppositeTransposesCancelAndOthersMerge) {
  for (const bool cancel : {true, false}) {
    Builder b;
    b.output(b.op("Exp", {b.transpose(b.transpose(b.input("x", f32({2, 3, 4})), {1, 2, 0}),
                                      cancel ? Shape{2, 0, 1} : Shape{1, 2, 0})}));
    EXPECT_EQ(compile(b.model()).metric("ops.count[type=Transpose]"), cancel ? 0 : 1);
  }
}

TEST(Passes, AnAlmostGeluIsLeftAlone) {
  for (const double half : {0.5, 0.51}) {
    Builder b;
    const TensorRef x = b.input("x", f32({8}));
    const auto number = [&](double value) { return b.constant(str_cat(value), scalar(value)); };
    const TensorRef inner = b.add(x, b.mul(b.op("Pow", {x, number(3)}), number(0.044715)));
    b.output(b.mul(b.mul(x, number(half)), b.add(b.op("Tanh", {b.mul(inner, number(0.7978846))}), number(1))));
    EXPECT_EQ(compile(b.model()).metric("ops.count[type=Gelu]"), half == 0.5 ? 1 : 0);
    EXPECT_TRUE(verify(b.model(), "cpu").passed());
  }
}

TEST(Passes, InPlaceSavesMemoryWithoutRenamingTheType) {
  Builder b;
  b.output(b.op("Exp", {b.input("x", f32({256, 256}))}));
  const Report with = compile(b.model(), {.compile_ipu_code = false}),
               without = compile(b.model(), {.compile_ipu_code = false, .passes = {{"inPlace", false}}});
  EXPECT_EQ(2 * with.metric("memory.total"), without.metric("memory.total"));
  EXPECT_THAT(op_types(with), ElementsAre("Exp"));
}

TEST(Precision, HalvesWeightsKeepsTheInterfaceAndSparesExemptOps) {
  Builder b;
  b.output(b.op("Softmax", {b.matmul(b.input("x", f32({4, 64})), b.weight("w", f32({64, 32})), "fc")}, {}, "y"));
  const Report report = compile(b.model(), {.precision = Precision::kFloat16, .fp16_skip_op_types = {"Softmax"}});
  EXPECT_THAT(op_types(report), ElementsAre("Cast", "MatMul", "Cast", "Softmax"));
  EXPECT_EQ(report.op("fc").dtype + " " + report.op("y").dtype, "float16 float32");
  EXPECT_EQ(report.metric("memory.weights"), 64 * 32 * 2);
  EXPECT_EQ(run(b.model(), {}, {.precision = Precision::kFloat16}).at("y").dtype(), DataType::kFloat32);
  EXPECT_THAT([&] { compile(b.model(), {.fp16_skip_op_types = {"SoftMax"}}); }, Refuses("did you mean 'Softmax'?"));
}

TEST(Precision, AMaskOfTheLeastFloatStaysFinite) {
  Builder b;
  b.output(b.mul(b.input("mask", f32({2})), b.constant("least", scalar(-3.4e38)), "y"));
  EXPECT_THAT(run(b.model(), {{"mask", floats({2}, {0, 1})}}, {.precision = Precision::kFloat16}).at("y").values(),
              ElementsAre(0, -30000));
}

TEST(Precision, KeepsSumsOfSquaresAndAnglesInFloat32) {
  Builder b;
  const TensorRef x = b.input("x", f32({2})),
                  mean = b.op("ReduceMean", {b.op("Pow", {x, b.constant("two", scalar(2))})});
  b.output(b.op("Div", {x, b.op("Sqrt", {b.add(mean, b.constant("epsilon", scalar(1e-6)))})}, {}, "normed"));
  b.output(b.op(
      "Cos",
      {b.mul(b.op("Cast", {b.input("position", {DataType::kInt64, {1}})}, {{"to", 1}}), b.constant("rate", scalar(1)))},
      {}, "wave"));
  const Tensors outputs = run(b.model(), {{"x", floats({2}, {1000, -1000})}, {"position", ints({3001})}},
                              {.precision = Precision::kFloat16});
  EXPECT_THAT(outputs.at("normed").values(), ElementsAre(1, -1));
  EXPECT_NEAR(outputs.at("wave").values()[0], std::cos(3001), 1e-5);
}

TEST(Verify, NamesTheFirstPassAndTensorThatDiverge) {
  const Options options{.extensions = {[](plugin::Registry& registry) {
                          registry.add_pattern(
                              {"DropNorm", "BatchNormalization(x, ...)",
                               [](plugin::Rewriter& found) { return found.add_op("Identity", {found["x"]}); }, true});
                        }}};
  const std::string before = compile(conv_norm_relu(), options).to_cbor();
  for (const char* against : {"", "cpu"}) {
    const Verification result = verify(conv_norm_relu(), "ipu-model", options, {.against = against});
    ASSERT_FALSE(result.passed());
    EXPECT_EQ(result.divergence->pass + " " + result.divergence->tensor, "DropNorm norm");
  }
  EXPECT_EQ(compile(conv_norm_relu(), options).to_cbor(), before);
}

}  // namespace
}  // namespace tilecheck
