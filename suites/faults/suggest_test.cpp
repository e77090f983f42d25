#include "cases.h"

namespace tilecheck::suite {
namespace {

using ::testing::ElementsAre;

// A million is beyond float16, and only two ops ever see it.
Model with_outlier() {
  std::vector<faults::Op> ops{op("Abs", {"x"}, "a"), op("Mul", {"a", "k"}, "b"), op("Mul", {"b", "k"}, "huge,1"),
                              op("Div", {"huge,1", "k"}, "c"), op("Div", {"c", "k"}, "y")};
  return model_of(case_of(ops, {{"x", Tensor(f32({8}))}}, {{"k", scalar(1000)}}));
}

TEST(Suggest, NamesTheFewOpsThatMustStayInFloat32) {
  Options options{.precision = Precision::kFloat16};
  const Verification failed = verify(with_outlier(), "cpu", options, {.suggest = true});
  EXPECT_FALSE(failed.passed());
  EXPECT_THAT(failed.keep_in_float32, ElementsAre("huge?1", "c"));
  EXPECT_THAT(failed.message(), ::testing::EndsWith("fp16SkipOps=huge?1,c"));
  EXPECT_TRUE(verify(with_outlier(), "cpu", options.set("fp16SkipOps", "huge?1,c")).passed());
  EXPECT_FALSE(verify(with_outlier(), "cpu", options.set("fp16SkipOps", "c")).passed());
}

TEST(Suggest, AMisspeltOpOrAnotherPrecisionIsAnError) {
  EXPECT_THAT([] { compile(with_outlier(), Options{}.set("fp16SkipOps", "hueg*")); },
              Refuses("no op is called 'hueg*'"));
  EXPECT_THAT([] { verify(with_outlier(), "cpu", {}, {.suggest = true}); }, Refuses("--precision fp16"));
}

TEST(Suggest, KeepsAtMostFiveOpsOfALlamaWithAnOutlier) {
  SUITE_NEEDS_SHARED("data/modern/llama_outlier");
  const Model model = Model::load(shared_path("data/modern/llama_outlier/model.onnx"));
  Options options{.precision = Precision::kFloat16};
  options.fp16_skip_ops = verify(model, "cpu", options, {.suggest = true}).keep_in_float32;
  EXPECT_THAT(options.fp16_skip_ops.size(), ::testing::AllOf(::testing::Ge(1), ::testing::Le(5)));
  EXPECT_TRUE(verify(model, "cpu", options).passed());
}

}  // namespace
}  // namespace tilecheck::suite
