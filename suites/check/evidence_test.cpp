// Nothing passes for want of evidence.
#include <tilecheck/find_ops.h>
#include <tilecheck/gate.h>
#include <tilecheck/judge.h>
#include <tilecheck/session.h>

#include <filesystem>

#include "../profile/traces.h"
#include "reports.h"
#include "support/models.h"

namespace tilecheck::suite {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;

Verdict meets(const Report& report, const std::string& rule) { return Rules({rule}).judge(report); }
Verdict meets(const Report& report, const std::string& rule, const Report& baseline) {
  return Rules({rule}).judge(report, baseline);
}

Report samples_in_ms(std::vector<double> samples) {
  for (double& sample : samples) sample /= 1000;
  const auto inferences = std::ssize(samples);
  return ReportBuilder("board", Figures::kMeasured).add_run({.inferences = inferences, .seconds = samples}).build();
}

class Evidence : public ::testing::Test {
 protected:
  std::string file(const std::string& name, std::string_view content) const {
    write_file(folder / name, content);
    return folder / name;
  }
  static Outcome outcome_of(const GateJob& job) { return overall_outcome(run_gate(job).suites); }

  const TemporaryFolder folder;
};

TEST_F(Evidence, ACutTraceMeetsNoBudgetUnlessARuleAllowsTheLoss) {
  const std::string whole = training_trace(10), cut = file("cut.json", whole.substr(0, whole.size() / 3));
  const std::string budget = "kernels.time < 300 us";  // The whole trace has 400 us.
  EXPECT_EQ(outcome_of({.files = {file("whole.json", whole)}, .rules = {budget}}), Outcome::kFailed);
  EXPECT_EQ(outcome_of({.files = {cut}, .rules = {budget}}), Outcome::kBadInput);
  EXPECT_EQ(outcome_of({.files = {cut}}), Outcome::kBadInput);
  EXPECT_EQ(outcome_of({.files = {cut}, .rules = {budget, "trace.skipped <= 5"}}), Outcome::kPassed);
  EXPECT_EQ(outcome_of({.files = {cut}, .rules = {budget, "trace.skipped == 0"}}), Outcome::kBadInput);
  EXPECT_EQ(outcome_of({.files = {cut}, .rules = {budget, "trace.skipped >= 0"}}), Outcome::kBadInput);
  EXPECT_EQ(outcome_of({.files = {cut}, .rules = {"trace.skipped == 0"}}), Outcome::kFailed);
  EXPECT_EQ(outcome_of({.files = {cut}, .baseline = folder / "b.json", .accept = true}), Outcome::kBadInput);
  EXPECT_FALSE(file_exists(folder / "b.json"));
  EXPECT_EQ(outcome_of({.files = {folder / "whole.json"}, .rules = {"kernels.count >= baseline"}, .baseline = cut}),
            Outcome::kBadInput);

  const Report partial = open(cut);
  EXPECT_THAT([&] { meets(partial, budget); }, Refuses("are partial"));
  EXPECT_TRUE(Rules({budget, "trace.skipped <= 5"}).judge(partial).passed);
  EXPECT_THAT([&] { judge_metric(partial, "kernels.count", [](double) { return true; }, true); }, Refuses("partial"));
  EXPECT_THAT([&] { match_snapshot(partial, folder / "s.json", {.update = true}); }, Refuses("partial"));
}

TEST_F(Evidence, FewerRanksThanTheBaselineAreNoGain) {
  file("both/0.json", training_trace(2, 20, 0));
  file("both/1.json", training_trace(2, 20, 1));
  GateJob job{.files = {folder / "both"},
              .rules = {"kernels.count <= baseline"},
              .baseline = folder / "b.json",
              .accept = true};
  ASSERT_TRUE(run_gate(job).passed());
  job.accept = false;
  job.files = {folder / "both/0.json"};
  EXPECT_THAT(run_gate(job).text(), HasSubstr("the baseline is of 2 ranks and the trace of 1"));
  file("both/1.json", training_trace(2, 20, 0));
  job.files = {folder / "both"};
  EXPECT_THAT(run_gate(job).text(), HasSubstr("the baseline is of 2 ranks and the trace of 1"));
}

TEST_F(Evidence, ARankThatIsABrokenLinkIsLost) {
  file("ranks/rank0.json", training_trace(2));
  std::filesystem::create_symlink("gone", folder / "ranks/rank1.json");
  EXPECT_EQ(open(folder / "ranks").metric("trace.skipped"), 1);
}

TEST_F(Evidence, ASnapshotRemembersThatItsTraceWasCut) {
  const std::string whole = training_trace(10), snapshot = folder / "s.json", allowance = "trace.skipped <= 5";
  const std::string rule = "kernels.count >= baseline", cut = file("cut.json", whole.substr(0, whole.size() / 3));
  ASSERT_TRUE(run_gate({.files = {cut}, .rules = {rule, allowance}, .baseline = snapshot, .accept = true}).passed());
  file("t.json", whole);
  EXPECT_EQ(outcome_of({.files = {folder / "t.json"}, .rules = {rule}, .baseline = snapshot}), Outcome::kBadInput);
  EXPECT_TRUE(run_gate({.files = {folder / "t.json"}, .rules = {rule, allowance}, .baseline = snapshot}).passed());
}

TEST_F(Evidence, TimesAndCyclesThatAreAllZeroAreNoGain) {
  const Report lost = samples_in_ms({0, 0, 0, 0, 0});
  EXPECT_THAT([&] { meets(lost, "time.total < 1 ms"); }, Refuses("None was recorded"));
  EXPECT_THAT([&] { meets(lost, "time.total <= baseline", timed(10, 0.1, "")); }, Refuses("None was recorded"));
  EXPECT_THAT([] { meets(report_of({{"a", "Conv", 0}}), "cycles.total < 1M"); }, Refuses("None was recorded"));
  EXPECT_TRUE(meets(report_of({{"a", "Conv", 9}, {"b", "Reshape", 0}}), "cycles.total[op=b] < 5").passed);
}

TEST_F(Evidence, ATraceWithNoKernelsMeetsNoBudgetOnThem) {
  const Report host_only = import_text(kineto({slice("cpu_op", "aten::mm", 1, 5)}));
  EXPECT_THROW(meets(host_only, "kernels.count <= 100"), InputError);
}

TEST_F(Evidence, AMetricThatOnlyTheBaselineHasFails) {
  const Report uncounted = ReportBuilder("toy", Figures::kSimulated).add_op({.name = "ff1", .type = "MatMul"}).build();
  const GateResult result =
      run_gate({.files = {file("new.json", uncounted.to_json())}, .baseline = file("old.json", ffn().to_json())});
  EXPECT_EQ(overall_outcome(result.suites), Outcome::kFailed);
  EXPECT_THAT(result.text(), HasSubstr("lacks what the baseline has: cycles.total"));
}

TEST_F(Evidence, ABudgetOnWhatIsNowhereIsAnError) {
  for (const char* filter : {"op=ff9*", "module=fnn", "type=Conv"}) {
    const std::string count = str_cat("ops.count[", filter, "]");
    for (const char* budget : {" <= 5", " != 3", " >= 0"})
      EXPECT_THAT([&] { meets(ffn(), count + budget); }, Refuses("nothing to limit")) << count << budget;
    EXPECT_THAT([&] { judge_metric(ffn(), count, [](double n) { return n <= 5; }, true); }, Refuses("nothing to"));
    for (const char* absence : {" == 0", " < 1", " <= 0"}) {
      EXPECT_TRUE(meets(ffn(), count + absence).passed) << count << absence;
      EXPECT_THAT(meets(ffn(), count + absence).message, HasSubstr("Nothing matches"));
    }
    EXPECT_FALSE(meets(ffn(), count + " >= 1").passed);
  }
  EXPECT_THAT([] { meets(ffn(), "ops.count[module=ffn.upp] <= 5"); }, Refuses("did you mean 'ffn.up'"));
  EXPECT_THAT([] { meets(import_text(training_trace(1)), "kernels.count[name=*gem] <= 5"); }, Refuses("name=*gem"));
  EXPECT_THAT([] { meets(import_text(training_trace(1)), "kernels.count[name=gem, per=step] <= 0.5"); },
              Refuses("nothing to limit"));
  // Both the type and the module are there, though not together.
  EXPECT_TRUE(meets(ffn(), "ops.count[type=Relu, module=ffn.up] <= 5").passed);
  EXPECT_THAT(meets(ffn(), "ops.count[type=Relu, module=ffn.up] == 0").message, HasSubstr("Nothing matches"));
}

TEST_F(Evidence, ASmallerInputCannotBeatABaseline) {
  onnx_text(declare("input", "x", {"batch", "64"}) + node("Exp", "x", "y") + "output { name: 'y' }")
      .save(folder / "m.onnx");
  const auto at_batch = [&](const char* size, const std::vector<std::string>& rules, bool accept = false) {
    return outcome_of({.files = {folder / "m.onnx"},
                       .rules = rules,
                       .baseline = folder / "b.json",
                       .accept = accept,
                       .options = {{"dim.batch", size}}});
  };
  ASSERT_EQ(at_batch("8", {}, true), Outcome::kPassed);
  EXPECT_EQ(at_batch("8", {}), Outcome::kPassed);
  EXPECT_EQ(at_batch("4", {}), Outcome::kBadInput);
  EXPECT_EQ(at_batch("4", {"flops.total <= baseline + 1%"}), Outcome::kBadInput);
  EXPECT_EQ(at_batch("4", {"flops.total < baseline"}), Outcome::kBadInput);
  EXPECT_EQ(at_batch("4", {"ops.count == baseline"}), Outcome::kPassed);
  EXPECT_EQ(outcome_of({.files = {folder / "m.onnx"}, .baseline = folder / "b.json", .options = {{"shape.x", "2x64"}}}),
            Outcome::kBadInput);
  EXPECT_EQ(at_batch("4", {"flops.total <= baseline - 40%"}), Outcome::kPassed) << "that compares sizes on purpose";
  EXPECT_EQ(at_batch("16", {"flops.total <= baseline + 1%"}), Outcome::kFailed);
  EXPECT_EQ(at_batch("16", {"flops.total <= baseline + 100%"}), Outcome::kPassed);
  ASSERT_EQ(at_batch("4", {"flops.total <= baseline"}, true), Outcome::kPassed);
  EXPECT_EQ(at_batch("4", {"flops.total <= baseline"}), Outcome::kPassed);

  onnx_text(declare("input", "x", {"batch", "64"}) + node("Exp", "x", "t") + node("Exp", "t", "y") +
            "output { name: 'y' }")
      .save(folder / "m.onnx");
  EXPECT_EQ(at_batch("2", {"flops.total <= baseline"}), Outcome::kBadInput) << "twice the work on half the batch";
}

TEST_F(Evidence, TwoReportsInHandMayBeOfDifferentSizes) {
  const Model model =
      onnx_text(declare("input", "x", {"batch", "64"}) + node("Exp", "x", "y") + "output { name: 'y' }");
  const auto at_batch = [&](std::int64_t size) {
    Session session(model, "ipu-model", {.dims = {{"batch", size}}});
    session.prepare();
    return session.report();
  };
  EXPECT_TRUE(meets(at_batch(4), "flops.total <= baseline", at_batch(8)).passed);
  EXPECT_FALSE(meets(at_batch(8), "flops.total <= baseline", at_batch(4)).passed);
}

TEST_F(Evidence, LookingInAPlaceThatIsNowhereIsAnError) {
  for (const char* filters : {"type=MatMul, module=fnn", "op=ff9*, type!=MatMul"}) {
    const std::string count = str_cat("ops.count[", filters, "]");
    EXPECT_THAT([&] { meets(ffn(), count + " == 0"); }, Refuses("nowhere to look")) << count;
    EXPECT_THAT([&] { judge_metric(ffn(), count, [](double n) { return n == 0; }, true); }, Refuses("nowhere to look"));
    EXPECT_FALSE(meets(ffn(), count + " >= 1").passed);
  }
  EXPECT_THAT([] { meets(ffn(), "ops.count[type=MatMul, module=ffn.upp] == 0"); }, Refuses("did you mean 'ffn.up'"));
  EXPECT_TRUE(meets(ffn(), "ops.count[type=Conv, module=fnn] == 0").passed) << "that is true of every module";

  Builder b;
  const TensorRef copy = b.op("Identity", {b.op("Exp", {b.input("x", f32({4}))})}, {}, "copy");
  b.output(b.op("Sin", {copy}));
  const Report compiled = compile(b.model());
  EXPECT_TRUE(meets(compiled, "ops.count[op=copy, dtype=float32] == 0").passed) << "a pass removed it";
  EXPECT_THAT([&] { meets(compiled, "compute_sets.count[op=cpoy] == 0"); }, Refuses("nowhere to look"));
}

TEST_F(Evidence, LookingInAPlaceThatATraceLacksIsAnError) {
  const Report trace = import_text(training_trace(1));
  EXPECT_THAT([&] { meets(trace, "kernels.count[name=*, range=ProfilerStap#0] == 0"); }, Refuses("'ProfilerStep#"));
  for (const std::string place : {"op=aten::lienar", "range=forwrd"}) {
    EXPECT_THAT([&] { meets(trace, "kernels.count[name=*, " + place + "] == 0"); }, Refuses("nowhere to look"));
    EXPECT_TRUE(meets(trace, "kernels.count[" + place + "] == 0").passed) << "that asks for it to be gone";
    EXPECT_TRUE(meets(trace, "kernels.count[name=none, " + place + "] == 0").passed) << "that is true everywhere";
  }
  EXPECT_TRUE(meets(trace, "kernels.count[name=none, op=*] == 0").passed);
}

TEST_F(Evidence, AMatcherOfAMinimumNeedsWhatARuleNeeds) {
  const auto judged = [](const auto& accepts) { return judge_metric(ffn(), "ops.count[module!=haed]", accepts, true); };
  EXPECT_THAT([&] { judged([](double n) { return n >= 3; }); }, Refuses("leaves nothing out"));
  EXPECT_TRUE(judged([](double n) { return n <= 3; }).passed);
}

TEST_F(Evidence, ALimitThatIsPlainlyMistypedIsRefused) {
  EXPECT_THAT([] { meets(ffn(), "cycles.total <= baseline * 1,050", ffn()); }, Refuses("decimals with a point"));
  EXPECT_TRUE(meets(ffn(), "cycles.total <= baseline * 1.05 + 1,050", ffn()).passed);
  const Report compiled = compile(random_model(1));
  EXPECT_THAT([&] { meets(compiled, "tiles.balance <= 80"); }, Refuses("write 80%"));
  EXPECT_TRUE(meets(compiled, "tiles.balance <= 1").passed);
}

TEST_F(Evidence, ABaselineOfAnotherTargetIsNamed) {
  const Report baseline = compile(random_model(1), {.tiles_per_ipu = 8});
  EXPECT_THAT(meets(compile(random_model(1)), "ops.count <= baseline", baseline).message,
              HasSubstr("baseline (ipu2-1x8)"));
}

TEST_F(Evidence, ATypeThatWasFusedAwayMeetsItsBudget) {
  Builder b;
  b.output(b.relu(b.matmul(b.input("x", f32({4, 4})), b.weight("w", f32({4, 4})))));
  const Report fused = compile(b.model());
  ASSERT_EQ(fused.metric("ops.count[type=Relu]"), 0);
  EXPECT_TRUE(meets(fused, "ops.count[type=Relu] <= 2").passed);
}

TEST_F(Evidence, AgainstABaselineATypeMayVanishButANameMayNot) {
  const Report smaller = report_of({{"renamed", "MatMul", 10, "ffn.up"}});
  EXPECT_TRUE(meets(smaller, "ops.count[type=Relu] <= baseline", ffn()).passed);
  EXPECT_TRUE(meets(smaller, "ops.count[type=Transpose] <= baseline", ffn()).passed);
  EXPECT_THAT([&] { meets(smaller, "ops.count[op=ff*] <= baseline", ffn()); }, Refuses("nothing to limit"));
  EXPECT_THAT([&] { meets(ffn(), "ops.count[op=typo] <= baseline", ffn()); }, Refuses("nothing to limit"));
}

TEST_F(Evidence, AModuleFilterNeedsAReportWithModules) {
  EXPECT_THAT([] { meets(report_of({{"a", "Relu", 1}}), "ops.count[module=*attn] == 0"); }, Refuses("modules"));
}

TEST_F(Evidence, ATimeOfSomeOpsNeedsATimeForEach) {
  ReportBuilder builder = builder_of({{"a", "Conv", 1}, {"b", "Conv", 1}});
  const Report report = builder.add_run({.inferences = 1, .seconds = {0.5}, .ops = {{"a", 0.001}}}).build();
  EXPECT_TRUE(meets(report, "time.total[op=a] == 1 ms").passed);
  EXPECT_THAT([&] { meets(report, "time.total[type=Conv] < 2 ms"); }, Refuses("no time for op 'b'"));
}

TEST_F(Evidence, AnEstimateDoesNotStandInForATimeThatWasMeasured) {
  ReportData data = ffn().data();
  data.device = {.name = "board", .figures = Figures::kMeasured};
  data.compilation->target = {.architecture = "toy", .clock_hz = 1e9};
  const Report untimed(data);
  EXPECT_THAT(meets(untimed, "time.total < 1 ms").message, HasSubstr("4 us as worked out from cycles"));
  EXPECT_THAT([&] { meets(untimed, "time.total <= baseline", timed(10, 0.1, "")); }, Refuses("only an estimate"));
}

TEST_F(Evidence, APatternNeedsEdgesAndASnapshotItsTargets) {
  EXPECT_THAT([] { ops_in_pattern(ffn(), "Relu(MatMul)"); }, Refuses("which op feeds which"));
  EXPECT_THAT([&] { match_snapshot(ffn(), folder / "s.json", {.metrics = {"ops.count[op=typo]"}, .update = true}); },
              Refuses("nothing to limit"));
}

TEST_F(Evidence, OneSlowSampleDoesNotExcuseASlowdown) {
  const std::string rule = "time.total <= baseline + 2%";
  const Report steady = samples_in_ms({10, 10.1, 9.9, 10.2, 10}), spiked = samples_in_ms({10, 10.1, 9.9, 10.2, 200});
  EXPECT_FALSE(meets(samples_in_ms({50, 50.5, 49.5, 51, 50}), rule, spiked).passed);
  EXPECT_FALSE(meets(samples_in_ms({50, 50.5, 49.5, 51, 900}), rule, steady).passed);
  EXPECT_TRUE(meets(spiked, rule, steady).passed);
  EXPECT_TRUE(meets(steady, rule, spiked).passed);
}

TEST_F(Evidence, TooMuchNoiseIsNoPass) {
  const Report slow = samples_in_ms({50, 50.5, 49.5, 51, 50}), wild = samples_in_ms({10, 20, 45, 90, 200});
  EXPECT_THAT([&] { meets(slow, "time.total <= baseline + 2%", wild); }, Refuses("too noisy to judge"));
  EXPECT_THAT([&] { meets(slow, "time.total <= baseline", samples_in_ms({10, 200})); }, Refuses("too noisy"));
  for (const char* tail : {"time.p90 <= baseline", "time.p99 <= baseline"})
    EXPECT_THAT([&] { meets(slow, tail, samples_in_ms({10, 10.1, 9.9, 10.2, 200})); }, Refuses("too noisy")) << tail;
  // A gain that is far beyond the noise can still be seen.
  EXPECT_TRUE(meets(samples_in_ms({1, 1, 1, 1, 1}), "time.total <= baseline", timed(50, 20, "")).passed);
}

TEST_F(Evidence, APercentileOfTooFewSamplesSaysSo) {
  const Report ten = samples_in_ms({1, 2, 3, 4, 5, 6, 7, 8, 9, 10});
  EXPECT_THAT(meets(ten, "time.p99 < 1 s").message,
              HasSubstr("It rests on 10 samples, and may be too low: this percentile takes 100."));
  for (const char* rule : {"time.p90 < 1 s", "time.total < 1 s"})
    EXPECT_THAT(meets(ten, rule).message, Not(HasSubstr("rests on"))) << rule;
}

TEST_F(Evidence, WhatWasAcceptedIsCheckedEvenIfNoRuleMentionsIt) {
  const std::string gate = file("gate.rules", "[net]\nmodel = r.json\nops.count <= 3\n");
  file("r.json", ffn().to_json());
  EXPECT_THAT(run_gate({.rules_files = {gate}, .accept = true}).text(), HasSubstr("net.ipu-model.json was written"));
  EXPECT_TRUE(run_gate({.rules_files = {gate}}).passed());
  file("r.json", ffn(6000).to_json());
  EXPECT_EQ(outcome_of({.rules_files = {gate}}), Outcome::kFailed);
}

TEST_F(Evidence, ARenamedSectionDoesNotLoseItsBaselineInSilence) {
  file("r.json", ffn().to_json());
  const auto gate = [&](const char* text) { return GateJob{.rules_files = {file("gate.rules", text)}}; };
  EXPECT_THAT(run_gate(gate("[net]\nmodel = r.json\n")).text(), HasSubstr("Nothing was compared"));
  ASSERT_TRUE(run_gate({.rules_files = {folder / "gate.rules"}, .accept = true}).passed());
  EXPECT_EQ(outcome_of(gate("[renamed]\nmodel = r.json\n")), Outcome::kFailed);
  EXPECT_THAT(run_gate(gate("[renamed]\nmodel = r.json\nops.count <= 3\n")).text(), HasSubstr("Nothing was compared"));
}

TEST_F(Evidence, NoChecksAtAllAreNoPass) {
  EXPECT_FALSE(GateResult{}.passed());
  EXPECT_THAT([] { Rules(std::vector<std::string>{}); }, Refuses("no rules"));
}

TEST_F(Evidence, ABugOfOursIsNotTheUsersMistake) {
  register_device("buggy", "", [](const std::string&) -> std::shared_ptr<Device> { throw std::out_of_range("at"); });
  const GateResult result = run_gate({.files = {file("m.onnx", random_model(1).bytes())}, .device = "buggy"});
  EXPECT_EQ(overall_outcome(result.suites), Outcome::kInternalError);
  EXPECT_THAT(result.text(), HasSubstr("please report it"));
}

}  // namespace
}  // namespace tilecheck::suite
