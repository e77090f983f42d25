// Results that a file holds are stored as what they are: none is dropped, merged or turned round.
#include <tilecheck/history.h>

#include "history/metric_traits.h"
#include "history_fixture.h"

namespace tilecheck::suite {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::Not;

Better direction_of(const std::string& metric, const std::string& unit) {
  return history::describe_metric(metric, {.unit = history::in_base_unit(metric, 1, unit).unit}).better;
}

TEST(Direction, ARateIsHigherIsBetterInAnyUnit) {
  for (const char* unit : {"mgas/s",
                           "ops/ms",
                           "runs/sec",
                           "MB/s",
                           "GFLOPS",
                           "TFLOPS",
                           "tflops",
                           "GFLOP/s",
                           "FLOPS",
                           "Hz",
                           "kHz",
                           "TOPS",
                           "TOPS/W",
                           "req/min",
                           "items/\u00b5s",
                           "tok/s/gpu",
                           "Mbps",
                           "IOPS",
                           "frames per second",
                           "bytes/cycle",
                           "it/s",
                           "rps"})
    EXPECT_EQ(direction_of("b", unit), Better::kHigher) << unit;
  for (const char* name : {"tokens_per_sec", "ops_per_ms", "itemsPerSecond", "gflops", "Rate (ops/ms)", "copy_gb_s",
                           "images per second", "top1", "cache_hit_rate", "sample_rate_hz"})
    EXPECT_EQ(direction_of(name, ""), Better::kHigher) << name;
}

TEST(Direction, ACostIsLowerIsBetterWhateverItIsCalled) {
  for (const char* unit : {"ns/op", "s/it", "ms/token", "B/op", "allocs/op", "cycles", "faults/s", "J/sample"})
    EXPECT_EQ(direction_of("throughput_test", unit), Better::kLower) << unit;
  for (const char* name : {"latency_s", "flops", "GFLOPs", "top1_error", "ops", "bytes_per_sample", "io/size"})
    EXPECT_EQ(direction_of(name, ""), Better::kLower) << name;
  EXPECT_EQ(direction_of("error_handling", "ops/s"), Better::kHigher);
}

class Sources : public HistoryTest {
 protected:
  CommandResult add(const std::string& name, const std::string& content) {
    return history("add", {file(name, content), "--commit", str_cat("c", commits++)});
  }

  static std::string google_row(const std::string& time, const std::string& more = "") {
    return str_cat(R"({"name": "BM_a", "real_time": )", time, R"(, "time_unit": "ns")", more, "}");
  }
  static std::string google_file(const Words& rows) {
    return str_cat("{\n  \"context\": {},\n  \"benchmarks\": [", join(rows, ","), "]\n}\n");
  }
};

TEST_F(Sources, AHalvedRateFails) {
  nights("gemm", {"100.5 GFLOPS", "100.9 GFLOPS", "100.2 GFLOPS", "50.1 GFLOPS"});
  EXPECT_EQ(history("gate").status, 1);
  EXPECT_THAT(history("export").out, HasSubstr(",50100000000,FLOP/s,,higher,"));
}

TEST_F(Sources, ARateThatTheFirstReleaseStoredAsACountCarriesOn) {
  nights("gemm", {"100.5 GFLOP", "100.9 GFLOP", "100.2 GFLOP"});  // What it made of GFLOPS.
  commits = 2;
  nights("gemm", {"100.2 GFLOPS", "50.1 GFLOPS"});
  EXPECT_EQ(stored_values(), 4);
  EXPECT_EQ(history("gate").status, 1);
}

TEST_F(Sources, BenchmarksThatShareANameAreKeptApart) {
  const auto entries = [](const char* slowest) {
    const std::string start = R"({"name": "Append", "unit": "ns/op", "value": )";
    return str_cat("[", start, "3.1},", start, "20.5},", start, slowest, "}]");
  };
  EXPECT_THAT(add("n.json", entries("900.5")).err, HasSubstr("several benchmarks are called 'Append'"));
  add("n.json", entries("9000.5"));
  const CommandResult gate = history("gate");
  EXPECT_EQ(gate.status, 1);
  EXPECT_THAT(gate.out, HasSubstr("FAIL  Append #3"));
}

TEST_F(Sources, GoogleBenchmarksThatShareANameAreNotRepetitions) {
  add("plain.json", google_file({google_row("1"), google_row("900")}));
  add("families.json",
      google_file({google_row("1", R"(, "family_index": 0)"), google_row("800", R"(, "family_index": 1)"),
                   google_row("3", R"(, "family_index": 0)")}));
  add("table.csv", "name,iterations,real_time,cpu_time,time_unit\nBM_a,9,1,1,ns\nBM_a,9,700,700,ns\n");
  EXPECT_THAT(history("export").out, AllOf(HasSubstr("real_time #2,9e-07,"), HasSubstr("real_time #2,8e-07,"),
                                           HasSubstr("real_time,2e-09,"), HasSubstr("real_time #2,7e-07,")));
}

TEST_F(Sources, GoogleBenchmarksNanIsLeftOutOfACounterAndFailsATime) {
  const CommandResult added =
      add("a.json", google_file({google_row("10.5", R"(, "ratio": NaN, "rate": -Infinity, "label": "NaN")")}));
  EXPECT_THAT(added.err, HasSubstr("ratio of BM_a is not finite"));
  EXPECT_EQ(stored_values(), 1);
  EXPECT_EQ(add("b.json", google_file({google_row("NaN")})).status, 0);
  EXPECT_EQ(history("gate").status, 1);
}

TEST_F(Sources, BenchmarkJsonIsKnownByItsContent) {
  add("output.txt", google_file({google_row("10.5")}));
  add("run.log", "Running ./bench\n" + google_file({google_row("10.5")}) + "done\n");
  add("list.out", R"([{"name": "a", "unit": "ms", "value": 1}])");
  add("stamped.log", "[12:00:00] \"name\" \"value\"\n" + board_test("net", "1.00"));
  EXPECT_EQ(stored_values(), 4);
}

TEST_F(Sources, AWordInAColumnOfNumbersIsRefusedInAnyRow) {
  for (const char* table :
       {"name,run,size,cycles\nnet,1,timeout,900\nnet,2,10.5,900\n",
        "name,run,size,cycles\nnet,1,10.5,900\nnet,2,timeout,900\n", "name,latency_ms,cycles\nnet,timeout,900\n"}) {
    const CommandResult result = add("t.csv", table);
    EXPECT_EQ(result.status, 2) << table;
    EXPECT_THAT(result.err, HasSubstr("'timeout' in the column"));
  }
  EXPECT_THAT(add("t.csv", "name,note,cycles\nnet,cold,900\n").err, HasSubstr("not using the columns note"));
}

TEST_F(Sources, RowsThatDifferInAnotherColumnAreNotRepeats) {
  for (const std::string column : {"variant", "batch_size", "version.sdk"}) {
    const std::string cells = column == "variant" ? "fp" : "";
    const CommandResult result =
        add("t.csv", str_cat("name,", column, ",latency_ms\nnet,", cells, "16,5\nnet,", cells, "32,50\n"));
    EXPECT_EQ(result.status, 2);
    EXPECT_THAT(result.err, HasSubstr("differ in the column '" + column + "'"));
  }
  EXPECT_EQ(add("t.csv", "name,latency_ms,latency_ms\nnet,5,50\n").status, 2);
  EXPECT_EQ(history("add", {file("t.csv", "name,config,cycles\nnet,a,5\nnet,b,50\n"), "--config", "c"}).status, 2);
  add("t.csv", "name,tag.variant,latency_ms\nnet,fp16,5\nnet,fp32,50\n");
  EXPECT_THAT(add("t.csv", "name,trial,value\nother,1,5\nother,2,7\n").err, HasSubstr("their median is used"));
  EXPECT_THAT(history("export").out, HasSubstr("other,,,value,6,"));
  EXPECT_EQ(stored_values(), 3);
}

TEST_F(Sources, TwoFilesOfOneCommitThatNameTheSameThingAreNoted) {
  const CommandResult result =
      history("add", {file("a.csv", "name,cycles\nnet,900\n"), file("b.csv", "name,cycles\nnet,5\n"), "--commit", "c"});
  EXPECT_THAT(result.err, HasSubstr("both hold net"));
}

TEST_F(Sources, FilesThatAFolderOfLogsLeavesOutAreNoted) {
  file("night/run.log", board_test("net", "1.00"));
  file("night/bench.json", google_file({google_row("10.5")}));
  EXPECT_THAT(history("add", {folder / "night"}).err, HasSubstr("not its 1 other result file"));
}

TEST_F(Sources, ARankThatGoesMissingIsNoGain) {
  const auto add_ranks = [&](const std::string& night, int count) {
    for (int rank = 0; rank < count; ++rank)
      file(str_cat(night, "/rank", rank, ".json"),
           str_cat(R"({"distributedInfo":{"world_size":2,"rank":)", rank,
                   R"(},"traceEvents":[{"ph":"X","cat":"kernel","name":"k","ts":1,"dur":8}]})"));
    return history("add", {folder / night, "--model", "net", "--commit", night}).err;
  };
  add_ranks("a", 2);
  add_ranks("b", 2);
  EXPECT_EQ(history("gate").status, 0);
  EXPECT_THAT(add_ranks("c", 1), HasSubstr("holds 1 of 2 ranks"));
  EXPECT_THAT(history("gate").out, HasSubstr("FAIL  trace.ranks"));
}

TEST_F(Sources, APartialTraceIsAFailedRunUnlessItsLossIsAllowed) {
  const std::string cut = file("t.json", R"([{"ph":"X","name":"a","ts":1,"dur":8}, {"ph":"X","name":"b","ts)");
  EXPECT_THAT(history("add", {cut, "--commit", "c0"}).err, HasSubstr("the trace is partial"));
  EXPECT_EQ(stored_values(), 0);
  EXPECT_EQ(history("gate").status, 1);
  EXPECT_THAT(history("add", {cut, "--commit", "c1", "--allow-skipped", "1"}).err, Not(HasSubstr("partial")));
  EXPECT_EQ(history("gate").status, 0);
}

}  // namespace
}  // namespace tilecheck::suite
