#include <random>

#include "core/files.h"
#include "report/codec.h"
#include "report/ops.h"
#include "report/reports.h"
#include "report/summary.h"

namespace tilecheck::suite {
namespace {

using ::testing::ContainsRegex;
using ::testing::HasSubstr;
using ::testing::Not;
using namespace std::string_literals;

CommandResult python(const std::string& code, std::vector<std::string> arguments = {}) {
  arguments.insert(arguments.begin(), {"/usr/bin/python3", "-c", code});
  return run_program(arguments);
}

TEST(Encodings, JsonAndCborReadBackTheSame) {
  for (const Report& report : {worked(), with_memory_spaces().build()}) {
    EXPECT_EQ(Report::decode(report.to_json()).to_cbor(), report.to_cbor());
    EXPECT_EQ(Report::decode(report.to_cbor()).to_json(), report.to_json());
  }
}

TEST(Encodings, OtherLibrariesFindEveryFieldAndWriteWhatWeRead) {
  SUITE_NEEDS(python("import cbor2").status == 0, "python3-cbor2 is not installed");
  const TemporaryFolder folder;
  worked().save(folder / "r.json");
  worked().save(folder / "r.cbor");
  const CommandResult result = python(R"(
import cbor2, json, sys
tree = json.load(open(sys.argv[1], "rb"))
assert json.load(open(sys.argv[2] + "/r.json", "rb")) == tree
assert cbor2.load(open(sys.argv[2] + "/r.cbor", "rb")) == tree
open(sys.argv[2] + "/theirs", "wb").write(cbor2.dumps(tree))
)",
                                      {worked_path(), folder.path()});
  ASSERT_EQ(result.status, 0) << result.err;
  EXPECT_EQ(Report::load(folder / "theirs").to_json(), worked().to_json());
}

TEST(Encodings, AFewLinesAreAReportAndUnknownKeysAreIgnored) {
  const Report report = Report::decode(
      "\xEF\xBB\xBF"
      R"({"format": "tilecheck-report", "version": 1, "later": [{}],
      "device": {"name": "npu", "figures": "measured"}, "metrics": {"cycles.total": 1e3}})");
  EXPECT_EQ(report.metrics(), (MetricValues{{"cycles.total", 1000}}));
  EXPECT_EQ(report.label(), "npu, measured");
}

TEST(Encodings, AnUnnamedRunStillHasItsNameField) {
  EXPECT_THAT(ReportBuilder("npu", Figures::kMeasured).add_run({}).build().to_json(), HasSubstr(R"("name": "")"));
}

TEST(Encodings, MalformedBytesSayWhatIsWrong) {
  for (const auto& entry : std::vector<std::pair<std::string, std::string>>{
           {"", "is empty"},
           {"[1]", "is not a tilecheck report"},
           {R"({"format": "other"})", "is not a tilecheck report"},
           {R"({"format": NaN})", "is not valid JSON"},
           {std::string(100, '['), "nested more than 64"},
           {"\xA1\x61k" + std::string(100, '\x81'), "nested more than 64"},
           {"\xA1\x01\x02", "a key is not a string"},
           {"\xA1\x61k\x9B\x7F\xFF\xFF\xFF\xFF\xFF\xFF\xFF", "ends too soon"},
           {"\xA1\x61k\x7B\xFF\xFF\xFF\xFF\xFF\xFF\xFF\xFF", "ends too soon"},
           {"\xA1\x61k\x61\xFF", "not UTF-8"},
           {"\xA0\x00"s, "more bytes follow"},
       })
    EXPECT_THAT([&] { Report::decode(entry.first); }, Refuses(entry.second)) << entry.second;
}

TEST(Encodings, NoTruncatedFileIsAccepted) {
  for (const std::string& bytes : {worked().to_cbor(), worked().to_json()})
    for (std::size_t size = 0; size + 1 < bytes.size(); size += 3)
      ASSERT_THROW(Report::decode(bytes.substr(0, size)), InputError) << size;
}

TEST(Encodings, ADamagedFileIsRefusedOrWhollyUsable) {
  const std::string whole = worked().to_cbor();
  std::mt19937 random(1);
  int accepted = 0;
  for (int trial = 0; trial < 3000; ++trial) {
    std::string bytes = whole;
    bytes[random() % bytes.size()] = static_cast<char>(random());
    std::optional<Report> report;
    try {
      report = Report::decode(bytes);
    } catch (const InputError&) {
      continue;
    }
    ++accepted;
    ASSERT_THAT(report->summary(), HasSubstr(report->label())) << trial;
    for (const auto& [query, value] : report->metrics()) ASSERT_EQ(report->measure(query).value, value) << trial;
  }
  EXPECT_GT(accepted, 100);
}

TEST(Schema, ThePublishedOneIsCurrent) {
  const std::string current = build_path("report.schema.json");
  write_file(current, report_schema());
  EXPECT_TRUE(read_file(source_path("docs/report.schema.json")) == report_schema())
      << "copy " << current << " to docs/";
}

TEST(Schema, AcceptsRealReportsAndRefusesWrongOnes) {
  SUITE_NEEDS(python("import jsonschema, onnx").status == 0, "python3-jsonschema or python3-onnx is not installed");
  const TemporaryFolder folder;
  ASSERT_EQ(python(R"(
import onnx.parser, sys
text = '<ir_version: 7, opset_import: ["" : 13]> g (float[8,8] x) => (float[8,8] y) { h = MatMul(x, x) y = Relu(h) }'
onnx.save(onnx.parser.parse_model(text), sys.argv[1])
)",
                   {folder / "m.onnx"})
                .status,
            0);
  std::vector<std::string> files{source_path("docs/report.schema.json"), worked_path(), folder / "spaces.json",
                                 source_path("suites/formats/timeline-v1.json")};
  with_memory_spaces().build().save(folder / "spaces.json");
  for (const char* device : {"ipu-model", "cpu"}) {
    files.push_back(folder / device);
    const CommandResult run =
        run_tilecheck({"run", folder / "m.onnx", "--device", device, "--report", files.back(), "--option",
                       "debug.instrument=true", "--option", "debug.retainPassIr=true"});
    ASSERT_EQ(run.status, 0) << run.err;
  }
  const CommandResult result = python(R"(
import json, jsonschema, sys
schema, *reports = [json.load(open(path, "rb")) for path in sys.argv[1:]]
jsonschema.Draft202012Validator.check_schema(schema)
validator = jsonschema.Draft202012Validator(schema)
for report in reports:
    validator.validate(report)
for wrong in ({"version": 2}, {"device": {"name": "x"}}, {"compilation": {"ops": [{"name": "a", "type": "A", "cycles": -1}]}}):
    assert not validator.is_valid(reports[0] | wrong), wrong
)",
                                      files);
  EXPECT_EQ(result.status, 0) << result.err;
}

TEST(Summary, HasTheWorkedFiguresLabelledSimulated) {
  const std::string text = worked().summary();
  for (const char* line : {"^worked \\(toy, simulated\\)", "Architecture +toy2", "Ops +3 +1 Blit, 1 MatMul, 1 Relu",
                           "Memory Usage \\(simulated\\):", "Total +900 B",
                           "Fullest tile +320 B +on tile 1 \\(62.5% of its memory\\)", "Execution \\(simulated\\):",
                           "compute +100 cycles +62.5%", "'warm' +5 inferences", "energy +4 mJ", "Warnings:"})
    EXPECT_THAT(text, ContainsRegex(line));
}

TEST(Summary, LeavesOutAnIncompleteTotalAndSaysWhy) {
  for (const auto& entry : worked().metrics()) {
    ReportData data = worked().data();
    data.incomplete[entry.first] = "not modelled";
    EXPECT_THAT(Report(data).summary(), ContainsRegex(entry.first + " +not modelled"));
  }
  EXPECT_THAT(with_memory_spaces().build().summary(), Not(HasSubstr("Weights")));
}

TEST(Summary, OutOfMemoryNamesThePlaceAndTheShortfall) {
  ReportBuilder report = with_memory_spaces();
  report.compilation().fits = false;
  report.compilation().memory_spaces[0].capacity = Bytes{64};
  EXPECT_THAT(
      describe_out_of_memory(report.build()),
      ContainsRegex("in sram \\(npu, simulated\\): it needs 96 B and has 64 B, which is 32 B too little.*late"));
}

TEST(Csv, HasARowForEachOp) {
  // ff1: 1000 FLOPs over 400 bytes, in 100 cycles of at most 40 FLOPs each.
  EXPECT_EQ(ops_as_csv(worked()),
            "op,type,module,dtype,N,C,H,W,K,P,Q,R,S,padding,stride,dilation,groups,M,other_parameters,flops,bytes,"
            "flops_per_byte,cycles,share_of_peak,matrix_unit,seconds,figures,energy\n"
            "ff1,MatMul,enc.0,float32,,,,,,,,,,,,,,2,transB=1,1000,400,2.5,100,0.25,yes,2,simulated,2.5\n"
            "act,Relu,enc.1,,,,,,,,,,,,,,,,,50,80,0.625,30,,,0.5,simulated,0.5\n"
            "\"copy,out\",Blit,encore,,,,,,,,,,,,,,,,,0,20,0,10,,,,simulated,1\n");
}

}  // namespace
}  // namespace tilecheck::suite
