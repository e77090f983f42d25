// The history as a program uses it, through the public header alone.
#include <tilecheck/history.h>
#include <tilecheck/report_builder.h>

#include "history/store/connection.h"
#include "history_fixture.h"

namespace tilecheck::suite {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

Report report_with_cycles(std::int64_t cycles) {
  ReportBuilder builder("toy", Figures::kSimulated);
  builder.add_op({.name = "conv", .type = "Conv", .cycles = Cycles{cycles}});
  return builder.build();
}

using HistoryLibrary = HistoryTest;

TEST_F(HistoryLibrary, AddsGatesAcceptsAndLists) {
  History perf(database);
  EXPECT_THROW(perf.gate(), InputError);
  EXPECT_EQ(perf.add(report_with_cycles(1000), {.commit = "aaa", .model = "net"}).new_runs, 1);
  EXPECT_EQ(perf.add(report_with_cycles(1000), {.commit = "aaa", .model = "net"}).known_runs, 1);
  perf.add(report_with_cycles(1100), {.commit = "bbb", .model = "net"});

  const HistoryVerdict verdict = perf.gate();
  EXPECT_FALSE(verdict.passed);
  EXPECT_THAT(verdict.summary, HasSubstr("1 failed at bbb"));
  EXPECT_TRUE(perf.gate({.tolerances = {"10%"}}).passed);
  EXPECT_THAT(perf.accept(), ElementsAre("net [toy]: cycles.total now stands at 1,100 cycles (simulated)"));
  EXPECT_TRUE(perf.gate().passed);

  const std::vector<HistorySeries> series = perf.series({.metric = "cycles.total"});
  ASSERT_EQ(series.size(), 1);
  EXPECT_EQ(series[0].points.at(1).commit, "bbb");
  EXPECT_EQ(series[0].steps.at(0).after, 1100);
  EXPECT_THAT(perf.list_changes(), HasSubstr("aaa..bbb"));
  EXPECT_THAT(perf.to_csv(), HasSubstr("net,toy,,cycles.total,1100,cycles,simulated,"));
  EXPECT_EQ(perf.drop().runs, 1);
  EXPECT_EQ(perf.series({.metric = "cycles.total"}).at(0).points.size(), 1);
}

TEST_F(HistoryLibrary, AReportWithNoCommitOrTimeIsANewRunEachTime) {
  History perf(database);
  for (const std::int64_t cycles : {1100, 1000, 1100}) EXPECT_EQ(perf.add(report_with_cycles(cycles)).new_runs, 1);
  EXPECT_FALSE(perf.gate().passed);
}

TEST_F(HistoryLibrary, AnyTwoNightsCanBeDiffedAndAKeptReportComesBackWhole) {
  History perf(database);
  perf.add(report_with_cycles(900), {.commit = "plain", .time = "2026-03-01", .model = "net"});
  for (const auto& [commit, day, cycles] : {std::tuple("aaa", 2, 1000), {"bbb", 3, 1000}, {"ccc", 4, 1100}})
    perf.add(report_with_cycles(cycles),
             {.commit = commit, .time = str_cat("2026-03-0", day), .model = "net", .keep_reports = true});
  EXPECT_EQ(perf.report("ccc").to_cbor(), report_with_cycles(1100).to_cbor());
  EXPECT_EQ(perf.report("2026-03-02").to_cbor(), report_with_cycles(1000).to_cbor());
  EXPECT_EQ(perf.diff("aaa", "run4"), diff_reports(report_with_cycles(1000), report_with_cycles(1100)));
  EXPECT_THAT(history("diff", {"plain", "ccc"}).out, HasSubstr("+200 cycles  conv"));
  EXPECT_THAT([&] { perf.report("plain"); }, Refuses("--keep-reports"));
  EXPECT_THAT([&] { perf.report("zzz"); }, Refuses("no report was stored for 'zzz'"));

  // The two nights that were the same share one copy, and a move keeps it.
  const std::string copy = folder / "copy.db";
  History(copy).add_files({database});
  EXPECT_EQ(history::open_sqlite(copy, history::IfAbsent::kFail)->integer("SELECT count(*) FROM reports"), 2);
  EXPECT_EQ(run_tilecheck({"history", "report", "--db", copy, "bbb", "-o", folder / "r.cbor"}).status, 0);
  EXPECT_EQ(read_file(folder / "r.cbor"), report_with_cycles(1000).to_cbor());
}

TEST_F(HistoryLibrary, ANightOfSeveralModelsIsDiffedModelByModel) {
  History perf(database);
  for (const auto& [commit, model, cycles] :
       {std::tuple("aaa", "net", 10), {"aaa", "gone", 20}, {"bbb", "net", 15}, {"bbb", "new", 30}})
    perf.add(report_with_cycles(cycles), {.commit = commit, .model = model, .keep_reports = true});
  EXPECT_THAT(perf.diff("aaa", "bbb"), ::testing::AllOf(HasSubstr("+5 cycles"), HasSubstr("gone [toy]\nOnly the old"),
                                                        HasSubstr("new [toy]\nOnly the new")));
  EXPECT_THAT([&] { perf.report("aaa"); }, Refuses("several reports"));
  EXPECT_EQ(perf.report("aaa", {.model = "gone"}).to_cbor(), report_with_cycles(20).to_cbor());
}

TEST_F(HistoryLibrary, APreviewStoresNothing) {
  const std::string table = file("t.csv", "model,fps\nnet,30\n");
  EXPECT_THAT(History::preview({table}).text, HasSubstr("higher is better"));
  EXPECT_FALSE(history_was_made());
  EXPECT_EQ(History(database).add_files({table}).new_runs, 1);
  EXPECT_THROW(History(database).add_files({}), InputError);
}

}  // namespace
}  // namespace tilecheck::suite
