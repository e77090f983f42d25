#include <tilecheck/interrupt.h>
#include <tilecheck/plugin.h>
#include <unistd.h>

#include <csignal>
#include <utility>

#include "cases.h"
#include "core/text.h"
#include "faults/finding/record.h"

namespace tilecheck::suite {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

// Twenty harmless ops on each side of a pattern from p to q. The input is positive and p is negative.
Model buried(const std::vector<faults::Op>& pattern, Tensors weights = {}) {
  std::vector<faults::Op> ops;
  const auto chain = [&](std::string from, const std::string& to) {
    for (int i = 0; i < 20; ++i) ops.push_back(op("Abs", {std::exchange(from, str_cat(to, i))}, str_cat(to, i)));
    ops.push_back(op("Sub", {from, "shift"}, to));
  };
  chain("x", "p");
  ops.insert(ops.end(), pattern.begin(), pattern.end());
  chain("q", "y");
  weights["shift"] = scalar(4);
  return model_of(case_of(ops, {{"x", Tensor(f32({6, 10}))}}, weights));
}

Model buried_clip() {
  return buried({op("Relu", {"p"}, "r"), op("Clip", {"r", "low", "high"}, "q")},
                {{"low", scalar(-1)}, {"high", scalar(6)}});
}

// A compiler whose pass does this whenever it meets a Tanh of a Sin.
Suspect compiler_that(const std::function<void()>& misbehaves) {
  const auto add = [=](plugin::Registry& registry) {
    const auto rewrite = [=](plugin::Rewriter& /*found*/) -> std::optional<plugin::TensorHandle> {
      misbehaves();
      return std::nullopt;
    };
    registry.add_pattern({"Fragile", "Tanh(Sin)", rewrite, true});
  };
  return {.device = "cpu", .options = {.extensions = {add}}};
}

class Reduce : public ::testing::Test {
 protected:
  const TemporaryFolder folder;
  const std::string out = folder / "finding";
  const Suspect wrong{.device = "cpu", .options = {.plugins = {wrong_rewrites()}}};
  const Model fragile = buried({op("Sin", {"p"}, "s"), op("Tanh", {"s"}, "q")});

  int repro_status() const {
    return run_program({"/usr/bin/python3", out + "/repro.py"}, {"TILECHECK=" + build_path("tilecheck")}).status;
  }
};

TEST_F(Reduce, CutsToThePatternWithItsTrueValuesAndBlamesThePass) {
  const FaultSearch search = reduce(buried_clip(), {out}, wrong);
  ASSERT_EQ(search.findings.size(), 1) << search.message();
  EXPECT_EQ(search.findings[0].kind, FaultKind::kWrong);
  EXPECT_EQ(search.findings[0].pass, "ReluIntoClip");
  EXPECT_THAT(search.findings[0].op_types, ElementsAre("Clip", "Relu"));
  EXPECT_THAT(load_npy(out + "/inputs/p.npy").values(), ElementsAre(::testing::AnyOf(-3, -4)));
  EXPECT_THAT(read_file(out + "/README.md"),
              AllOf(HasSubstr("q = Clip(r, low, high)"), HasSubstr("switching that off")));
}

TEST_F(Reduce, ItsScriptFailsOnlyWhileTheFaultLasts) {
  SUITE_NEEDS(run_program({"/usr/bin/python3", "-c", "import numpy"}).status == 0, "python3-numpy is not installed");
  reduce(buried_clip(), {out}, wrong);
  EXPECT_EQ(repro_status(), 1);
  const std::string record = read_file(out + "/finding.json");
  write_file(out + "/finding.json",
             replace_all(record, R"("options": {)", R"("options": {"passes.ReluIntoClip": "false")"));
  EXPECT_EQ(repro_status(), 0);
}

TEST_F(Reduce, AFindingIsARegressionTest) {
  reduce(buried_clip(), {out}, wrong);
  EXPECT_FALSE(replay({folder.path()}, wrong).passed());
  Suspect fixed = wrong;
  fixed.options.passes["ReluIntoClip"] = false;
  EXPECT_TRUE(replay({folder.path()}, fixed).passed());
  EXPECT_THAT([&] { replay({out}, {.device = "cpu"}); }, Refuses("give --plugin again"));
  EXPECT_THAT([&] { replay({out}, {.device = "none"}); }, Refuses("only compiles"));
  EXPECT_THAT([&] { replay({out + "/inputs"}, wrong); }, Refuses("holds no finding"));
}

TEST_F(Reduce, LeavesASoundModelAlone) {
  EXPECT_TRUE(reduce(buried_clip(), {out}, {.device = "cpu"}).passed());
  EXPECT_FALSE(exists(out));
}

TEST_F(Reduce, DoesNotPassAModelThatCannotBeJudged) {
  EXPECT_THAT([&] { reduce(buried({op("Log", {"p"}, "q")}), {out}, wrong); }, Refuses("(Log) gives NaN"));
}

TEST_F(Reduce, SurvivesAnErrorACrashAndAHang) {
  const std::map<FaultKind, std::function<void()>> ways{
      {FaultKind::kError, [] { throw InputError({.what = "cannot do that"}); }},
      {FaultKind::kCrash, [] { std::raise(SIGKILL); }},
      {FaultKind::kHang, [] { ::pause(); }}};
  const Model small =
      model_of(case_of({op("Sin", {"x"}, "s"), op("Tanh", {"s"}, "t"), op("Abs", {"t"}, "y")}, {{"x", scalar(1)}}));
  for (const auto& [kind, misbehaves] : ways) {
    Suspect suspect = compiler_that(misbehaves);
    if (kind == FaultKind::kHang) suspect.timeout_seconds = 1;
    const FaultSearch search = reduce(kind == FaultKind::kHang ? small : fragile, {folder / to_string(kind)}, suspect);
    ASSERT_EQ(search.findings.size(), 1);
    EXPECT_EQ(search.findings[0].kind, kind);
    EXPECT_EQ(search.findings[0].pass, "Fragile");
    EXPECT_THAT(search.findings[0].op_types, ElementsAre("Sin", "Tanh"));
  }
}

TEST_F(Reduce, AnInterruptLeavesTheBestSoFar) {
  Suspect suspect = wrong;
  int steps = 0;
  suspect.progress = [&](const std::string& /*line*/) {
    if (++steps == 3) throw Interrupted{};
  };
  EXPECT_THROW(reduce(buried_clip(), {out}, suspect), Interrupted);
  EXPECT_THAT(faults::read_record(out).finding.op_types.size(), AllOf(::testing::Gt(2), ::testing::Lt(44)));
  EXPECT_THAT(read_file(out + "/README.md"), HasSubstr("not been fully reduced"));
  EXPECT_FALSE(replay({out}, wrong).passed());
}

TEST_F(Reduce, KeepsTheWayInWhichACommandFails) {
  const std::string check =
      "grep -q Sin {} || { echo LoadError: no Sin; exit 1; }; grep -q Tanh {} && echo Mismatch: 3 && exit 1; exit 0";
  const FaultSearch search = reduce(fragile, {.out = out, .check = check});
  ASSERT_EQ(search.findings.size(), 1);
  EXPECT_THAT(search.findings[0].op_types, ElementsAre("Sin", "Tanh"));
  EXPECT_TRUE(reduce(fragile, {.out = folder / "other", .check = "test -s '{}'"}).passed());
  EXPECT_THAT([&] { reduce(fragile, {.out = folder / "other", .check = "no-such-program {}"}); },
              Refuses("cannot be started"));
}

TEST_F(Reduce, AnOpThatADeviceLacksIsNoFindingAndNoPass) {
  struct WithoutTanh : Device {
    DeviceInfo info() const override { return {"without-tanh", kExecution, 1, {"threads"}}; }
    std::unique_ptr<Executable> compile(const Model& model, const Options& options) override {
      if (model.bytes().find("Tanh") != std::string_view::npos) throw CompileError({.what = "no such op"});
      return open_device("cpu")->compile(model, options);
    }
  };
  register_device("without-tanh", "", [](const std::string& /*argument*/) { return std::make_shared<WithoutTanh>(); });
  EXPECT_THAT([&] { reduce(fragile, {out}, {.device = "without-tanh"}); },
              Refuses("Tanh: without-tanh refuses it even alone"));
  EXPECT_FALSE(exists(out));
}

TEST_F(Reduce, ReplacesNothingOfTheUsers) {
  write_file(out + "/notes.txt", "mine");
  EXPECT_THAT([&] { reduce(buried_clip(), {out}, wrong); }, Refuses("is not an empty folder"));
}

TEST_F(Reduce, TheCommandExitsWithOneForAFinding) {
  buried_clip().save(folder / "m.onnx");
  EXPECT_EQ(run_tilecheck({"reduce", folder / "m.onnx", "--out", out}).status, 0);
  const CommandResult result = run_tilecheck({"reduce", folder / "m.onnx", "--plugin", wrong_rewrites(), "--out", out});
  EXPECT_EQ(result.status, 1) << result.err;
  EXPECT_THAT(result.out, HasSubstr("on Clip, Relu, first after pass 'ReluIntoClip'"));
  EXPECT_EQ(run_tilecheck({"replay", out, "--device", "ipu-model", "--plugin", wrong_rewrites()}).status, 1);
  EXPECT_EQ(run_tilecheck({"replay", out}).status, 2);
}

TEST(FindingFormat, Version1Opens) {
  const faults::Record record = faults::read_record(source_path("suites/formats/finding-v1"));
  EXPECT_EQ(record.finding.pass, "ReluIntoClip");
  EXPECT_FALSE(replay({record.finding.folder}, {.device = "cpu", .options = {.plugins = {wrong_rewrites()}}}).passed());
}

}  // namespace
}  // namespace tilecheck::suite
