#include <tilecheck/fit.h>

#include "core/text.h"
#include "support/quantised_models.h"

namespace tilecheck::suite {
namespace {

using ::testing::HasSubstr;

// Each of its layers has 256 KiB of weights, and a tile holds 624 KiB.
Model heavy_stack(int layers) {
  Builder b;
  auto x = b.input("x", f32({1, 256}));
  for (int layer = 0; layer < layers; ++layer) x = b.matmul(x, b.weight(str_cat("w", layer), f32({256, 256})));
  b.output(x);
  return b.model();
}

Fit fit_on_simulator(const Model& model, const Options& options, const FitRequest& request = {}) {
  return fit(model, *open_device("ipu-model"), options, request);
}

TEST(Fitting, GivesANumberOfIpusThatFitsWhileOneFewerDoesNot) {
  Options options{.tiles_per_ipu = 2};
  const Fit found = fit_on_simulator(heavy_stack(20), options);
  ASSERT_TRUE(found.fits);
  EXPECT_GE(found.ipus, 5) << "the weights alone take 5 MiB, and an IPU has 1.2";
  EXPECT_THAT(found.limit, HasSubstr(str_cat("on ", found.ipus - 1, " IPUs")));
  for (const int ipus : {found.ipus - 1, found.ipus}) {
    options.num_ipus = ipus;
    EXPECT_EQ(compile(heavy_stack(20), options).fits(), ipus == found.ipus);
  }
  EXPECT_EQ(fit_on_simulator(heavy_stack(1), {}).ipus, 1);
}

TEST(Fitting, TheAdviceOfAModelThatDoesNotFitHasThatNumber) {
  const Options options{.tiles_per_ipu = 2, .suggest_fixes = true};
  const std::string flags = str_cat("--ipus ", fit_on_simulator(heavy_stack(20), options).ipus);
  EXPECT_THAT([&] { Session(heavy_stack(20), "ipu-model", options).prepare(); },
              ::testing::ThrowsMessage<OutOfMemoryError>(HasSubstr(flags + " ")));
}

TEST(Fitting, SaysSoWhenNoNumberOfIpusWillDo) {
  const Fit found = fit_on_simulator(layer_stack(), {.dims = {{"batch", 100'000}}, .tiles_per_ipu = 1});
  EXPECT_FALSE(found.fits);
  EXPECT_THAT(found.limit, HasSubstr("on 64 IPUs"));
}

TEST(Fitting, GrowsADimensionAndThoseThatFollowIt) {
  const Model model = onnx_text(declare("input", "a", {"n"}) + declare("input", "b", {"twice"}) +
                                node("Concat", "a,a", "c", int_attribute("axis", 0)) + node("Add", "b,c", "y") +
                                declare("output", "y", {"twice"}));
  const Fit found = fit_on_simulator(model, {.tiles_per_ipu = 1}, {"n", {{"twice", "2*n"}}});
  const std::int64_t n = found.dims.at("n");
  EXPECT_TRUE(compile(model, {.dims = {{"n", n}, {"twice", 2 * n}}, .tiles_per_ipu = 1}).fits());
  EXPECT_FALSE(compile(model, {.dims = {{"n", n + 1}, {"twice", (2 * n) + 2}}, .tiles_per_ipu = 1}).fits());
  // Without the formula, the shapes stop agreeing first.
  EXPECT_THAT(fit_on_simulator(model, {.dims = {{"twice", 2}}}, {"n"}).limit, HasSubstr("does not allow it"));
}

TEST(Fitting, RefusesWhatHasNoAnswer) {
  EXPECT_THAT([] { fit(heavy_stack(1), *open_device("cpu")); }, Refuses("states no capacity"));
  EXPECT_THAT([] { fit_on_simulator(layer_stack(), {.dims = {{"batch", 1}}}, {"bacth"}); }, Refuses("bacth"));
}

}  // namespace
}  // namespace tilecheck::suite
