#include <tilecheck/results.h>
#include "core/files.h"
#include "core/text.h"
#include "reports.h"

namespace tilecheck::suite {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::Not;

class CheckCommand : public ::testing::Test {
 protected:
  std::string saved(const std::string& name, const Report& report) {
    report.save(folder / name);
    return folder / name;
  }
  TemporaryFolder folder;
};

TEST_F(CheckCommand, TheStatusTellsAPassAFailureAndABadRuleApart) {
  const std::string file = saved("a.json", ffn());
  EXPECT_EQ(run_tilecheck({"check", file}).status, 0);
  EXPECT_EQ(run_tilecheck({"check", file, "--expect", "ops.count[type=MatMul] == 2"}).status, 0);
  EXPECT_EQ(run_tilecheck({"check", file, "--expect", "cycles.total[op=ff1] < 10"}).status, 1);
  EXPECT_EQ(run_tilecheck({"check", saved("full.json", overfull())}).status, 1);
  const CommandResult wrong = run_tilecheck({"check", file, "--expect", "ops.count[type=Rleu] == 0"});
  EXPECT_EQ(wrong.status, 2);
  EXPECT_THAT(wrong.err, HasSubstr("Relu"));
}

TEST_F(CheckCommand, ABaselineAloneForbidsGettingWorse) {
  const std::string before = saved("a.json", ffn()), after = saved("b.cbor", ffn(3001));
  const CommandResult worse = run_tilecheck({"check", after, "--baseline", before});
  EXPECT_EQ(worse.status, 1);
  EXPECT_THAT(worse.out, HasSubstr("+1 cycle  ff1"));
  EXPECT_EQ(run_tilecheck({"check", before, "--baseline", after}).status, 0);
  EXPECT_EQ(run_tilecheck({"check", after, "--baseline", before, "--accept"}).status, 2);
  EXPECT_EQ(Report::load(before).metric("cycles.total"), 4000);
  EXPECT_THAT(run_tilecheck({"diff", before, after}).out, HasSubstr("+1 cycle  ff1"));
}

TEST_F(CheckCommand, TheGateFailsUntilAChangeIsAccepted) {
  const std::string gate = folder / "gate.rules";
  write_file(gate, "cycles.total <= baseline + 1%\n[a]\nmodel = a.json\n[b]\nmodel = b.json\ncycles.total < 5k\n");
  saved("a.json", ffn());
  saved("b.json", ffn());
  EXPECT_EQ(run_tilecheck({"check", gate}).status, 1);
  EXPECT_EQ(run_tilecheck({"check", gate, "--accept"}).status, 0);
  EXPECT_EQ(run_tilecheck({"check", "--rules", gate}).status, 0);

  saved("a.json", ffn(3500));
  EXPECT_EQ(run_tilecheck({"check", gate, "--markdown", folder / "s.md"}).status, 1);
  EXPECT_THAT(read_file(folder / "s.md"), AllOf(HasSubstr("2 passed, 1 failed"), HasSubstr("+500 cycles  ff1")));
  EXPECT_THAT(run_tilecheck({"diff", folder / "baselines/a.ipu-model.json", folder / "a.json"}).out,
              HasSubstr("+500 cycles  ff1"));
  EXPECT_EQ(run_tilecheck({"check", gate, "--only", "b"}).status, 0);
  EXPECT_EQ(run_tilecheck({"check", gate, "--accept"}).status, 0);
  EXPECT_EQ(run_tilecheck({"check", gate}).status, 0);

  saved("b.json", ffn(9000));  // Accepting does not lift a fixed limit.
  EXPECT_EQ(run_tilecheck({"check", gate, "--accept"}).status, 1);
}

TEST_F(CheckCommand, GoesOnAfterAFailureAndStillWritesItsFiles) {
  const CommandResult result =
      run_tilecheck({"check", folder / "absent.json", saved("a.json", ffn()), saved("b.json", ffn(1)), "--expect",
                     "cycles.total < 2k", "--junit", folder / "j.xml", "-j", "3"});
  EXPECT_EQ(result.status, 2);
  EXPECT_THAT(read_file(folder / "j.xml"),
              HasSubstr(R"(<testsuites name="tilecheck" tests="3" failures="1" errors="1">)"));
}

TEST_F(CheckCommand, ATraceIsBlamedOnItsKernels) {
  const auto trace = [&](const std::string& name, int gemm) {
    const auto kernel = [](const char* called, int start, int duration) {
      return str_cat(R"({"ph":"X","cat":"kernel","pid":0,"tid":7,"name":")", called, R"(","ts":)", start, R"(,"dur":)",
                     duration, "}");
    };
    write_file(folder / name, str_cat(R"({"schemaVersion":1,"traceEvents":[)", kernel("softmax", 0, 900), ",",
                                      kernel("gemm", 1000, gemm), "]}"));
    return folder / name;
  };
  const std::string before = trace("a.json", 100), after = trace("b.json", 400);
  EXPECT_THAT(run_tilecheck({"diff", before, after}).out, HasSubstr("comes from:\n  +300 us  gemm"));
  EXPECT_THAT(run_tilecheck({"check", after, "--baseline", before}).out, HasSubstr("+300 us  gemm"));
}

TEST(Results, UsersTextStaysText) {
  const std::vector<SuiteResult> results{
      {"<b>", {{"a < 1", Outcome::kFailed, "\"x\" & \x01\n```"}, {"p|q", Outcome::kPassed, "*"}}}};
  EXPECT_THAT(to_junit(results),
              AllOf(HasSubstr("name=\"a &lt; 1\""), HasSubstr("&quot;x&quot; &amp; \\x01"), Not(HasSubstr("<b>"))));
  EXPECT_THAT(to_markdown(results, "t"), AllOf(HasSubstr("````\n"), HasSubstr("| \\<b\\> | p\\|q | \\* |")));
}

TEST(Results, MarkdownFitsInAComment) {
  const std::string text = to_markdown({{"m", std::vector<CaseResult>(5000, {"rule", Outcome::kFailed, "why"})}}, "t");
  EXPECT_LT(text.size(), 65536);
  EXPECT_THAT(text, HasSubstr("Left out for length"));
}

}  // namespace
}  // namespace tilecheck::suite
