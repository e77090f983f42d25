#include <tilecheck/open.h>
#include <tilecheck/report_builder.h>

#include <thread>

#include "core/files.h"
#include "core/text.h"
#include "support/models.h"

namespace tilecheck::suite {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;

Model relu_model(const std::string& size = "4") {
  return onnx_text(declare("input", "x", {size}) + node("Relu", "x", "y") + declare("output", "y", {size}));
}

class Open : public ::testing::Test {
 protected:
  std::string file(const std::string& name, std::string_view content) const {
    write_file(folder / name, content);
    return folder / name;
  }

  // One file of each of our own formats, with names that say nothing.
  std::map<std::string, std::string> own_files() const {
    Session session(relu_model());
    session.prepare();
    session.save_executable(folder / "d");
    return {{file("a", relu_model().bytes()), "onnx"},
            {file("b", session.report().to_json()), "report"},
            {file("c", session.report().to_cbor()), "report"},
            {folder / "d", "executable"},
            {file("e", session.serialized_graph()), "graph"}};
  }

  const TemporaryFolder folder;
};

TEST_F(Open, KnowsEachOfOurFormatsByItsContentEvenIfGzipped) {
  for (const auto& [path, format] : own_files()) {
    EXPECT_EQ(format_of(path), format);
    EXPECT_EQ(open(path).metric("ops.count[type=Relu]"), 1) << format;
    ASSERT_EQ(run_program({"gzip", path}).status, 0);
    EXPECT_EQ(open(path + ".gz").metric("ops.count[type=Relu]"), 1) << format;
  }
}

TEST_F(Open, HasNoDefaultFormat) {
  for (const char* content : {"hello", R"({"hello": 1})", "\x01\x02\x03"})
    EXPECT_THAT([&] { open(file("f.json", content)); },
                ::testing::ThrowsMessage<UnsupportedError>(
                    AllOf(HasSubstr("f.json: is not a format that tilecheck reads"), HasSubstr("onnx, "))));
  EXPECT_THAT([&] { open(file("f", "\n")); }, Refuses("is empty"));
  EXPECT_THAT([&] { open(file("f", "version https://git-lfs.github.com/spec/v1\n")); }, Refuses("git lfs pull"));
  EXPECT_THAT([&] { open_session(file("f", open(file("m", relu_model().bytes())).to_json())); },
              Refuses("is not a model, but a tilecheck report"));
}

TEST_F(Open, ANamedFormatOverridesTheContent) {
  const std::string model = file("m.onnx", relu_model().bytes());
  EXPECT_THAT([&] { open(model, {.format = "report"}); }, Refuses("m.onnx"));
  EXPECT_THAT([&] { open(model, {.format = "onx"}); }, Refuses("did you mean 'onnx'"));
  EXPECT_EQ(run_tilecheck({"show", model, "--format-in", "onnx"}).status, 0);
  EXPECT_EQ(run_tilecheck({"check", model, "--format-in", "graph"}).status, 2);
}

TEST_F(Open, FindsAReportWhoseFormatIsItsLastKey) {
  const std::string report = str_cat(R"({"device": {"name": "npu", "figures": "counted"}, "warnings": [")",
                                     std::string(100'000, 'x'), R"("], "version": 1, "format": "tilecheck-report"})");
  EXPECT_EQ(open(file("r", report)).label(), "npu, counted");
}

TEST_F(Open, AnErrorNamesTheGzippedFileAndNotItsCopy) {
  const std::string path = file("r.json", R"({"format": "tilecheck-report", "version": 99})");
  ASSERT_EQ(run_program({"gzip", path}).status, 0);
  EXPECT_THAT([&] { open(path + ".gz"); }, Refuses(path + ".gz: /version"));
  const std::string whole = read_file(path + ".gz");
  EXPECT_THAT([&] { open(file("cut.gz", whole.substr(0, whole.size() - 6))); }, Refuses("cut short"));
}

TEST_F(Open, ReadsAPipe) {
  const std::string script = R"(cat "$1" | "$0" check /dev/stdin --expect 'ops.count == 1')";
  for (const auto& [path, format] : own_files())
    EXPECT_EQ(run_program({"sh", "-c", script, build_path("tilecheck"), path}).status, 0) << format;
}

TEST_F(Open, ABaselineMayBeAPipe) {
  const std::string model = file("m.onnx", relu_model().bytes()), snapshot = folder / "s.json";
  ASSERT_EQ(run_tilecheck({"check", model, "--baseline", snapshot, "--accept"}).status, 0);
  const std::string script = R"(cat "$2" | "$0" check "$1" --baseline /dev/stdin)";
  EXPECT_EQ(run_program({"sh", "-c", script, build_path("tilecheck"), model, snapshot}).status, 0);
}

TEST_F(Open, ADimensionIsBoundInWhicheverModelHasIt) {
  const std::string open_model = file("open.onnx", relu_model("n").bytes());
  const std::string fixed = file("fixed.onnx", relu_model().bytes());
  EXPECT_EQ(run_tilecheck({"diff", open_model, fixed, "--dim", "n=4"}).status, 0);
  EXPECT_EQ(run_tilecheck({"check", fixed, "--baseline", open_model, "--dim", "n=4"}).status, 0);
  EXPECT_THAT(run_tilecheck({"diff", fixed, open_model, "--dim", "n=4", "--dim", "m=4"}).err,
              HasSubstr("no open dimension 'm'"));
}

TEST_F(Open, ManyThreadsMayReadOneReport) {
  const Report report = compile(random_model(1));
  const auto read_all = [&] { return str_cat(report.to_json(), report.summary(), report.metrics().size()); };
  std::vector<std::string> seen(8);
  {
    std::vector<std::jthread> readers;
    for (std::string& text : seen) readers.emplace_back([&] { text = read_all(); });
  }
  EXPECT_THAT(seen, ::testing::Each(read_all()));
}

}  // namespace
}  // namespace tilecheck::suite
