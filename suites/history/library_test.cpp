// The history as a program uses it, through the public header alone.
#include <tilecheck/history.h>
#include <tilecheck/report_builder.h>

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

TEST_F(HistoryLibrary, APreviewStoresNothing) {
  const std::string table = file("t.csv", "model,fps\nnet,30\n");
  EXPECT_THAT(History::preview({table}).text, HasSubstr("higher is better"));
  EXPECT_FALSE(file_exists(database));
  EXPECT_EQ(History(database).add_files({table}).new_runs, 1);
  EXPECT_THROW(History(database).add_files({}), InputError);
}

}  // namespace
}  // namespace tilecheck::suite
