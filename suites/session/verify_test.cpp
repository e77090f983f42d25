// verify tells the truth, and a run warns of outputs that are not finite.
#include <tilecheck/verify.h>

#include <algorithm>

#include "model/onnx_import.h"
#include "session/test_inputs.h"
#include "support/models.h"

namespace tilecheck {
namespace {

using namespace suite;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

const Options kInHalves{.precision = Precision::kFloat16};

TensorRef root_of_negative(Builder& b) {
  return b.op("Sqrt", {b.op("Neg", {b.op("Exp", {b.input("x", f32({64}))})})}, {}, "root");
}

TEST(Verify, DoesNotPassOnNaNAlone) {
  for (const char* last : {"Abs", "ArgMax"}) {
    Builder b;
    b.output(b.op(last, {root_of_negative(b)}));
    const Verification result = verify(b.model(), "cpu");
    EXPECT_FALSE(result.passed()) << last;
    EXPECT_THAT(result.message(), HasSubstr("Nothing was verified: the tensor 'root' of op 'root' is all NaN"));
  }
  Builder b;
  b.output(root_of_negative(b));
  EXPECT_FALSE(verify(b.model(), "ipu-model", {}, {.against = "cpu"}).passed());
}

TEST(Verify, SeesNaNBehindIndicesWhateverItComparesWith) {
  Builder b;
  b.output(b.op("ArgMax", {root_of_negative(b)}));
  for (const VerifyRequest& request : {VerifyRequest{.against = "cpu"}, VerifyRequest{.reference = b.model()}})
    EXPECT_THAT(verify(b.model(), "ipu-model", {}, request).message(),
                HasSubstr("Nothing was verified: the tensor 'root'"));
}

TEST(Verify, SaysWhichOutputsOnlyOneModelHas) {
  Builder b;
  const TensorRef x = b.input("x", f32({4}));
  b.output(b.op("Sin", {x}), "y");
  const Model one = b.model();
  b.output(b.op("Cos", {x}), "z");
  EXPECT_THAT(verify(b.model(), "cpu", {}, {.reference = one}).warnings,
              ElementsAre(HasSubstr("'z' has no counterpart")));
  EXPECT_THAT(verify(one, "cpu", {}, {.reference = b.model()}).message(), HasSubstr("'z' diverges: it is not among"));
}

TEST(Verify, DoesNotPassOnInfinitiesAlone) {
  for (const char* last : {"Neg", "ArgMax"}) {
    Builder b;
    const TensorRef x = b.input("x", f32({8}));
    b.output(b.op(last, {b.op("Log", {b.op("Sub", {x, x})})}));
    const Verification result = verify(b.model(), "cpu", kInHalves);
    EXPECT_FALSE(result.passed()) << last;
    EXPECT_THAT(result.message(), HasSubstr("is all infinite")) << last;
  }
}

TEST(Verify, AndRunWarnOfSomeNaN) {
  Builder b;
  b.output(b.op("Log", {b.input("x", f32({3}))}, {}, "y"));
  const Tensors inputs{{"x", floats({3}, {-1, 0, 1})}};
  const Verification result = verify(b.model(), "cpu", {}, {.inputs = inputs});
  EXPECT_TRUE(result.passed());
  EXPECT_THAT(result.warnings, ElementsAre(HasSubstr("1 NaN and 1 infinite among 3 elements")));
  Session session(b.model());
  session.prepare();
  session.run({{"x", floats({3}, {1, 2, 3})}});
  EXPECT_TRUE(session.report().data().warnings.empty());
  session.run(inputs);
  EXPECT_THAT(session.report().data().warnings,
              ElementsAre("the output 'y' is not finite: 1 NaN and 1 infinite among 3 elements"));
}

// Softmax(x * scale + mask), or what goes into the Softmax.
Model masked(double scale, bool with_softmax) {
  Builder b;
  const TensorRef scaled = b.mul(b.input("x", f32({4})), b.constant("scale", scalar(scale)), "/layer/scores/Mul");
  const TensorRef sum = b.add(scaled, b.constant("mask", floats({4}, {0, 0, -1e9, -3.4e38})));
  b.output(with_softmax ? b.op("Softmax", {sum}) : sum);
  return b.model();
}

TEST(Verify, DoesNotBlameAClampedMaskButStillSeesAnOverflow) {
  const VerifyRequest request{.inputs = {{"x", floats({4}, {1, -3, 1, 2})}}};
  EXPECT_TRUE(verify(masked(2, true), "cpu", kInHalves, request).passed());
  EXPECT_FALSE(verify(masked(2, false), "cpu", kInHalves, request).passed());
  EXPECT_THAT(verify(masked(30000, true), "cpu", kInHalves, request).message(),
              HasSubstr("in module 'layer.scores' diverges, first after pass 'precision'"));
}

TEST(Verify, SpansAnIntegerInputsType) {
  Builder b;
  const TensorRef pixels = b.op("Cast", {b.input("x", {DataType::kUInt8, {256}})}, {{"to", 1}});
  b.output(b.mul(pixels, b.constant("gain", scalar(300))));  // Beyond float16 from 219 on.
  EXPECT_FALSE(verify(b.model(), "cpu", kInHalves).passed());
}

TEST(Verify, DrawsWideIntegersAsRealDataHasThem) {
  for (const DataType dtype : {DataType::kInt32, DataType::kInt64}) {
    Builder b;
    const TensorRef weights = b.op("Cast", {b.input("x", {dtype, {16}})}, {{"to", 1}});
    const TensorRef total = b.op("ReduceSum", {b.mul(weights, b.input("s", f32({16})))});
    b.output(b.op("Div", {total, b.op("ReduceSum", {weights})}));
    EXPECT_TRUE(verify(b.model(), "cpu", kInHalves).passed());
    const auto [least, most] = std::ranges::minmax(test_input("x", {dtype, {9999}}, {{"x", std::nullopt}}).values());
    EXPECT_EQ(least, 0);
    EXPECT_EQ(most, 255);
  }
}

TEST(Verify, BlamesRandomIntegersOnlyIfSmallOnesPass) {
  for (const double offset : {0.0, 300.0}) {
    Builder b;
    const TensorRef counts = b.op("Cast", {b.input("x", {DataType::kInt64, {256}})}, {{"to", 1}});
    b.output(b.mul(b.add(counts, b.constant("offset", scalar(offset))), b.constant("gain", scalar(300))));
    const Verification result = verify(b.model(), "cpu", kInHalves);
    EXPECT_FALSE(result.passed());
    EXPECT_EQ(result.message().find("--inputs") != std::string::npos, offset == 0) << result.message();
  }
}

TEST(Verify, KeepsIndicesValidAndMasksBinary) {
  Builder b;
  const auto integers = [&](const char* name, DataType dtype = DataType::kInt64) {
    return b.input(name, {dtype, {999}});
  };
  const TensorRef table = b.weight("table", f32({10})), one = b.constant("one", scalar(1));
  b.output(b.op("Gather", {table, b.reshape(integers("ids"), {999, 1})}));
  b.output(b.op("Gather", {table, b.add(integers("positions"), b.constant("offset", ints({2})))}));
  b.output(b.op("Sub", {one, b.op("Cast", {integers("keep")}, {{"to", 1}})}));
  b.output(b.op("Neg", {integers("attention_mask")}));
  b.output(b.op("Gather", {b.weight("labels", f32({999})), b.op("ArgMax", {integers("samples", DataType::kInt8)})}));
  const Graph graph = import_onnx(b.model(), {}).graph;
  std::map<std::string, std::pair<double, double>> ranges;
  for (const Value* input : graph.inputs()) {
    const auto [least, most] =
        std::ranges::minmax(test_input(input->name, input->type, integer_limits(graph)).values());
    ranges[input->name] = {least, most};
  }
  EXPECT_EQ(ranges["ids"], std::pair(0.0, 9.0));
  for (const char* name : {"positions", "keep", "attention_mask"}) EXPECT_EQ(ranges[name], std::pair(0.0, 1.0)) << name;
  EXPECT_LT(ranges["samples"].first, -120);
  EXPECT_GT(ranges["samples"].second, 120);
  EXPECT_TRUE(verify(b.model(), "cpu").passed());
}

}  // namespace
}  // namespace tilecheck
