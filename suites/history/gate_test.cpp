#include <tilecheck/report_builder.h>

#include "history_fixture.h"

namespace tilecheck::suite {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::Not;

class Gate : public HistoryTest {
 protected:
  int gate(const Words& flags = {}) { return history("gate", flags).status; }
  std::string gate_text(const Words& flags = {"--all"}) { return history("gate", flags).out; }

  void add_report(std::int64_t conv2, const std::string& sdk, Words flags) {
    ReportBuilder builder("toy", Figures::kSimulated);
    builder.data().device.versions["sdk"] = sdk;
    builder.add_op({.name = "conv1", .type = "Conv", .cycles = Cycles{500}});
    builder.add_op({.name = "conv2", .type = "Conv", .cycles = Cycles{conv2}});
    flags.push_back(file("net.json", builder.build().to_json()));
    ASSERT_EQ(history("add", flags).status, 0);
  }
};

TEST_F(Gate, AZeroBaselinePassesUnchangedAndShowsAnAbsoluteChange) {
  nights("spilled", repeated(6, {"0 B"}));
  EXPECT_EQ(gate(), 0);
  nights("spilled", {"4096 B"});
  EXPECT_EQ(gate(), 1);
  EXPECT_THAT(gate_text(), AllOf(HasSubstr("(+4 KiB)"), Not(HasSubstr("nan")), Not(HasSubstr("inf"))));
  EXPECT_THAT(history("changes", {"--format", "csv"}).out, HasSubstr(",6,0,4096,,B,"));
}

TEST_F(Gate, UnitsAreConvertedOrRefused) {
  nights("latency", {"1.01 ms", "1.00 ms", "1.01 ms", "998 us"});
  EXPECT_EQ(gate(), 0);
  EXPECT_THAT(gate_text(), HasSubstr("998 us"));
  const CommandResult cycles = history("add", {file("c.csv", "model,metric,value\nnet,latency,650000 cycles\n")});
  EXPECT_EQ(cycles.status, 2);
  EXPECT_THAT(cycles.err, HasSubstr("cannot be converted"));
}

TEST_F(Gate, DirectionBelongsToTheMetric) {
  history("add",
          {file("a.csv", "commit,model,latency_ms,fps\nc0,net,10,100\nc1,net,10,100\nc2,net,10,100\nc3,net,10,100\n")});
  history("add", {file("b.csv", "commit,model,latency_ms,fps\nc4,net,10,50\n")});
  EXPECT_THAT(gate_text(), AllOf(HasSubstr("FAIL  fps"), HasSubstr("ok    latency_ms")));
  history("accept", {"--drop"});
  history("add", {file("c.csv", "commit,model,latency_ms,fps\nc5,net,10,200\n")});
  EXPECT_EQ(gate(), 0);
  EXPECT_THAT(gate_text({}), HasSubstr("better than 100"));
}

TEST_F(Gate, ACrashIsMissingAndStoresNoValue) {
  history("add", {file("1.log", board_test("resnet18", "4.27"))});
  history("add", {file("2.log", "test resnet18\nSegmentation fault\n")});
  EXPECT_EQ(gate(), 1);
  EXPECT_THAT(gate_text(), AllOf(HasSubstr("resnet18_bs1"), HasSubstr("is missing"), HasSubstr("Segmentation fault")));
  EXPECT_EQ(stored_values(), 1);
  history("add", {file("3.log", board_test("resnet18", "4.28"))});
  EXPECT_EQ(gate(), 0);
}

TEST_F(Gate, TheStatusIsNotACountThatCouldWrap) {
  std::string log;
  for (int i = 0; i < 256; ++i) log += str_cat("test net", i, "\n");
  history("add", {file("all.log", log)});
  EXPECT_EQ(gate(), 1);
}

TEST_F(Gate, OneLargeStepDoesNotBlindIt) {
  nights("latency_ms", repeated(10, {"100", "101"}));
  nights("latency_ms", repeated(10, {"50", "50.5"}));
  EXPECT_EQ(gate(), 0);
  nights("latency_ms", {"60", "60", "60"});
  EXPECT_EQ(gate(), 1);
  EXPECT_THAT(gate_text(), AllOf(HasSubstr("+19.4%"), HasSubstr("c39..c40")));
}

TEST_F(Gate, ALuckyRunIsNeitherTheBaselineNorAChange) {
  nights("latency_ms", {"10.0", "10.1", "9.9", "10.0", "10.1", "9.9", "10.0", "7.0"});
  nights("latency_ms", {"10.0"});
  EXPECT_EQ(gate(), 0);
  EXPECT_EQ(history("changes").out, "No changes.\n");
  EXPECT_EQ(history("changes", {"--replay"}).out, "No changes.\n");
}

TEST_F(Gate, ASizeKeepsItsUnitInEveryFormat) {
  nights("size", {"5242880 bytes"});
  history("gate", {"--junit", folder / "j.xml", "--markdown", folder / "m.md"});
  for (const std::string& text : {gate_text(), read_file(folder / "j.xml"), read_file(folder / "m.md")})
    EXPECT_THAT(text, HasSubstr("size is 5 MiB"));
  EXPECT_THAT(history("export").out, HasSubstr(",5242880,B,"));
}

TEST_F(Gate, AnExactMetricFailsOnItsFirstNightAndNamesTheCommitTheOpAndTheVersion) {
  add_report(500, "1.4", {"--commit", "aaa"});
  add_report(501, "1.5", {"--commit", "bbb"});
  EXPECT_EQ(gate(), 1);
  EXPECT_THAT(gate_text(), AllOf(HasSubstr("(toy, simulated)"), HasSubstr("aaa..bbb"), HasSubstr("sdk 1.4 -> 1.5"),
                                 HasSubstr("+1 cycle  conv2")));
  EXPECT_THAT(history("changes").out, AllOf(HasSubstr("aaa..bbb"), HasSubstr("sdk 1.4 -> 1.5"), HasSubstr("conv2")));
  EXPECT_EQ(gate({"--tolerance", "cycles.*=0.1%"}), 0);
  EXPECT_EQ(gate({"--tolerance", "cylces.*=0.1%"}), 2);
  EXPECT_EQ(gate({"--commit", "aaa"}), 0);
  EXPECT_EQ(gate({"--model", "nte"}), 2);
}

TEST_F(Gate, SmallStepsCannotAddUpInsideATolerance) {
  nights("cycles", {"1000", "1006", "1012"}, {"--exact", "cycles"});
  EXPECT_EQ(gate({"--tolerance", "1%"}), 1);
}

TEST_F(Gate, SlowCreepIsBounded) {
  Words ramp;
  for (int night = 0; night < 60; ++night) ramp.push_back(str_cat(100 + (0.12 * night) + (night % 2 == 0 ? 2 : -2)));
  nights("latency_ms", Words(ramp.begin(), ramp.begin() + 30));
  EXPECT_EQ(gate(), 0);
  for (int night = 60; night < 120; ++night) ramp.push_back(str_cat(100 + (0.12 * night) + (night % 2 == 0 ? 2 : -2)));
  nights("latency_ms", Words(ramp.begin() + 30, ramp.end()));
  EXPECT_EQ(gate(), 1);
  history("accept");
  EXPECT_EQ(gate(), 0);
}

TEST_F(Gate, StaysRedUntilAcceptedAndThenGuardsTheNewLevel) {
  nights("latency_ms", repeated(8, {"10.01", "9.99"}));
  nights("latency_ms", repeated(8, {"11.01", "10.99"}));
  EXPECT_EQ(gate(), 1);
  EXPECT_THAT(history("accept").out, HasSubstr("now stands at 11 ms"));
  EXPECT_EQ(gate(), 0);
  nights("latency_ms", {"11.5", "11.51", "11.49"});
  EXPECT_EQ(gate(), 1);
  nights("latency_ms", {"11.01", "10.99", "11.0"});
  EXPECT_EQ(gate(), 0);
}

TEST_F(Gate, AModelAbsentTonightFailsUntilItIsRetired) {
  history("add", {file("a1.log", board_test("a", "1.00")), file("b1.log", board_test("b", "2.00")), "--commit", "c1"});
  history("add", {file("a2.log", board_test("a", "1.00")), "--commit", "c2"});
  EXPECT_THAT(gate_text({}), HasSubstr("b_bs1\n  FAIL  inference\n        inference is missing from c2"));
  EXPECT_EQ(gate({"--model", "a*"}), 0);
  EXPECT_EQ(gate({"--model", "b*"}), 1);
  history("accept", {"--model", "b*"});
  EXPECT_EQ(gate(), 0);
}

TEST_F(Gate, WithoutCommitsAJobThatRanAgainIsExpectedWhole) {
  history("add", {file("1.log", board_test("a", "1.00") + board_test("b", "2.00"))});
  history("add", {file("other.log", board_test("c", "3.00"))});
  EXPECT_EQ(gate(), 0);
  history("add", {file("2.log", board_test("a", "1.01"))});
  EXPECT_THAT(gate_text({}), AllOf(HasSubstr("b_bs1"), Not(HasSubstr("c_bs1"))));
}

TEST_F(Gate, TagsKeepBoardsApartAndADeadBoardIsMissing) {
  for (const char* commit : {"c1", "c2"}) {
    add_report(500, "1", {"--commit", commit, "--tag", "board=a"});
    add_report(900, "1", {"--commit", commit, "--tag", "board=b"});
  }
  EXPECT_EQ(gate(), 0);
  add_report(500, "1", {"--commit", "c3", "--tag", "board=a"});
  EXPECT_EQ(gate({"--tag", "board=a"}), 0);
  EXPECT_EQ(gate({"--tag", "board=b", "--commit", "c3"}), 1);
}

TEST_F(Gate, ABranchIsJudgedAgainstMainAndDoesNotSpoilIt) {
  add_report(500, "1", {"--commit", "m1", "--branch", "main"});
  add_report(500, "1", {"--commit", "m2", "--branch", "main"});
  add_report(600, "1", {"--commit", "f1", "--branch", "feature"});
  EXPECT_EQ(gate(), 1);
  EXPECT_EQ(gate({"--branch", "main"}), 0);
}

TEST_F(Gate, ABranchIsJudgedAgainstMainHoweverManyRunsItHas) {
  for (const char* trunk : {"nightly", "main"}) {
    database = new_history();
    nights("latency_ms", repeated(2, {"10.5", "10.52"}), {"--branch", trunk});
    nights("latency_ms", repeated(8, {"21.1", "21.03"}), {"--branch", "another"});
    EXPECT_EQ(gate(), 1) << trunk;
  }
  nights("latency_ms", {"21.1"}, {"--branch", "third"});
  EXPECT_EQ(gate(), 1);
}

TEST_F(Gate, ABranchThatRanBeforeMainEverDidIsStillJudgedAgainstIt) {
  add_report(600, "1", {"--commit", "f1", "--branch", "feature"});
  add_report(500, "1", {"--commit", "m1", "--branch", "main"});
  EXPECT_EQ(gate(), 0);
  add_report(600, "1", {"--commit", "f2", "--branch", "feature"});
  EXPECT_EQ(gate(), 1);
}

TEST_F(Gate, ARegressionFromTheSecondNightFailsUntilItIsAccepted) {
  nights("latency_ms", {"10.5", "52"});
  nights("latency_ms", repeated(4, {"105.1", "104.7"}));
  EXPECT_EQ(gate(), 1);
  history("accept");
  EXPECT_EQ(gate(), 0);
}

TEST_F(Gate, AnOldRegressionFailsUntilItIsAccepted) {
  nights("latency_ms", repeated(4, {"10.5", "10.54"}));
  nights("latency_ms", repeated(550, {"105", "105.4"}));
  EXPECT_THAT(gate_text(), AllOf(HasSubstr("FAIL"), HasSubstr("since c7..c8")));
  history("accept");
  EXPECT_EQ(gate(), 0);
}

TEST_F(Gate, ARegressionInEveryOtherRunFailsUntilItIsAccepted) {
  nights("latency_ms", repeated(5, {"10.5", "10.54"}));
  nights("latency_ms", repeated(6, {"10.5", "105"}));
  EXPECT_THAT(gate_text(), AllOf(HasSubstr("FAIL"), HasSubstr("since c10..c11"), HasSubstr("comes and goes")));
  history("accept");
  EXPECT_EQ(gate(), 0);
}

TEST_F(Gate, ATimeThatRisesFromZeroFailsOnEveryNight) {
  nights("stall_ms", repeated(8, {"0"}));
  EXPECT_EQ(gate(), 0);
  for (int night = 0; night < 5; ++night) {
    nights("stall_ms", {"5.5"});
    EXPECT_EQ(gate(), 1) << night;
  }
}

TEST_F(Gate, AnyResultFileMayBeGzipped) {
  const auto gzipped = [](const std::string& path) {
    EXPECT_EQ(run_program({"gzip", path}).status, 0);
    return path + ".gz";
  };
  const std::string google = R"({"context": {}, "benchmarks": [{"name": "b", "real_time": 2, "time_unit": "ms"}]})";
  for (const auto& [name, content] :
       std::map<std::string, std::string>{{"table.csv", "metric,value\nlatency_ms,1.5\n"},
                                          {"list.json", R"([{"name": "a", "unit": "ms", "value": 1.5}])"},
                                          {"google.json", google},
                                          {"logs/board.log", board_test("net", "4.27")}}) {
    const std::string path = file(name, content);
    const CommandResult plain = history("add", {"--dry-run", path});
    const CommandResult packed = history("add", {"--dry-run", gzipped(path)});
    EXPECT_EQ(packed.status, 0) << packed.err;
    EXPECT_EQ(replace_all(packed.out, ".gz", ""), plain.out);
  }
  EXPECT_EQ(history("add", {folder / "logs"}).status, 0);
  run_tilecheck({"history", "add", "--db", folder / "other.db", database});
  EXPECT_EQ(history("add", {gzipped(folder / "other.db")}).status, 0);
  EXPECT_EQ(stored_values(), 1);
}

TEST_F(Gate, ATimeThatFallsToZeroIsNoGain) {
  nights("latency_ms", {"10.5", "10.6", "10.4", "0", "0"});
  EXPECT_EQ(gate(), 1);
  EXPECT_THAT(gate_text(), HasSubstr("nothing was timed"));
  history("accept");
  nights("latency_ms", {"0"});
  EXPECT_EQ(gate(), 0);
}

TEST_F(Gate, CyclesThatFallToZeroAreNoGain) {
  nights("cycles", {"9000", "9000", "-1"});
  EXPECT_THAT(gate_text(), HasSubstr("nothing was timed"));
}

TEST_F(Gate, ACosineFailsOnTheFirstNightThatItFalls) {
  nights("accuracy.cosine", {"0.9990", "0.9991", "0.9989"});
  EXPECT_EQ(gate(), 0);
  nights("accuracy.cosine", {"0.997"});
  EXPECT_EQ(gate(), 1);
  EXPECT_EQ(history("gate", {"--tolerance", "1%"}).status, 0);
}

TEST_F(Gate, AnEmptyCommitIsNotTheNewestOne) {
  nights("cycles", {"9000", "9000"});
  EXPECT_EQ(history("gate", {"--commit", ""}).status, 2);
  EXPECT_EQ(history("accept", {"--drop", "--commit", ""}).status, 2);
  EXPECT_EQ(stored_values(), 2);
}

TEST_F(Gate, ARunFromABoardWithNoClockIsNotPutFirst) {
  const auto add = [&](const std::string& row) {
    return history("add",
                   {file("night.csv", "model,metric,value,commit,date\nnet,cycles," + row + "\n"), "--exact", "*"});
  };
  add("9000,good,2024-05-01");
  EXPECT_THAT(add("27000,bad,1970-01-02").err, HasSubstr("never set"));
  EXPECT_EQ(history("gate", {"--commit", "bad"}).status, 1);
  EXPECT_THAT(add("9000,later,2199-01-01").err, HasSubstr("newest run until then"));
}

TEST_F(Gate, SeriesThatCannotRegressAreNoPass) {
  history("add", {file("t.csv", "model,value,better\nnet,5,neither\n")});
  EXPECT_EQ(gate(), 2);
}

TEST_F(Gate, AnAbsentHistoryIsAnErrorNotAPass) {
  EXPECT_EQ(gate(), 2);
  EXPECT_FALSE(history_was_made());
}

TEST_F(Gate, PlotsInEachFormat) {
  nights("cycles", {"5000", "5000", "5000", "6000"});
  for (const auto& [name, start] :
       std::map<std::string, std::string>{{"p.svg", "<?xml"}, {"p.png", "\x89PNG"}, {"p.jpg", "\xFF\xD8"}}) {
    EXPECT_EQ(history("plot", {"-o", folder / name}).status, 0);
    EXPECT_TRUE(read_file(folder / name).starts_with(start)) << name;
  }
}

}  // namespace
}  // namespace tilecheck::suite
