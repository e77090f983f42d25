#include "check/diff.h"

#include <random>

#include "check/verdict.h"
#include "core/files.h"
#include "core/text.h"
#include "reports.h"

namespace tilecheck::suite {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;

MetricChange cycles_change(const Report& before, const Report& after) {
  const std::vector<std::string> queries{"cycles.total"};
  return diff_snapshots(take_snapshot(before, queries), take_snapshot(after, queries)).metrics.at(0);
}

Report numbered(std::vector<Layer> layers) {
  for (std::size_t i = 0; i < layers.size(); ++i) layers[i].name = str_cat("node_", i);
  return report_of(layers);
}

TEST(Diff, AnInsertedOpIsTheOnlyChangeThoughEveryLaterNameShifts) {
  std::mt19937 random(1);
  for (int trial = 0; trial < 50; ++trial) {
    std::vector<Layer> layers;
    for (int i = 0; i < 30; ++i)
      layers.push_back({"", random() % 2 != 0 ? "Conv" : "Add", 100 * static_cast<std::int64_t>(1 + (random() % 5))});
    const Report before = numbered(layers);
    const int place = static_cast<int>(random() % 30);
    layers.insert(layers.begin() + place, {"", "Conv", 777});
    const MetricChange change = cycles_change(before, numbered(layers));
    ASSERT_EQ(change.rows.size(), 1) << blame(change);
    EXPECT_EQ(change.rows[0].name, str_cat("node_", place));
    EXPECT_FALSE(change.rows[0].before);
  }
}

TEST(Diff, ADearerOpIsFoundUnderItsNewName) {
  const MetricChange change =
      cycles_change(numbered({{"", "Conv", 500}, {"", "Conv", 600}, {"", "Conv", 700}}),
                    numbered({{"", "Pad", 5}, {"", "Conv", 500}, {"", "Conv", 900}, {"", "Conv", 700}}));
  EXPECT_EQ(blame(change),
            "The change comes from:\n"
            "  +300 cycles  node_2  Conv    600 cycles -> 900 cycles, was node_1\n"
            "    +5 cycles  node_0  Pad     new\n");
}

TEST(Diff, ModulesIdentifyOpsThatWereReordered) {
  const MetricChange change = cycles_change(numbered({{"", "Conv", 500, "a"}, {"", "Conv", 600, "b"}}),
                                            numbered({{"", "Conv", 650, "b"}, {"", "Conv", 500, "a"}}));
  ASSERT_EQ(change.rows.size(), 1);
  EXPECT_EQ(change.rows[0].module, "b");
  EXPECT_EQ(change.rows[0].change(), 50);
}

TEST(Diff, RanksModulesAndFindsTheOneThatHoldsTheChange) {
  const auto net = [](int extra) {
    return report_of({{"a", "Conv", 100 + (extra / 10), "stem"},
                      {"b", "MatMul", 100 + (3 * extra), "block.1.attn"},
                      {"c", "Softmax", 100 + (3 * extra), "block.1.attn"},
                      {"d", "MatMul", 100 + (4 * extra), "block.1.mlp"}});
  };
  const MetricChange change = cycles_change(net(0), net(100));
  EXPECT_EQ(change.rows.at(0).name, "d");
  EXPECT_EQ(change.modules.at(0).path, "block.1.attn");
  EXPECT_THAT(blame(change), HasSubstr("Most of it is in module block.1 (+1,000 cycles)."));
}

TEST(Diff, BlamesADeclaredMetricAndNeverDividesByZero) {
  const auto spilling = [](double bytes) {
    ReportBuilder builder("toy", Figures::kSimulated);
    builder.declare_metric({.name = "spill", .unit = Unit::kBytes, .per_op = true});
    return take_snapshot(builder.add_op({.name = "a|b", .type = "Blit", .metrics = {{"spill", bytes}}}).build(),
                         Coverage::kFull);
  };
  const Diff diff = diff_snapshots(spilling(0), spilling(4096));
  EXPECT_THAT(format_diff(diff, DiffFormat::kText, 5, false),
              HasSubstr("spill: +4 KiB\nThe change comes from:\n  +4 KiB  a|b"));
  EXPECT_THAT(format_diff(diff, DiffFormat::kMarkdown, 5, false), HasSubstr("| a\\|b |"));
  EXPECT_THAT(format_diff(diff, DiffFormat::kJson, 5, false), HasSubstr("4096"));
}

class Snapshots : public ::testing::Test {
 protected:
  void SetUp() override { ASSERT_TRUE(match_snapshot(ffn(), path, {.update = true}).passed); }
  bool matches(const Report& report, const std::string& tolerance) {
    return match_snapshot(report, path, {.tolerances = {tolerance}}).passed;
  }
  TemporaryFolder folder;
  std::string path = folder / "new/ffn.json";
};

TEST_F(Snapshots, AMissingOneFailsAndIsNotWritten) {
  const Verdict verdict = match_snapshot(ffn(), folder / "absent.json");
  EXPECT_FALSE(verdict.passed);
  EXPECT_THAT(verdict.message, HasSubstr("--update-snapshots"));
  EXPECT_FALSE(file_exists(folder / "absent.json"));
}

TEST_F(Snapshots, AreStableAndReadBack) {
  EXPECT_TRUE(match_snapshot(ffn(), path).passed);
  EXPECT_FALSE(match_snapshot(ffn(), path, {.update = true}).notable);
  EXPECT_EQ(encode_snapshot(decode_snapshot(read_file(path), path)), read_file(path));
  write_file(path, replace_all(read_file(path), "\n", "\r\n"));
  EXPECT_TRUE(match_snapshot(ffn(), path).passed);
}

TEST_F(Snapshots, AMismatchListsTheChangePerOp) {
  const Verdict verdict = match_snapshot(ffn(2999), path);
  EXPECT_FALSE(verdict.passed);
  EXPECT_THAT(verdict.message, AllOf(HasSubstr("(toy, simulated)"), HasSubstr("-1 cycle  ff1  MatMul  ffn.up")));
}

TEST_F(Snapshots, TolerancesAreInPercentAndInUnits) {
  EXPECT_TRUE(matches(ffn(3080), "2%"));
  EXPECT_FALSE(matches(ffn(3081), "2%"));
  EXPECT_TRUE(matches(ffn(2900), "cycles.*=max(2%, 100 cycles)"));
  EXPECT_FALSE(matches(ffn(2899), "cycles.*=max(2%, 100 cycles)"));
  EXPECT_THAT([&] { matches(ffn(), "cylces.total=1%"); }, Refuses("'cycles.total'"));
  EXPECT_THAT([&] { matches(ffn(), "3 cylces"); }, Refuses("is not a unit"));
}

TEST_F(Snapshots, AnotherOpAtTheSameCostIsAMismatch) {
  const Report gelu = report_of(
      {{"ff1", "MatMul", 3000, "ffn.up"}, {"act", "Gelu", 100, "ffn.act"}, {"ff2", "MatMul", 900, "ffn.down"}});
  EXPECT_THAT(match_snapshot(gelu, path).message, AllOf(HasSubstr("differs"), HasSubstr("Gelu"), HasSubstr("removed")));
}

TEST_F(Snapshots, LeaveNoisyMetricsOutUnlessAsked) {
  EXPECT_THAT([&] { match_snapshot(timed(3, 1), path); }, Refuses("no exact metric"));
  match_snapshot(timed(3, 1), path, {.metrics = {"time.total"}, .update = true});
  EXPECT_EQ(decode_snapshot(read_file(path), path).metrics.at(0).samples.size(), 21);
  EXPECT_THAT([&] { match_snapshot(timed(3, 1, "other"), path, {.metrics = {"time.total"}}); },
              Refuses("different hardware"));
}

TEST_F(Snapshots, ANewerVersionOrAConflictIsRefused) {
  EXPECT_THAT([&] { decode_snapshot(replace_all(read_file(path), "\"version\": 1", "\"version\": 2"), "s"); },
              Refuses("upgrade"));
  EXPECT_THAT([&] { decode_snapshot("{\n<<<<<<< HEAD\n", "s"); }, Refuses("merge conflict"));
}

TEST(SnapshotName, HoldsTheDeviceAndCannotLeaveItsFolder) {
  EXPECT_EQ(snapshot_file_name("Ffn.Fits", ffn()), "Ffn.Fits.toy.json");
  EXPECT_THAT(file_name_part("../a/b"), ::testing::StartsWith("_._a_b-"));
  EXPECT_NE(file_name_part("a/b"), file_name_part("a:b"));
}

}  // namespace
}  // namespace tilecheck::suite
