#include <filesystem>

#include "history_fixture.h"
#include "plots/history_figures.h"

namespace tilecheck::suite {
namespace {

using ::testing::AllOf;
using ::testing::EndsWith;
using ::testing::HasSubstr;

class Nightly : public HistoryTest {
 protected:
  CommandResult run(Words words) {
    words.insert(words.begin(), {"-C", folder.path(), build_path("tilecheck"), "nightly"});
    return run_program(words, {});
  }

  CommandResult nightly(const std::string& best, const std::string& log) {
    return run({file("best.csv", best), file("night.log", log), "out.csv", "chip", "--date", "2023-03-10",
                "--history-root", "daily", "--release-list", file("release.txt", "net\nsenet_r50\n")});
  }

  // The rows of the comparison, and the exit status.
  std::string outcome(const std::string& best, const std::string& log) {
    const int status = nightly(best, log).status;
    const std::string header = "2023-03-10\nNet,Best Cycle(ms),Current Cycle(ms),Improve(%)\n";
    return str_cat(replace_all(read_file(folder / "out.csv"), header, ""), status);
  }

  void day(const std::string& name, const std::string& log) {
    file("daily/" + name + "/perf_result_chip/performance.log", log);
  }
};

TEST_F(Nightly, WritesTheSameFilesAndLinesAsTheScript) {
  SUITE_NEEDS_SHARED("data/nightly");
  const std::string data = std::filesystem::absolute(shared_path("data/nightly/"));
  std::filesystem::create_directory_symlink(data + "DAILY", folder / "DAILY");
  const CommandResult result =
      run({data + "best_performance_cv183x.csv", data + "performance.log", "performance_improve.csv", "cv183x",
           "--date", "2023-03-10", "--history-root", "DAILY"});
  EXPECT_EQ(result.status, 1);
  EXPECT_EQ(result.out, read_file(data + "expected/stdout.txt"));
  for (const char* name : {"performance_improve.csv", "performance_improve_release.csv", "performance_history.csv"})
    EXPECT_EQ(read_file(folder / name), read_file(data + "expected/" + name)) << name;
}

TEST_F(Nightly, ACrashIsAFailureNotAGain) {
  EXPECT_EQ(outcome("net_bs1,10.00", "test net\nSegmentation fault\n"), "net_bs1,10.00,-100.0,-100.00%, NNNNNN\n1");
  EXPECT_EQ(outcome("net_bs1,10.00", board_test("net", "0.00")), "net_bs1,10.00,-100.0,-100.00%, NNNNNN\n1");
}

TEST_F(Nightly, ACrashAfterTheTimeIsStillACrash) {
  for (const char* crash :
       {"Segmentation fault (core dumped)", "Aborted", "./run.sh: line 9:   412 Killed   runner",
        "terminate called after throwing an instance of 'std::bad_alloc'", "Illegal instruction",
        "[   12.345678] Unable to handle kernel NULL pointer dereference at virtual address 00000000",
        "Trace/breakpoint trap", "Segmentation Fault", "BUS ERROR", "Internal error: Oops: 96000005 [#1] SMP",
        "free(): invalid pointer", "tdma_exe_ms: 1.00ms, tiu_exe_ms: 2.00ms, inference_ms: nanms",
        "tdma_exe_ms: -nanms, tiu_exe_ms: infms, inference_ms: -1.00ms"}) {
    const std::string log = str_cat(board_test("net", "10.00"), crash, "\n");
    EXPECT_EQ(outcome("net_bs1,10.00", log), "net_bs1,10.00,-100.0,-100.00%, NNNNNN\n1") << crash;
  }
  EXPECT_THAT(nightly("net_bs1,10.00", board_test("net", "10.00") + "Bus error\n").err,
              AllOf(HasSubstr("net_bs1 crashed: 'Bus error'"), HasSubstr("night.log:3")));
}

TEST_F(Nightly, ABestRowThatCannotBeReadIsAnErrorNotANewNetwork) {
  const std::string start = "CV183x,650Mhz,2023-02-20\nNet,Inference Cycle(ms)\na_bs1,10.00\n";
  const std::string log = board_test("a", "10.00") + board_test("net", "10.00");
  for (const char* row : {"net_bs1 5.00", "net_bs1;5.00", "net_bs1=5", "net,5.00", "net_bs,5.00", "net 5.00",
                          "net_bs1x,5.00", "b_bs1,1,net_bs1,5", "b_bs1 1 net_bs1,5"}) {
    const CommandResult result = nightly(start + row + "\n", log);
    EXPECT_EQ(result.status, 2) << row;
    EXPECT_THAT(result.err, HasSubstr("best.csv:4")) << row;
  }
  EXPECT_EQ(nightly(start + "# net_bs1 5.00\nTotal,10.00\nMeasured on 2023-02-20\n", log).status, 0);
}

TEST_F(Nightly, WritesOverNoInput) {
  const std::string best = file("out_release.csv", "net_bs1,10.00\n");
  EXPECT_EQ(run({best, file("night.log", board_test("net", "10.00")), "out.csv", "chip"}).status, 2);
  EXPECT_EQ(read_file(best), "net_bs1,10.00\n");
}

TEST_F(Nightly, OnlyASlowdownFails) {
  EXPECT_EQ(outcome("net_bs1,10.00", board_test("net", "9.00")), "net_bs1,10.00,9.00,10.00%,YYYYYY\n0");
  EXPECT_EQ(outcome("net_bs1,10.00", board_test("net", "10.20")), "net_bs1,10.00,10.20,-2.00%,NNNNNN\n1");
}

TEST_F(Nightly, OnePercentOrOnePrintedDigitIsNotFlagged) {
  EXPECT_EQ(outcome("net_bs1,1.00", board_test("net", "1.01")), "net_bs1,1.00,1.01,-1.00%\n0");
  EXPECT_EQ(outcome("net_bs1,3.00", board_test("net", "3.03")), "net_bs1,3.00,3.03,-1.00%\n0");
  EXPECT_EQ(outcome("net_bs1,100.00", board_test("net", "101.00")), "net_bs1,100.00,101.00,-1.00%\n0");
  EXPECT_EQ(outcome("net_bs1,0.75", board_test("net", "0.76")), "net_bs1,0.75,0.76,-1.33%\n0");
  EXPECT_EQ(outcome("net_bs1,0.75", board_test("net", "0.77")), "net_bs1,0.75,0.77,-2.67%,NNNNNN\n1");
}

TEST_F(Nightly, ZeroHasNoSign) {
  EXPECT_EQ(outcome("net_bs1,366.91", board_test("net", "366.92")), "net_bs1,366.91,366.92,0.00%\n0");
}

TEST_F(Nightly, TakesAnyBatchSize) {
  EXPECT_EQ(outcome("net_bs2,5", board_test("net batch 2", "5.00")), "net_bs2,5,5.00,0.00%\n0");
}

TEST_F(Nightly, ReadsLogsWithBlanksStampsStrayBytesAndLookAlikes) {
  const std::string timing = "tdma_exe_ms: 1ms, tiu_exe_ms: 1ms, inference_ms: 5.00ms\n";
  for (const std::string& log :
       {"test  net \n" + timing, "test net\ntest samples failed !!\n" + timing, "test net\n[ 12.345] tpu: " + timing,
        "boot\n\xFF\x80\ntest net\n" + timing, timing + "2023-03-10 18:04:07 test net\n" + timing})
    EXPECT_EQ(outcome("net_bs1,5.00", log), "net_bs1,5.00,5.00,0.00%\n0") << log;
}

TEST_F(Nightly, RepeatsGiveTheirMedian) {
  const std::string two = board_test("net", "10.00") + board_test("net", "15.01");
  EXPECT_EQ(outcome("net_bs1,10.00", two + board_test("net", "10.00")), "net_bs1,10.00,10.00,0.00%\n0");
  EXPECT_EQ(outcome("net_bs1,12.5", two), "net_bs1,12.5,12.505,-0.04%\n0");
}

TEST_F(Nightly, ABestValueIsReadWholeOrRefusedWithItsLine) {
  const std::string log = board_test("net", "10.00");
  EXPECT_EQ(outcome("net_bs1, 10.00", log), "net_bs1,10.00,10.00,0.00%\n0");
  EXPECT_EQ(outcome("net_bs1,1e1", log), "net_bs1,1e1,10.00,0.00%\n0");
  EXPECT_EQ(outcome("net_bs1;9\nnet_bs1;10,00", log), "net_bs1,10.00,10.00,0.00%\n0");
  for (const char* best : {"Net,ms\nnet_bs1,0", "Net,ms\nnet_bs1,", "Net,ms\nnet_bs1,1.2.3"}) {
    const CommandResult result = nightly(best, log);
    EXPECT_EQ(result.status, 2);
    EXPECT_THAT(result.err, HasSubstr("best.csv:2"));
  }
  EXPECT_THAT(nightly("Net,Inference Cycle(ms)\n", log).err, HasSubstr("no data rows"));
}

TEST_F(Nightly, ANewNetworkIsReportedAndKept) {
  day("2023-03-09", board_test("net", "2.00"));
  const std::string log = board_test("senet_res50", "1.00") + board_test("net", "2.00");
  EXPECT_EQ(outcome("senet_res50_bs1,1.00", log), "senet_res50_bs1,1.00,1.00,0.00%\nnet_bs1,--,2.00,--\n0");
  EXPECT_THAT(read_file(folder / "out_release.csv"), EndsWith("net_bs1,--,2.00,--\nsenet_r50_bs1,--,--,--\n"));
  EXPECT_THAT(read_file(folder / "performance_history.csv"), EndsWith("net_bs1,2.0\n"));
  EXPECT_THAT(nightly("senet_res50_bs1,1.00", log).err, HasSubstr("senet_r50 (did you mean 'senet_res50_bs1'?)"));
}

TEST_F(Nightly, HistoryFollowsTheDatesInNamesAndShowsGaps) {
  day("2023-03-10-18.04", board_test("net", "1.60"));
  day("2023-3-9-18.04", "test net\nSegmentation fault\n");
  day("2023-03-08-18.04", board_test("net", "27.00"));
  day("scratch", board_test("net", "9.00"));
  std::filesystem::create_directory_symlink("2023-03-10-18.04", folder / "daily/regression_models");
  std::filesystem::create_directory_symlink("gone", folder / "daily/2023-03-11");
  EXPECT_EQ(nightly("net_bs1,1.60", board_test("net", "1.60")).status, 0);
  EXPECT_EQ(
      read_file(folder / "performance_history.csv"),
      "Inference Cycle(ms),2023-03-10\nNet,2023-03-08-18.04,2023-3-9-18.04,2023-03-10-18.04\nnet_bs1,27.0,,1.6\n");
}

TEST_F(Nightly, KeepsTheLastThirtyDays) {
  for (int date = 1; date <= 31; ++date) day(str_cat("2023-01-", date), board_test("net", "1.00"));
  nightly("net_bs1,1.00", board_test("net", "1.00"));
  EXPECT_THAT(read_file(folder / "performance_history.csv"),
              AllOf(HasSubstr("Net,2023-01-2,"), HasSubstr("2023-01-31\n")));
}

TEST_F(Nightly, NoHistoryIsANotice) {
  const CommandResult result = nightly("net_bs1,1.00", board_test("net", "1.00"));
  EXPECT_EQ(result.status, 0);
  EXPECT_THAT(result.err, HasSubstr("no past logs"));
  EXPECT_EQ(read_file(folder / "performance_history.csv"), "Inference Cycle(ms),2023-03-10\nNet\n");
  EXPECT_THAT(read_file(folder / "performance_history.jpg"), HasSubstr("\x08\x09\x60\x0C\x80"));  // 2400 by 3200.
}

TEST(NightlyFigure, EveryNetworkIsInOnePanel) {
  const plots::Figure figure = plots::nightly_figure(
      {{"a", "b"},
       {{"fast", {4.99, 9.0}}, {"five", {5.0, 1.0}}, {"twenty", {std::nullopt, 20.0}}, {"hundred", {100.0, 1.0}}}});
  std::vector<std::string> names;
  for (const plots::Panel& panel : figure.panels) names.push_back(panel.lines.size() == 1 ? panel.lines[0].name : "?");
  EXPECT_THAT(names, ::testing::ElementsAre("fast", "five", "twenty", "hundred"));
}

}  // namespace
}  // namespace tilecheck::suite
