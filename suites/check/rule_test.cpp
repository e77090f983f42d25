#include "check/rules_file.h"
#include "check/verdict.h"
#include "reports.h"

namespace tilecheck::suite {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

bool passes(const std::string& rule, const Report& report = ffn()) { return judge(Rule::parse(rule), report).passed; }
bool passes(const std::string& rule, const Report& report, const Report& baseline) {
  return judge(Rule::parse(rule), report, baseline).passed;
}
auto judging(const std::string& rule) {
  return [=] { passes(rule); };
}

TEST(Rule, EachComparisonPassesAndFailsAtItsEdge) {
  for (const char* limit : {"< 4001", "<= 4000", "== 4000", "!= 4001", ">= 4000", "> 3999", "== 4100 +- 100", "≤ 4k"})
    EXPECT_TRUE(passes(std::string("cycles.total ") + limit)) << limit;
  for (const char* limit : {"< 4000", "<= 3999", "== 4001", "!= 4000", ">= 4001", "> 4000", "== 4100 ± 2%", "≥ 4.1k"})
    EXPECT_FALSE(passes(std::string("cycles.total ") + limit)) << limit;
}

TEST(Rule, ReadsNumbersAndUnitsAsPeopleWriteThem) {
  for (const char* amount : {"4k", "4 K cycles", "4,000", "4_000", "4e3", "0.004M", "4000 cycles # why", "5000 - 20%"})
    EXPECT_TRUE(passes(std::string("cycles.total==") + amount)) << amount;
  for (const char* amount : {"96 KiB", "96kib", "98.304 kB", "98304", "0.09375 MiB", "98,304 B"})
    EXPECT_TRUE(passes(std::string("memory.peak == ") + amount, overfull())) << amount;
  for (const char* amount : {"3 ms", "3000us", "3000 µs", "0.003 s", "3e-3"})
    EXPECT_TRUE(passes(std::string("time.total == ") + amount, timed(3, 1))) << amount;
}

TEST(Rule, WorksOnDeclaredMetricsInTheirOwnUnit) {
  ReportBuilder builder("toy", Figures::kSimulated);
  builder.declare_metric({.name = "energy", .unit = Unit::kOther, .unit_label = "mJ", .per_op = true});
  builder.declare_metric({.name = "reuse", .unit = Unit::kFraction}).set_metric("reuse", 0.7);
  const Report report = builder.add_op({.name = "copy", .type = "Blit", .metrics = {{"energy", 2}}}).build();
  EXPECT_TRUE(passes("energy[type=Blit] <= 2 mJ", report));
  EXPECT_TRUE(passes("reuse == 70%", report));
  EXPECT_THAT(judge(Rule::parse("energy < 1 mJ"), report).message, AllOf(HasSubstr("1 mJ over"), HasSubstr("copy")));
}

TEST(Rule, AFailureNamesTheFigureTheLimitTheDeviceAndTheOps) {
  EXPECT_EQ(judge(Rule::parse("cycles.total[type=MatMul] <= 3k"), ffn()).message,
            "cycles.total[type=MatMul] is 3,900 cycles (toy, simulated), 900 cycles over the limit of 3,000 cycles.\n"
            "The largest parts are:\n"
            "  3,000 cycles  ff1  MatMul  in ffn.up\n"
            "    900 cycles  ff2  MatMul  in ffn.down\n");
}

TEST(Rule, AModelThatDoesNotFitNamesItsTensors) {
  EXPECT_THAT([] { judge_fit(ffn()); }, Refuses("no capacity"));
  EXPECT_FALSE(judge_fit(overfull()).passed);
  EXPECT_THAT(judge_fit(overfull()).message, AllOf(HasSubstr("32 KiB too little"), HasSubstr("w  weights")));
}

TEST(Rule, AMisspellingIsAnErrorWithTheNearestName) {
  EXPECT_THAT(judging("ops.count[type=Rleu] == 0"), Refuses("'Relu'"));
  EXPECT_THAT(judging("cycles.totl < 1M"), Refuses("'cycles.total'"));
  EXPECT_THAT(judging("cycles.total[op=ff3] < 1M"), Refuses("no op matches"));
  EXPECT_THAT(judging("memory.max_tile < 1 MiB"), Refuses("does not have this metric"));
}

TEST(Rule, RefusesWhatItCannotRead) {
  EXPECT_THAT(judging("cycles.total"), Refuses("expected a comparison"));
  EXPECT_THAT(judging("cycles.total = 3"), Refuses("expected a comparison"));
  EXPECT_THAT(judging("cycles.total <"), Refuses("the limit is missing"));
  EXPECT_THAT(judging("cycles.total < nan"), Refuses("is not a limit"));
  EXPECT_THAT(judging("cycles.total < 1,5k"), Refuses("decimals with a point"));
  EXPECT_THAT(judging("cycles.total < 3 ms"), Refuses("'ms' is not a unit of cycles.total"));
  EXPECT_THAT(judging("cycles.total < 5%"), Refuses("'%' is not a unit"));
  EXPECT_THAT(judging("cycles.total < baseline +- 1%"), Refuses("needs == or !="));
  EXPECT_THAT(judging("cycles.total < baseline + max(1, 2)"), Refuses("expected a margin"));
}

TEST(Baseline, MarginsAreInPercentAndInUnits) {
  const Report before = ffn(0);  // 1,000 cycles.
  for (const auto& [limit, most] : std::map<std::string, int>{{"baseline", 0},
                                                              {"baseline + 1%", 10},
                                                              {"baseline + 30 cycles", 30},
                                                              {"baseline + max(2%, 30)", 30},
                                                              {"baseline + max(30, 5%)", 50},
                                                              {"baseline + 2% + 30", 50},
                                                              {"baseline * 1.1", 100},
                                                              {"1.2 * baseline", 200}}) {
    EXPECT_TRUE(passes("cycles.total <= " + limit, ffn(most), before)) << limit;
    EXPECT_FALSE(passes("cycles.total <= " + limit, ffn(most + 1), before)) << limit;
  }
}

TEST(Baseline, AFailureListsTheChangePerOp) {
  EXPECT_EQ(judge(Rule::parse("cycles.total <= baseline + 1%"), ffn(3400), ffn()).message,
            "cycles.total is 4,400 cycles (toy, simulated), 360 cycles over the limit of 4,040 cycles. "
            "The baseline is 4,000 cycles (+400 cycles, +10%).\n"
            "The change comes from:\n"
            "  +400 cycles  ff1  MatMul  ffn.up  3,000 cycles -> 3,400 cycles\n");
}

TEST(Baseline, AMissingOneFails) { EXPECT_FALSE(passes("cycles.total <= baseline + 100%")); }

TEST(Baseline, MeasuredTimeIsJudgedAgainstItsNoise) {
  const std::string rule = "time.total <= baseline + 1%";
  EXPECT_TRUE(passes(rule, timed(10.5, 1), timed(10, 1)));
  EXPECT_THAT([&] { passes(rule, timed(10.5, 2), timed(10, 2)); }, Refuses("too noisy to judge"));
  EXPECT_FALSE(passes(rule, timed(10.5, 0.1), timed(10, 0.1)));
  EXPECT_FALSE(passes(rule, timed(13, 2), timed(10, 2)));
  EXPECT_THAT(judge(Rule::parse(rule), timed(13, 2), timed(10, 2)).message, HasSubstr("21 samples against 21"));
}

TEST(Baseline, AClaimedGainHasToBeatTheNoise) {
  EXPECT_FALSE(passes("time.total < baseline", timed(9.9, 2), timed(10, 2)));
  EXPECT_TRUE(passes("time.total < baseline", timed(9.9, 0.01), timed(10, 0.01)));
  EXPECT_TRUE(passes("time.total < baseline + 1%", timed(10.2, 1), timed(10, 1)));
}

TEST(Baseline, MeasuredTimeFromOtherHardwareIsRefused) {
  EXPECT_THAT([] { passes("time.total <= baseline", timed(1, 0.1, "board B"), timed(10, 0.1)); },
              AllOf(Refuses("'board A'"), Refuses("'board B'")));
}

TEST(RulesFile, SectionsInheritTheCommonSettingsAndRules) {
  const RulesFile file = parse_rules_file(
      "\xEF\xBB\xBF# Gate\r\nDevice = ipu-model\r\ndim = batch=1\r\nops.count[op=a#b] == 0  # none\r\n\r\n"
      "[small]\r\nmodel = m\\a.onnx\r\n[large]  # batch 4\r\nmodel = \"/b c.onnx\"\r\ndim = batch=4\r\n"
      "device = cpu\r\ndevice = none\r\ntiles = 4\r\ncycles.total < 1M",
      "ci/gate.rules");
  ASSERT_EQ(file.models.size(), 2);
  EXPECT_EQ(file.baselines, "ci/baselines");
  EXPECT_EQ(file.models[0].file, "ci/m/a.onnx");
  EXPECT_THAT(file.models[0].settings.devices, ElementsAre("ipu-model"));
  EXPECT_EQ(file.models[0].rules.at(0).rule.text, "ops.count[op=a#b] == 0");
  EXPECT_EQ(file.models[1].file, "/b c.onnx");
  EXPECT_THAT(file.models[1].settings.devices, ElementsAre("cpu", "none"));
  EXPECT_EQ(file.models[1].settings.options.at("dim.batch"), "4");
  EXPECT_EQ(file.models[1].settings.options.at("tilesPerIPU"), "4");
  EXPECT_EQ(file.models[1].rules.size(), 2);
}

TEST(RulesFile, AFaultGivesItsLine) {
  const auto reading = [](const char* text) { return [=] { parse_rules_file(text, "g.rules"); }; };
  EXPECT_THAT(reading("\n\ncycles.total << 3"), Refuses("g.rules:3"));
  EXPECT_THAT(reading("[a]\nmodle = x"), AllOf(Refuses("g.rules:2"), Refuses("'model'")));
  EXPECT_THAT(reading("[a]\ntiles = 4"), Refuses("names no model"));
  EXPECT_THAT(reading("[a]\nmodel = x\n[A]\nmodel = y"), Refuses("already a section"));
  EXPECT_THAT(reading("version = 2"), Refuses("reads version 1"));
  EXPECT_THAT(reading("# nothing"), Refuses("holds no rules"));
}

}  // namespace
}  // namespace tilecheck::suite
