#include <tilecheck/history.h>
#include <unistd.h>

#include <csignal>
#include <filesystem>
#include <set>
#include <thread>
#include <utility>

#include "core/sqlite.h"
#include "history/store/connection.h"
#include "history_fixture.h"

namespace tilecheck::suite {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::Not;

using Add = HistoryTest;
using HistoryFile = HistoryTest;  // What only a file can suffer.

TEST_F(Add, TheSameRunTwiceChangesNothing) {
  const std::string log = file("a.log", board_test("net", "1.50"));
  history("add", {log});
  const std::string before = history("export").out;
  EXPECT_THAT(history("add", {log}).out, HasSubstr("Stored 0 runs"));
  EXPECT_EQ(history("export").out, before);
  history("add", {log, "--commit", "c1"});
  history("add", {file("copy.log", read_file(log)), "--commit", "c1"});
  EXPECT_EQ(stored_values(), 2);
}

TEST_F(Add, EightWritersOfOneNewHistoryLoseNothing) {
  std::vector<std::jthread> jobs;
  for (int job = 0; job < 8; ++job) {
    const std::string log =
        file(str_cat(job, ".log"), board_test(str_cat("a", job), "1.00") + board_test(str_cat("b", job), "2.00"));
    jobs.emplace_back([this, log] { EXPECT_EQ(history("add", {log}).status, 0); });
  }
  jobs.clear();
  EXPECT_EQ(stored_values(), 16);
}

TEST_F(HistoryFile, AKillInMidWriteLeavesTheFileWhole) {
  nights("cycles", {"1000", "1000"});
  const auto size = std::filesystem::file_size(database);
  const auto die_while_writing = [&] {
    const tilecheck::Database db(database, tilecheck::Access::kExisting);
    db.execute(
        "PRAGMA cache_size = 1; BEGIN IMMEDIATE; DELETE FROM points;"
        "INSERT INTO snapshots VALUES (9, 'x', zeroblob(1000000))");
    ::kill(::getpid(), SIGKILL);
  };
  EXPECT_EXIT(die_while_writing(), ::testing::KilledBySignal(SIGKILL), "");
  ASSERT_GT(std::filesystem::file_size(database), size) << "the half-made change never reached the file";
  EXPECT_EQ(stored_values(), 2);
}

TEST_F(Add, ShardsMergeWithTheirAcceptedLevels) {
  nights("cycles", {"1000", "1000", "1000", "2000"});
  history("accept");
  const std::string first = std::exchange(database, new_history());
  history("add", {file("b.csv", "model,metric,value,commit\nother,cycles,7,c3\n")});
  const std::string second = std::exchange(database, new_history());
  EXPECT_THAT(history("add", {first, second}).out, HasSubstr("Stored 5 runs"));
  EXPECT_THAT(history("add", {second, first, database}).out, HasSubstr("Stored 0 runs"));
  EXPECT_EQ(stored_values(), 5);
  EXPECT_EQ(history("gate").status, 0);
}

// Two histories that merge into each other each read the other while they write. If writing more than SQLite's cache
// holds locked readers out, each would wait for the other.
TEST_F(HistoryFile, CanBeMergedFromWhileALargeMergeIntoItIsUnderWay) {
  nights("cycles", {"1000", "1000"});
  const std::string busy = std::exchange(database, folder / "other.db");
  const auto size = std::filesystem::file_size(busy);
  const auto writer = history::open_sqlite(busy, history::IfAbsent::kFail);
  const history::Transaction transaction(*writer);
  writer->begin_writing();
  writer->execute("INSERT INTO snapshots VALUES (9, 'x', zeroblob(8000000))");
  ASSERT_EQ(std::filesystem::file_size(busy), size) << "the writer took the lock that keeps readers out";
  EXPECT_THAT(history("add", {busy}).out, HasSubstr("Stored 2 runs"));
}

TEST_F(Add, ANumberThatIsNotFiniteStoresNoHalfRun) {
  nights("cycles", {"1"});
  const CommandResult result = history(
      "add", {file("r.json", R"([{"name":"a","unit":"ms","value":1.5},{"name":"b","unit":"ms","value":-nan}])")});
  EXPECT_EQ(result.status, 2);
  EXPECT_THAT(result.err, AllOf(HasSubstr("r.json"), HasSubstr("line 1"), HasSubstr("-nan")));
  EXPECT_THAT(history("add", {file("r.csv", "model,value\na,1.5\nb,inf\n")}).err, HasSubstr("r.csv:3"));
  EXPECT_EQ(stored_values(), 1);
}

TEST_F(HistoryFile, RefusesAFileThatIsNotOursOrIsNewer) {
  nights("cycles", {"1"});
  tilecheck::Database(database, tilecheck::Access::kExisting).execute("PRAGMA user_version = 99");
  EXPECT_THAT(history("gate").err, HasSubstr("upgrade tilecheck"));
  database = file("notes.txt", "These are my notes, and they are long enough to be taken for a database.\n");
  EXPECT_THAT(history("add", {folder / "nights.csv"}).err, HasSubstr("is not a tilecheck history"));
  EXPECT_THAT(read_file(database), HasSubstr("my notes"));
}

TEST_F(Add, ReadsGoogleBenchmarkJsonAndCsv) {
  history("add", {file("b.json", R"({"context": {"date": "2024-03-01T10:00:00+02:00", "num_cpus": 2}, "benchmarks": [
    {"name": "conv", "run_name": "conv", "iterations": 9, "real_time": 1, "time_unit": "us"},
    {"name": "conv", "run_name": "conv", "iterations": 9, "real_time": 2, "time_unit": "us"},
    {"name": "conv", "run_name": "conv", "iterations": 9, "real_time": 9, "time_unit": "us"},
    {"name": "conv_mean", "run_name": "conv", "aggregate_name": "mean", "real_time": 4, "time_unit": "us"},
    {"name": "pool", "error_occurred": true, "error_message": "no device"}]})")});
  EXPECT_THAT(history("export").out, AllOf(HasSubstr("conv,,,real_time,2e-06,s,"), HasSubstr("2024-03-01T08:00:00Z")));
  EXPECT_THAT(history("gate").out, HasSubstr("no device"));
  history(
      "add",
      {file("b.csv",
            "Run on (2 X 3000 MHz CPU s)\nname,iterations,real_time,cpu_time,time_unit\n\"conv\",9,3000,2900,ns\n")});
  EXPECT_THAT(history("export").out, HasSubstr("conv,,,real_time,3e-06,s,"));
}

TEST_F(Add, ReadsATableAsASpreadsheetSavesIt) {
  history("add", {file("t.csv",
                       "\xEF\xBB\xBFNightly results;;\r\n;;\r\nDate;Model;Latency (ms)\r\n2024/3/1;net;1.234,5\r\n")});
  EXPECT_THAT(history("export").out, HasSubstr("net,,,Latency (ms),1.2345,s,"));
  EXPECT_THAT(history("add", {file("u.csv", "model;value\nnet;1,234\n")}).err, HasSubstr("could mean 1234 or 1.234"));
  EXPECT_THAT(history("add", {file("v.csv", "model,value\nnet,1,5\n")}).err, HasSubstr("more cells than the header"));
  EXPECT_THAT(history("add", {file("w.csv", "model,value,date\nnet,1,01/02/2024\n")}).err,
              HasSubstr("put the year first"));
}

TEST_F(Add, AnExportCanBeAddedToAnotherHistory) {
  nights("latency", {"1.5 ms", "1.6 ms"}, {"--tag", "board=a'; DROP TABLE runs; --", "--tool-version", "sdk=2"});
  const std::string exported = history("export").out;
  database = new_history();
  history("add", {file("all.csv", exported)});
  EXPECT_EQ(history("export").out, exported);
}

TEST_F(Add, ReadsAnyLogWithTheUsersPatterns) {
  const std::string format = file("my.format", R"(test = ^== (?<test>\w+)
failure = PANIC
[metric latency]
pattern = took (?P<value>[\d.]+) ?(?<unit>\w+)
[metric frames]
pattern = (?<value>\d+) frames
better = higher
[version firmware]
pattern = fw (?<value>\S+)
)");
  file("daily/2024-03-02/run.log",
       "fw 7\n12:00:01 \x1b[32m== yolo\x1b[0m\ntook 1500us, 30 frames\n== unet\ntook 3 ms\nPANIC\n");
  file("daily/2024-03-01/run.log", "nothing of use\n");
  const CommandResult result = history("add", {folder / "daily", "--log-format", format, "--dry-run"});
  EXPECT_EQ(result.status, 0);
  EXPECT_THAT(result.out,
              AllOf(HasSubstr("2024-03-01/run.log (2024-03-01): nothing matched"), HasSubstr("firmware=7"),
                    HasSubstr("1.5 ms"), HasSubstr("higher is better"), HasSubstr("'PANIC'"), Not(HasSubstr("3 ms"))));
  EXPECT_FALSE(history_was_made());
  EXPECT_EQ(history("add", {folder / "daily/2024-03-01/run.log", "--log-format", format}).status, 2);
}

TEST_F(Add, CviteksLayoutIsKnownByItsContentAndIsNoDefault) {
  EXPECT_EQ(history("add", {file("board.txt", board_test("net", "1.50"))}).status, 0);
  const std::string other = file("ci.log", "test setup\nall done\n");
  const CommandResult refused = history("add", {other});
  EXPECT_EQ(refused.status, 2);
  EXPECT_THAT(refused.err, HasSubstr("--log-format"));
  EXPECT_THAT(history("add", {other, "--log-format", "cvitek"}).err, HasSubstr("setup_bs1 failed"));
}

TEST_F(Add, TheEnvironmentNamesTheHistoryUnlessTheFlagDoes) {
  const Words named{"TILECHECK_DB=" + database};
  const std::string table = file("t.csv", "model,cycles,commit\nnet,1,a\nnet,1,b\nnet,2,c\n");
  EXPECT_EQ(run_tilecheck({"history", "add", table}, named).status, 0);
  EXPECT_EQ(stored_values(), 3);
  EXPECT_THAT(run_tilecheck({"history", "gate"}, named).err, HasSubstr("history accept --model NAME"));
  EXPECT_THAT(run_tilecheck({"history", "gate", "--db", new_history()}, named).err, HasSubstr("no such history"));
  EXPECT_EQ(run_tilecheck({"history", "changes", "--csv", file("s.csv", "series,index,value\na,0,1\n")}, named).status,
            0);
  EXPECT_THAT(run_tilecheck({"history", "gate"}).err, HasSubstr("TILECHECK_DB"));
}

TEST_F(Add, WritersThatAreKilledLeaveNoHalfRunAndLoseNoAcknowledgedOne) {
  constexpr int kModels = 3000, kWriters = 16;
  std::string table = "model,cycles\n";
  for (int model = 0; model < kModels; ++model) table += str_cat("net", model, ",7\n");
  const std::string path = file("night.csv", table);
  const auto add_within = [&](std::chrono::duration<double> limit, const std::string& commit) {
    return run_program({"timeout", "--signal=KILL", str_cat(limit.count()), build_path("tilecheck"), "history", "add",
                        "--db", database, "--commit", commit, path})
               .status == 0;
  };
  const auto start = std::chrono::steady_clock::now();
  ASSERT_TRUE(add_within(std::chrono::minutes(5), "whole"));
  const auto whole = std::chrono::steady_clock::now() - start;
  std::set<std::string> acknowledged{"whole"};
  for (int writer = 1; writer <= kWriters; ++writer)
    if (add_within(whole * writer / kWriters, str_cat("c", writer))) acknowledged.insert(str_cat("c", writer));
  ASSERT_LE(std::ssize(acknowledged), kWriters) << "no writer was killed";

  std::map<std::string, int> results;
  for (const HistorySeries& series : History(database).series())
    for (const HistoryPoint& point : series.points) ++results[point.commit];
  for (const std::string& commit : acknowledged) EXPECT_TRUE(results.contains(commit)) << commit;
  for (const auto& [commit, count] : results) EXPECT_EQ(count, kModels) << commit;
}

TEST_F(Add, AFaultInALogFormatGivesItsLine) {
  const auto error_for = [&](const char* format) {
    return history("add", {file("a.log", ""), "--log-format", file("f", format)}).err;
  };
  EXPECT_THAT(error_for("[metric a]\npattern = (?<value>"), HasSubstr("/f:2"));
  EXPECT_THAT(error_for("[metric a]\npattern = (\\d+)"), HasSubstr("no group called 'value'"));
  EXPECT_THAT(error_for("[metric a]\npatern = x"), HasSubstr("did you mean 'pattern'"));
}

TEST_F(Add, AFolderOfDaysIsOrderedByNameAndAnEmptyLogFailsTheGate) {
  file("daily/2023-03-10-18.04/perf_result_cv183x/performance.log", board_test("net", "2.00"));
  file("daily/2023-3-9-18.04/perf_result_cv183x/performance.log", board_test("net", "2.01"));
  file("daily/2023-3-9-18.04/perf_result_cv181x/performance.log", board_test("net", "9.00"));
  history("add", {folder / "daily", "--device", "cv183x"});
  EXPECT_THAT(history("gate", {"--all"}).out,
              AllOf(HasSubstr("2 ms (cv183x, measured)"), HasSubstr("1 passed at 2023-03-10 18:04")));
  file("daily/2023-03-11-18.04/perf_result_cv183x/performance.log", "Kernel panic\n");
  EXPECT_THAT(history("add", {folder / "daily", "--device", "cv183x"}).out, HasSubstr("Stored 1 run "));
  EXPECT_EQ(history("gate").status, 1);
}

}  // namespace
}  // namespace tilecheck::suite
