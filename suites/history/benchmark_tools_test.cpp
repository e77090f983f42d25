// Results of pytest-benchmark, hyperfine and Catch2. In each sample the leading time is a quarter of a second.
#include "history/sources.h"
#include "history_fixture.h"

namespace tilecheck::suite {
namespace {

std::string tool_sample(const std::string& name) { return read_file(source_path("suites/history/samples/" + name)); }

class BenchmarkTool : public HistoryTest, public ::testing::WithParamInterface<const char*> {
 protected:
  const std::string text = tool_sample(GetParam());
  CommandResult add(const std::string& content) { return history("add", {file("results.dat", content)}); }
};

TEST_P(BenchmarkTool, IsKnownByContentHoweverItWasSaved) {
  for (const std::string& variant : {text, "\xEF\xBB\xBF" + replace_all(text, "\n", "\r\n")}) {
    const auto run = history::read_benchmark_tool(file("results.dat", variant));
    ASSERT_TRUE(run.has_value());
    EXPECT_EQ(run.value_or(history::Run{}).results.at(0).value, 0.25);
  }
}

TEST_P(BenchmarkTool, TheGateFailsWhenItGetsSlower) {
  for (int night = 0; night < 10; ++night)
    ASSERT_EQ(history("add", {file("results.dat", text), "--commit", str_cat("c", night)}).status, 0);
  const std::string slower = replace_all(replace_all(text, "0.25", "0.75"), "2.5e+08", "7.5e+08");
  EXPECT_EQ(history("gate").status, 0);
  ASSERT_EQ(history("add", {file("slower.dat", slower), "--commit", "last"}).status, 0);
  EXPECT_EQ(history("gate").status, 1);
}

TEST_P(BenchmarkTool, AnEmptyOrCutFileIsNotStored) {
  for (const std::size_t size : {std::size_t{0}, text.size() / 2, text.size() - 6})
    EXPECT_EQ(add(text.substr(0, size)).status, 2) << size;
  EXPECT_EQ(add(text).status, 0);
}

INSTANTIATE_TEST_SUITE_P(Each, BenchmarkTool,
                         ::testing::Values("pytest-benchmark.json", "hyperfine.json", "hyperfine.csv", "catch2.xml"));

TEST_F(HistoryTest, ABenchmarkThatFailedIsNotAFastOne) {
  for (const std::string& failed : {replace_all(tool_sample("hyperfine.json"), "[0, 0, 0]", "[0, 139, 0]"),
                                    replace_all(tool_sample("catch2.xml"), "success=\"true\"", "success=\"false\"")}) {
    database = new_history();
    ASSERT_EQ(history("add", {file("results.dat", failed)}).status, 0);
    EXPECT_EQ(history("gate").status, 1) << failed;
  }
}

TEST_F(HistoryTest, CatchsConsoleOutputIsRefusedWithTheFlagToUse) {
  const std::string console = "Sorting\nbenchmark name   samples\n   std dev   low std dev   high std dev\n";
  EXPECT_THAT(history("add", {file("out.txt", console)}).err, ::testing::HasSubstr("--reporter xml"));
}

}  // namespace
}  // namespace tilecheck::suite
