#include <tilecheck/plugin.h>

#include "core/files.h"
#include "support/models.h"

namespace tilecheck {
namespace {

using namespace suite;
using ::testing::ElementsAre;

const std::string kStart = declare("input", "x", {"2"}) + "output { name: 'y' } ";
const Tensors kInput{{"x", floats({2}, {-1, 3})}};

Model relu() { return onnx_text(kStart + node("Relu", "x", "y")); }
Model square() {
  return onnx_text(
      kStart + node("ScaledSquare", "x", "y", "domain: 'com.example' attribute { name: 'scale' type: FLOAT f: 2 }"));
}

TEST(Plugin, APatternRewritesOnlyWhenSwitchedOnAndOnlyInItsOwnCompile) {
  Options options{.plugins = {build_path("plugins/replace_relu_with_neg.so")}};
  EXPECT_THAT(run(relu(), kInput, options).at("y").values(), ElementsAre(0, 3));
  options.passes["ReplaceReluWithNeg"] = true;
  EXPECT_THAT(run(relu(), kInput, options).at("y").values(), ElementsAre(1, -3));
  options.plugins.clear();
  EXPECT_THAT([&] { compile(relu(), options); }, Refuses("no pass or pattern 'ReplaceReluWithNeg'"));
}

TEST(Plugin, ACustomOpIsCountedPlannedAndRun) {
  const Options options{.plugins = {build_path("plugins/scaled_square.so")}};
  Session session(square(), "ipu-model", options);
  session.prepare();
  EXPECT_THAT(session.run(kInput).at("y").values(), ElementsAre(2, 18));
  EXPECT_EQ(session.report().metric("flops.total[type=ScaledSquare]"), 4);
  EXPECT_GT(session.report().metric("cycles.compute[type=ScaledSquare]"), 0);

  const TemporaryFolder folder;
  session.save_executable(folder / "m.exe");
  EXPECT_THAT([&] { Session::load_executable(folder / "m.exe"); }, Refuses("load the plug-in that defines it"));
  EXPECT_THAT(Session::load_executable(folder / "m.exe", options).run(kInput).at("y").values(), ElementsAre(2, 18));
}

TEST(Plugin, AnOpWithNoCostRuleMakesTotalsIncomplete) {
  const Options options{.extensions = {[](plugin::Registry& registry) {
                          registry.add_op({"com.example", "ScaledSquare",
                                           [](const plugin::OpHandle& op) { return std::vector{op.input(0).type()}; }});
                        }}};
  const Report report = compile(square(), options);
  for (const char* metric : {"flops.total", "cycles.total", "model.macs"})
    EXPECT_THAT([&] { report.metric(metric); }, Refuses("op 'y' (ScaledSquare) has no cost rule"));
  EXPECT_GT(report.metric("memory.total"), 0);
  EXPECT_THAT([&] { run(square(), {}, options); }, Refuses("it has no kernel"));
}

TEST(Plugin, ARewriteMayNotChangeTheType) {
  const Options options{.extensions = {[](plugin::Registry& registry) {
                          registry.add_pattern(
                              {"Shrink", "Relu(x)",
                               [](plugin::Rewriter& found) { return found.add_op("ReduceSum", {found["x"]}); }, true});
                        }}};
  EXPECT_THAT([&] { compile(relu(), options); }, Refuses("replaces its float32[2] with float32[1]"));
}

TEST(Plugin, ABadLibraryIsAClearError) {
  const auto loading = [](const std::string& path) { return [=] { compile(relu(), {.plugins = {path}}); }; };
  EXPECT_THAT(loading("no-such.so"), Refuses("no-such.so: the plug-in does not exist"));
  EXPECT_THAT(loading(source_path("LICENSE")), Refuses("cannot be loaded"));
  EXPECT_THAT(loading(build_path("libtilecheck.so")), Refuses("is not a tilecheck plug-in"));
  EXPECT_THAT(loading(build_path("suites/passes/libstale_plugin.so")), Refuses("was built for tilecheck 0.0.1"));
}

}  // namespace
}  // namespace tilecheck
