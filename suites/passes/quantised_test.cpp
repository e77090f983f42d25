#include <tilecheck/diff.h>
#include <tilecheck/verify.h>

#include "core/files.h"
#include "core/text.h"
#include "support/quantised_models.h"

namespace tilecheck::suite {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

const Options kOneRow{.dims = {{"batch", 1}}};

// x, then `ops` from x_dq to sum, with an int8 round trip on each side.
Model between_quantisers(const std::vector<std::string>& shape, const std::string& ops) {
  return onnx_text(declare("input", "x", shape) + float_weight("s", {}, {1.0 / 64}) + int8_weight("z", {}, {3}) +
                       node("QuantizeLinear", "x,s,z", "x_q") + node("DequantizeLinear", "x_q,s,z", "x_dq") + ops +
                       node("QuantizeLinear", "sum,s,z", "sum_q") + node("DequantizeLinear", "sum_q,s,z", "y") +
                       "output { name: 'y' }",
                   21, "ir_version: 10");
}

std::string widened_weight(const Shape& shape, const Shape& scales, const std::string& attributes = "") {
  std::vector<double> steps = small_integers(f32(scales).elements(), 1);
  for (double& step : steps) step = (100 + step) / 20000;
  return int8_weight("w_q", shape, small_integers(f32(shape).elements())) + float_weight("w_s", scales, steps) +
         node("DequantizeLinear", "w_q,w_s", "w", attributes);
}

const std::vector<std::pair<std::string, Model>>& quantised_ops() {
  static const std::vector<std::pair<std::string, Model>> kModels{
      {"MatMul", between_quantisers({"40", "32"}, widened_weight({32, 24}, {24}) + node("MatMul", "x_dq,w", "sum"))},
      {"MatMul",
       between_quantisers(
           {"40", "32"}, widened_weight({32, 24}, {2, 24}, int_attribute("axis", 0) + int_attribute("block_size", 16)) +
                             node("MatMul", "x_dq,w", "sum"))},
      {"Gemm", between_quantisers({"40", "32"}, widened_weight({24, 32}, {24}, int_attribute("axis", 0)) +
                                                    float_weight("b", {1}, {0.5}) +
                                                    node("Gemm", "x_dq,w,b", "sum", int_attribute("transB", 1)))},
      {"Conv", between_quantisers({"1", "4", "9", "9"}, widened_weight({8, 4, 3, 3}, {8}, int_attribute("axis", 0)) +
                                                            node("Conv", "x_dq,w", "c") + node("Relu", "c", "sum"))},
      {"Add", between_quantisers({"40", "32"}, node("Add", "x_dq,x_dq", "sum"))},
      {"Softmax", between_quantisers({"40", "32"}, node("Softmax", "x_dq", "sum", int_attribute("axis", 0)))},
      {"Transpose", between_quantisers({"40", "32"}, node("Transpose", "x_dq", "sum"))}};
  return kModels;
}

TEST(FuseQuantised, MakesOneOpThatComputesExactlyTheSame) {
  const TemporaryFolder folder;
  for (const auto& [type, model] : quantised_ops()) {
    SCOPED_TRACE(type);
    Session session(model);
    session.prepare();
    EXPECT_THAT(op_types(session.report()), ElementsAre("QuantizeLinear", type, "DequantizeLinear"));
    EXPECT_EQ(session.report().op("sum").dtype, "int8");
    const Tensors inputs = random_inputs(session);
    const std::vector<double> unfused = run(model, inputs, {.passes = {{"fuseQuantised", false}}}).at("y").values();
    EXPECT_EQ(session.run(inputs).at("y").values(), unfused);
    EXPECT_EQ(run(session.optimised_model(), inputs).at("y").values(), unfused);
    session.save_executable(folder / "saved");
    EXPECT_EQ(Session::load_executable(folder / "saved").run(inputs).at("y").values(), unfused);
  }
}

TEST(FuseQuantised, KeepsWhatSomethingElseReadsOrWhatAnotherScaleWouldChange) {
  const Model& product = quantised_ops().front().second;
  EXPECT_THAT(op_types(compile(product, {.anchors = {{"sum"}}})),
              ElementsAre("QuantizeLinear", "MatMul", "QuantizeLinear", "DequantizeLinear"));
  const Model rescaled = between_quantisers({"4", "4"}, float_weight("other", {}, {0.5}) +
                                                            node("DequantizeLinear", "x_q,other,z", "wide") +
                                                            node("Transpose", "wide", "sum"));
  EXPECT_EQ(compile(rescaled).op("sum").dtype, "float32");
}

TEST(FuseQuantised, AModelCannotNameTheFusedOpItself) {
  const Model model =
      onnx_text(declare("input", "x", {"2"}) + node("Add", "x,x", "y", "domain: 'tilecheck'") + "output { name: 'y' }",
                17, "ir_version: 8 opset_import { domain: 'tilecheck' version: 1 }");
  EXPECT_THAT([&] { compile(model); }, Refuses("tilecheck.Add"));
}

TEST(FuseQuantised, ARuleOnTypesFindsTheLayerThatWasLeftInFloats) {
  const Report report = compile(layer_stack({.is_quantised = true, .left_in_floats = 2}), kOneRow);
  EXPECT_EQ(report.metric("ops.count[type=MatMul, dtype=int8]"), 3);
  EXPECT_EQ(report.measure("ops.count[type=MatMul, dtype!=*int8]").parts.at(0).module, "layers.2.dense");
  // 32 * 32 weights of one byte or four, and the scales.
  EXPECT_NEAR(report.metric("memory.weights[module=layers.1.dense]"), 1024, 16);
  EXPECT_EQ(report.metric("memory.weights[module=layers.2]"), 4096);
}

TEST(FuseQuantised, WhatAQuantiserAddedTakesTheModuleThatItServes) {
  const Report report =
      compile(layer_stack({.is_quantised = true}), Options(kOneRow).set("passes.fuseQuantised", "false"));
  for (const char* op : {"w1", "x1_q", "x1_dq", "sum1_q"}) EXPECT_EQ(report.op(op).module, "layers.1.dense") << op;
  EXPECT_EQ(report.op("sum1_dq").module, "layers.1");
}

TEST(FuseQuantised, IsPricedAsTheTargetComputesIt) {
  const Model model = layer_stack({.is_quantised = true});
  const TemporaryFolder folder;
  write_file(folder / "npu.json", R"({"version": 1, "name": "npu", "base": "ipu2", "matrixIntegerBytes": 1})");
  Options options{.dims = {{"batch", 2048}}, .tiles_per_ipu = 4};
  const Report widened = compile(model, options), in_floats = compile(layer_stack(), options);
  const Report native = compile(model, options.set("ipuVersion", folder / "npu.json"));
  EXPECT_THAT(widened.data().warnings, ElementsAre(HasSubstr("4 products are widened to float16, as ipu2 cannot")));
  EXPECT_THAT(diff_reports(in_floats, widened), HasSubstr("4 ops are now widened to float16"));
  EXPECT_THAT(native.data().warnings, IsEmpty());
  EXPECT_LT(native.metric("cycles.compute[type=MatMul]"), widened.metric("cycles.compute[type=MatMul]"));
}

TEST(DelayWeightOps, KeepsOneWidenedWeightLiveAtATime) {
  Builder b;
  const auto scale = b.constant("scale", scalar(0.01));
  std::vector<TensorRef> weights;
  for (int i = 0; i < 8; ++i)
    weights.push_back(b.op("DequantizeLinear", {b.weight(str_cat("w", i), {DataType::kInt8, {512, 512}}), scale}));
  auto x = b.input("x", f32({1, 512}));
  for (const TensorRef& weight : weights) x = b.matmul(x, weight);
  b.output(x);
  constexpr double kWidened = 512 * 512 * 4;
  EXPECT_LT(compile(b.model(), {}, "none").metric("memory.transient"), 1.1 * kWidened);
  EXPECT_GT(compile(b.model(), {.passes = {{"delayWeightOps", false}}}, "none").metric("memory.transient"),
            8 * kWidened);
}

TEST(TiedWeights, AreNotCopiedByFolding) {
  const auto tied = [](bool has_lookup, int transposes) {
    Builder b;
    const auto table = b.weight("table", f32({1000, 64}));
    const auto x =
        has_lookup ? b.op("Gather", {table, b.input("ids", {DataType::kInt64, {4}})}) : b.input("x", f32({4, 64}));
    for (int i = 0; i < transposes; ++i) b.output(b.matmul(i == 0 ? x : b.relu(x), b.transpose(table, {1, 0})));
    return b.model();
  };
  for (const Model& model : {tied(true, 1), tied(false, 2)}) {
    for (const char* precision : {"fp32", "fp16"})
      EXPECT_LE(compile(model, Options().set("precision", precision), "none").metric("memory.weights"), 1000 * 64 * 4);
    EXPECT_TRUE(verify(model, "cpu").passed());
  }
  EXPECT_EQ(compile(tied(false, 1)).metric("ops.count[type=Transpose]"), 0) << "one that is not tied is still folded";
  // The head's IPU has its own copy, and only the four rows cross the link.
  const Report split = compile(tied(true, 1), {.num_ipus = 2, .ipu_of_ops = {{"Transpose*", 1}}});
  EXPECT_EQ(std::ranges::count(split.compilation().steps, StepKind::kLink, &StepRecord::kind), 1);
}

}  // namespace
}  // namespace tilecheck::suite
