// What holds for every text format of another tool: how it was saved does not matter, and damage is never silent.
#include "foreign_files.h"

namespace tilecheck::suite {
namespace {

struct TextSample {
  std::string name;
  // If the format has no mark for its end, a cut can drop whole entries unseen. Then only these must not change.
  std::vector<std::string> of_one_entry{};

  std::string format() const { return name.substr(0, name.find('/')); }
  friend void PrintTo(const TextSample& sample, std::ostream* out) { *out << sample.name; }
};

class TextFormat : public ForeignFiles, public ::testing::WithParamInterface<TextSample> {
 protected:
  const std::string text = sample(GetParam().name);
  const MetricValues clean = open(sample_path(GetParam().name)).metrics();
};

std::string as_utf16(std::string_view ascii) {
  std::string wide = "\xFF\xFE";
  for (const char letter : ascii) wide += {letter, '\0'};
  return wide;
}

TEST_P(TextFormat, IsKnownByItsContent) {
  EXPECT_EQ(format_of(saved(text)), GetParam().format());
  EXPECT_FALSE(clean.empty());
}

TEST_P(TextFormat, ReadsTheSameAsWindowsSavesIt) {
  const std::string crlf = replace_all(text, "\n", "\r\n");
  for (const std::string& variant : {crlf, "\xEF\xBB\xBF" + crlf, as_utf16(crlf), "\n" + text + "\n\n"})
    EXPECT_EQ(opened(variant).metrics(), clean);
}

TEST_P(TextFormat, RefusesAnEmptyOrAWrongFile) {
  for (const std::string& content : {std::string(), std::string("a,b\n1,2\n"), std::string(R"({"a": [1]})"),
                                     sample(GetParam().format() == "ptxas" ? "xla/module.txt" : "ptxas/build.log")})
    EXPECT_THROW(open(saved(content), {.format = GetParam().format()}), InputError) << content;
}

// A figure may be absent from a cut file, since a rule on it is then an error. It may not be another number.
TEST_P(TextFormat, ACutAtAnyByteIsRefusedOrChangesNoFigure) {
  const Report whole = opened(text);
  std::size_t refused = 0;
  for (std::size_t size = 0; size < text.size(); ++size) {
    const std::string_view kept = std::string_view(text).substr(0, size);
    try {
      const Report cut = opened(kept);
      for (const std::string& query : GetParam().of_one_entry)
        EXPECT_EQ(cut.metric(query), whole.metric(query)) << kept;
      if (GetParam().of_one_entry.empty()) {
        EXPECT_THAT(cut.metrics(), ::testing::IsSubsetOf(clean)) << kept;
      }
    } catch (const InputError&) {
      ++refused;
    }
  }
  EXPECT_GT(refused, text.size() / 4);
}

INSTANTIATE_TEST_SUITE_P(Each, TextFormat,
                         ::testing::ValuesIn(std::vector<TextSample>{
                             {"tensorrt/layers.json"},
                             {"tensorrt/profile.json"},
                             {"tensorrt/trtexec.log"},
                             {"ptxas/build.log", {"registers.max", "spill.loads[op=gemm]"}},
                             {"ncu/details.csv", {"kernels.time[op=gemm]", "registers.max"}},
                             {"ncu/raw.csv", {"kernels.time[op=gemm]", "occupancy.min"}},
                             {"vela/summary.csv"},
                             {"vela/per-layer.csv"},
                             {"xla/module.txt"},

                             {"tflite-benchmark/run.log"}}));

TEST_F(ForeignFiles, ABufferAssignmentIsHeldToItsMemoryReport) {
  const std::string buffers = sample("xla/buffers.txt"),
                    report = saved("Total bytes: 352 (352B)\n  cumulative_size;\n");
  EXPECT_EQ(open({saved(as_utf16(replace_all(buffers, "\n", "\r\n"))), report}).metric("memory.peak"), 352);
  for (std::size_t size = 20; size < buffers.find("(size=128,offset=0)", buffers.find("preallocated")); ++size)
    EXPECT_THROW(open({saved(buffers.substr(0, size)), report}), InputError) << size;
}

TEST_F(ForeignFiles, ATableReadsTheSameAsASpreadsheetSavesIt) {
  const std::string summary = sample("vela/summary.csv");
  const std::string continental = replace_all(replace_all(summary, ",", ";"), ".", ",");
  for (const std::string& variant : {continental, replace_all(summary, ",", "\t"), "Nightly run\n\n" + summary,
                                     replace_all(summary, "\n", ",,\n") + ",,,,\n"})
    EXPECT_EQ(opened(variant).metrics(), opened(summary).metrics()) << variant;

  const std::string layers = replace_all(replace_all(sample("vela/per-layer.csv"), ";", "+"), ",", ";");
  EXPECT_THAT([&] { opened(replace_all(layers, "3000.0", "3.000")); }, Refuses("decimals or thousands"));

  const Report launches = opened(
      "ID;Process ID;Process Name;Kernel Name;Metric Name;Metric Unit;Metric Value\r\n"
      "0;7;app;gemm(float *, int);Duration;us;1250,5\r\n;;;;;;\r\n");
  EXPECT_DOUBLE_EQ(launches.metric("kernels.time"), 1250.5e-6);
}

}  // namespace
}  // namespace tilecheck::suite
