// Which importer takes a trace, and the limits on gzip.
#include "import/trace/literal.h"
#include "traces.h"

namespace tilecheck::suite {
namespace {

using ::testing::HasSubstr;

class TraceFiles : public ::testing::Test {
 protected:
  std::string file(const std::string& content) {
    write_file(folder / "t.json", content);
    return folder / "t.json";
  }

  // Gzip files may be joined, so a small part makes a large file quickly.
  std::string gzip_of_repeats(const std::string& start, const std::string& part, int times) {
    const auto gzipped = [&](const std::string& text) {
      EXPECT_EQ(run_program({"gzip", "-f", file(text)}).status, 0);
      return read_file(folder / "t.json.gz");
    };
    std::string bytes = gzipped(start);
    const std::string repeated = gzipped(part);
    for (int i = 0; i < times; ++i) bytes += repeated;
    return file(bytes);
  }

  static CommandResult metrics_in_400_mib(const std::string& path) {
    return run_program({"prlimit", "--data=419430400", build_path("tilecheck"), "metrics", path});
  }

  TemporaryFolder folder;
};

TEST_F(TraceFiles, EachDialectWantsEvidence) {
  const std::string event = slice("work", "a", 1, 5);
  EXPECT_EQ(format_of(file(training_trace(1))), "pytorch");
  EXPECT_EQ(format_of(file("[" + slice("Session", "model_run", 1, 5) + "]")), "onnxruntime");
  EXPECT_EQ(format_of(file(R"({"schemaVersion":"1.0.1","span_indx":"0","deviceProperties":[]})")), "paddle");
  EXPECT_EQ(format_of(file("{'kShortName': 'k', 'kDuration': 5}")), "pyprof");
  EXPECT_EQ(format_of(file(R"({"schemaVersion":1})")), "");
  EXPECT_EQ(format_of(file(R"([{"name":"a","value":1}])")), "");
  const std::string plain = file(R"({"schemaVersion":1,"traceEvents":[)" + event + "]}");
  EXPECT_EQ(format_of(plain), "chrome");
  EXPECT_EQ(open(plain).label(), "chrome trace, measured");
  EXPECT_EQ(open(plain).metric("operators.count"), 1);
}

TEST_F(TraceFiles, EvidenceFarFromTheStartCountsUnlessAFormatIsNamed) {
  const std::string path =
      file(str_cat("[", slice("", std::string(100'000, 'n'), 1, 5), ",", slice("kernel", "k", 2, 3, "", 7), "]"));
  EXPECT_EQ(open(path).metric("kernels.count"), 1);
  EXPECT_EQ(open(path, {.format = "chrome"}).metric("operators.count"), 2);
  EXPECT_EQ(open(path, {.format = "paddle"}).data().device.name, "paddle trace");
  EXPECT_THAT([&] { open(path, {.format = "pyprof"}); }, Refuses("holds no event"));
}

TEST_F(TraceFiles, GzipThatExpandsWithoutEndIsRefusedWithinACapOnMemory) {
  if (metrics_in_400_mib(file(training_trace(1))).err.find("Sanitizer") != std::string::npos)
    GTEST_SKIP() << "a sanitizer needs more memory than the cap allows";
  const std::string blanks(std::size_t{1} << 20, ' ');
  for (const char* start : {R"({"traceEvents":[)", R"({"traceEvents":[],"note":")", "{", " "}) {
    const CommandResult result = metrics_in_400_mib(gzip_of_repeats(start, blanks, 4096));  // 4 GiB.
    EXPECT_EQ(result.status, 2) << start;
    EXPECT_THAT(result.err, ::testing::AnyOf(HasSubstr("expands more than 200 times"), HasSubstr("not a format")))
        << start;
  }
  std::string events;
  for (int i = 0; i < 2000; ++i) events += R"({"ph":"X","ts":1,"dur":1},)";
  const CommandResult result = metrics_in_400_mib(gzip_of_repeats("[", events, 120'000));  // 240 million.
  EXPECT_EQ(result.status, 2);
  EXPECT_THAT(result.err, HasSubstr("more events than its gzip data has bytes"));
}

TEST(PythonLiteral, IsReadAsWritten) {
  const auto literal =
      trace::parse_python_literal(R"({'shape': (4,), 'eps': 1e-05, 'on': True, 'no': None, 's': 'a"\'\x'})");
  ASSERT_TRUE(literal);
  EXPECT_EQ((*literal)["shape"].to_string(), "[4]");
  EXPECT_EQ((*literal)["eps"].text, "1e-05");
  EXPECT_EQ((*literal)["on"].text, "True");
  EXPECT_FALSE(literal->has("no"));
  EXPECT_EQ((*literal)["s"].text, R"(a"'\x)");
  for (const std::string& bad : {std::string("__import__('os')"), std::string("[1, 2"), std::string("'a"),
                                 std::string(99, '[') + std::string(99, ']')})
    EXPECT_FALSE(trace::parse_python_literal(bad)) << bad;
}

}  // namespace
}  // namespace tilecheck::suite
