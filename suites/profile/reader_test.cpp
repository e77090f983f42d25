// Files as profilers really write them: unfinished, misquoted, out of order.
#include <random>

#include "import/trace/tokens.h"
#include "report/timeline/event_times.h"
#include "traces.h"

namespace tilecheck::suite {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

TEST(TraceReader, AcceptsAnArrayThatIsNeverClosed) {
  const Report report = import_text(R"([{"name":"a","ph":"X","ts":1,"dur":8},)");
  EXPECT_EQ(event_named(report, "a").duration, 8000);
  EXPECT_THAT(notes_of(report), ElementsAre("unclosed:1"));
  EXPECT_EQ(report.metric("trace.skipped"), 0);
}

TEST(TraceReader, KeepsWholeEventsWhereverAFileIsCut) {
  const std::string first = slice("cpu_op", "a", 1, 1), whole = kineto({first, slice("cpu_op", "b", 3, 1)});
  for (std::size_t length = whole.find(first) + first.size(); length < whole.size(); ++length) {
    const Report report = import_text(whole.substr(0, length));
    EXPECT_EQ(report.metric("operators.count"), length < whole.size() - 2 ? 1 : 2) << length;
    EXPECT_THAT(report.summary(), HasSubstr("cut short")) << length;
  }
}

TEST(TraceReader, AcceptsNumbersThatAreNotFinite) {
  for (const char* word : {"inf", "-inf", "nan", "NaN", "Infinity"}) {
    const Report report =
        import_text(kineto({slice("Memcpy", "m", 1, 0, str_cat(R"x("bytes":200,"memory bandwidth (GB/s)":)x", word))}));
    EXPECT_EQ(report.metric("copies.count"), 1);
    EXPECT_THAT(notes_of(report), IsEmpty());
  }
}

TEST(TraceReader, KeepsTheBackslashesOfWindowsPaths) {
  const Report report = import_text(R"([{"ph":"X","name":"torch\nn\cuda\__init__.py(9): f","ts":1,"dur":1}])");
  EXPECT_THAT(recording_of(report).strings, ElementsAre(R"(torch\nn\cuda\__init__.py(9): f)"));
  EXPECT_THAT(notes_of(report), ElementsAre("unknown_escape:1"));
}

TEST(TraceReader, DecodesEscapes) {
  EXPECT_THAT(recording_of(import_text(R"([{"ph":"X","name":"\"\u00e9\ud83d\ude00\\","ts":1,"dur":1}])")).strings,
              ElementsAre("\"é😀\\"));
}

TEST(TraceReader, RepairsRawQuotesAndLineBreaks) {
  const Report report = import_text("[" + slice("", "f(\"x\")\n", 1, 1) + "," + slice("", "g", 3, 1) + "]");
  EXPECT_THAT(recording_of(report).strings, ElementsAre("f(\"x\")\n", "g"));
  EXPECT_THAT(notes_of(report), ElementsAre("unescaped_text:1"));
}

TEST(TraceReader, SkipsABrokenEventAndSaysWhere) {
  for (const char* broken : {R"x({"ph":"X","name":"f("x": "y", 1)","ts":1})x", R"({"ph" "X"})", R"({"x":[[[1]})",
                             R"({"args":{"a":1})", "7"}) {
    const Report report = import_text(kineto({slice("cpu_op", "a", 1, 1), broken, slice("cpu_op", "g", 3, 1)}));
    EXPECT_EQ(report.metric("operators.count"), 2) << broken;
    EXPECT_EQ(report.metric("trace.skipped"), 1) << broken;
    EXPECT_THAT(report.summary(), HasSubstr("line 2, byte 1")) << broken;
  }
}

TEST(TraceReader, ReplacesBytesThatAreNotUtf8) {
  const Report report = import_text("[" + slice("", "a\xFF\xFEé", 1, 1) + "]");
  EXPECT_THAT(recording_of(report).strings, ElementsAre("a\uFFFD\uFFFDé"));
  EXPECT_THAT(notes_of(report), ElementsAre("bad_bytes:1"));
}

TEST(TraceReader, KeepsEveryNanosecondOfEpochTimes) {
  const Report whole = import_text(
      R"([{"ph":"X","name":"a","ts":1672924880617000,"dur":900000},{"ph":"X","name":"b","ts":1672924881307000,"dur":1}])");
  EXPECT_EQ(event_named(whole, "b").start, 690'000'000);
  const Report quoted = import_text(
      R"([{"ph":"X","name":"a","ts":"1712195495519689.000","dur":0.1},{"ph":"X","name":"b","ts":"1712195495519689.110","dur":0.05}])");
  EXPECT_EQ(event_named(quoted, "b").start - event_named(quoted, "a").end(), 10);
  EXPECT_EQ(event_named(quoted, "b").parent, kNoIndex);
}

TEST(TraceReader, ParsesEveryFormOfNumber) {
  EXPECT_EQ(trace::parse_microseconds("76.20400000000001"), 76204);
  EXPECT_EQ(trace::parse_microseconds("1.001 us"), 1001);
  EXPECT_EQ(trace::parse_microseconds("0.0019"), 2);
  EXPECT_EQ(trace::parse_microseconds("-1.5e+3"), -1'500'000);
  EXPECT_EQ(trace::parse_microseconds("5e-05"), 0);
  EXPECT_EQ(trace::parse_whole("128.0"), 128);
  EXPECT_EQ(trace::parse_whole("128.5"), std::nullopt);
  for (const char* bad : {"", "12abc", "inf", "1e999", "1712195495519689047"})
    EXPECT_EQ(trace::parse_microseconds(bad), std::nullopt) << bad;
}

TEST(TraceReader, NestsTheSameInEitherOrder) {
  const std::string child = slice("", "child", 5, 5), parent = slice("", "parent", 0, 10);
  for (const std::string& events : {child + "," + parent, parent + "," + child}) {
    const Report report = import_text("[" + events + "]");
    EXPECT_EQ(event_named(report, "child").parent, 0);
    EXPECT_THAT(self_times(recording_of(report)), ElementsAre(5000, 5000));
  }
}

TEST(TraceReader, CountsUnbalancedPairs) {
  const Report report =
      import_text(R"([{"ph":"E","ts":1},{"ph":"B","name":"a","ts":2},{"ph":"E","ts":4},{"ph":"B","name":"b","ts":5}])");
  EXPECT_EQ(report.metric("operators.count"), 1);
  EXPECT_EQ(event_named(report, "a").duration, 2000);
  EXPECT_THAT(notes_of(report), ElementsAre("stray_end:1", "unfinished:1"));
}

TEST(TraceReader, ShowsAsyncPairsButDoesNotCountThem) {
  const Report report =
      import_text(R"([{"ph":"b","name":"a","id":1,"ts":2},{"ph":"e","id":1,"ts":9},{"ph":"C","name":"c","ts":3}])");
  EXPECT_EQ(event_named(report, "a").duration, 7000);
  EXPECT_EQ(report.metric("operators.count"), 0);
  EXPECT_THAT(notes_of(report), ElementsAre("unused_phase:1"));
}

TEST(TraceReader, ReadsAcrossWindowsWhateverLiesOnTheirEdges) {
  std::vector<std::string> events;
  for (int i = 0; i < 9000; ++i)
    events.push_back(slice("cpu_op", i % 2 == 0 ? R"(},{\"a)" : "b", i, 1, R"("x":[{"a":1},{"b":2}])"));
  events.push_back(slice("cpu_op", std::string(700'000, 'n'), 9000, 1));
  const Report report = import_text("\xEF\xBB\xBF" + replace_all(kineto(events), "\n", "\r\n"));
  EXPECT_EQ(report.metric("operators.count"), 9001);
  EXPECT_THAT(notes_of(report), IsEmpty());
}

TEST(TraceReader, RefusesLookAlikesByName) {
  EXPECT_THAT([] { import_text(R"({"schema":"1.0.1","nodes":[]})"); }, Refuses("execution trace"));
  EXPECT_THAT([] { import_text("[[1, 2], [[3, 4]]]"); }, Refuses("memory timeline"));
  EXPECT_THAT([] { import_text(R"({"traceEvents":[]})"); }, Refuses("holds no event"));
  EXPECT_THAT([] { import_text(R"([{"ph":"X","ts":1712195495519689047}])"); }, Refuses("impossible time"));
  EXPECT_THAT([] { import_text(std::string("\xFF\xFE[\0\"\0p\0h\0\"\0", 12)); }, Refuses("UTF-16"));
}

TEST(TraceReader, DamageGivesAValidReportOrARefusal) {
  const std::string whole = training_trace(2);
  std::mt19937 random(8);
  int loaded = 0;
  for (int round = 0; round < 400; ++round) {
    std::string text = whole;
    for (int i = 0; i < 4; ++i) text[random() % text.size()] = "\"{}[],:\\9e-\xFF\n"[random() % 13];
    std::optional<Report> report;
    try {
      report = import_text(text);
    } catch (const InputError&) {
      continue;
    }
    EXPECT_EQ(Report::decode(report->to_cbor()).metrics(), report->metrics()) << text;
    ++loaded;
  }
  EXPECT_GT(loaded, 300);
}

}  // namespace
}  // namespace tilecheck::suite
