// Files that version 1 of each format wrote, or that people wrote for it, have to open for ever.
#include "check/rules_file.h"
#include "check/snapshot.h"
#include "core/files.h"
#include "history/log_format.h"
#include "support/support.h"

namespace tilecheck::suite {
namespace {

std::string sample(const std::string& name) { return source_path("suites/formats/" + name); }

TEST(Formats, SnapshotVersion1) {
  const Snapshot snapshot = decode_snapshot(read_file(sample("snapshot-v1.json")), "sample");
  EXPECT_EQ(snapshot.totals(), (MetricValues{{"cycles.total", 3100}}));
  EXPECT_EQ(snapshot.rows.at(0).share("cycles.total"), 3000);
}

TEST(Formats, RulesFileVersion1) { EXPECT_EQ(read_rules_file(sample("gate-v1.rules")).models.at(0).rules.size(), 2); }

TEST(Formats, LogFormatVersion1) {
  EXPECT_EQ(history::load_log_format(sample("log-v1.format")).metrics.at(0).unit, "ms");
}

TEST(Formats, HistoryVersion1) {
  const TemporaryFolder folder;
  write_file(folder / "copy.db", read_file(sample("history-v1.db")));
  const CommandResult result = run_tilecheck({"history", "gate", "--db", folder / "copy.db"});
  EXPECT_EQ(result.status, 1);
  EXPECT_THAT(result.out, ::testing::HasSubstr("+100 cycles  conv2"));
  EXPECT_EQ(read_file(folder / "copy.db"), read_file(sample("history-v1.db"))) << "reading must not change it";
}

TEST(Formats, HistoryVersion1IsBroughtUpToDateByTheFirstWrite) {
  const TemporaryFolder folder;
  const std::string copy = folder / "copy.db";
  write_file(copy, read_file(sample("history-v1.db")));
  const std::string values = run_tilecheck({"history", "export", "--db", copy}).out;
  EXPECT_THAT(run_tilecheck({"history", "add", "--db", copy, sample("history-v1.db")}).out,
              ::testing::HasSubstr("Stored 0 runs"));
  EXPECT_NE(read_file(copy), read_file(sample("history-v1.db")));
  EXPECT_EQ(run_tilecheck({"history", "export", "--db", copy}).out, values);
  EXPECT_THAT(run_tilecheck({"history", "gate", "--db", copy}).out, ::testing::HasSubstr("+100 cycles  conv2"));
}

TEST(Formats, HistoryVersion2) {
  const TemporaryFolder folder;
  const std::string copy = folder / "copy.db";
  write_file(copy, read_file(sample("history-v2.db")));
  EXPECT_THAT(run_tilecheck({"history", "changes", "--db", copy}).out, ::testing::HasSubstr("conv2"));
  EXPECT_EQ(run_tilecheck({"history", "report", "--db", copy, "kept"}).out,
            run_tilecheck({"show", sample("report-v1.cbor")}).out);
}

}  // namespace
}  // namespace tilecheck::suite
