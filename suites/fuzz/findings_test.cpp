// Every input that once broke a parser is in findings/TARGET. It must now be read or refused.
#include <filesystem>

#include "core/files.h"
#include "fuzz/targets.h"
#include "support/support.h"

namespace tilecheck::suite {
namespace {

TEST(FuzzFindings, StayFixed) {
  for (const auto& entry : std::filesystem::recursive_directory_iterator(source_path("suites/fuzz/findings"))) {
    if (!entry.is_regular_file()) continue;
    EXPECT_NO_THROW(feed(fuzz_targets().at(entry.path().parent_path().filename()), read_file(entry.path())))
        << entry.path();
  }
}

TEST(FuzzTargets, ReachTheirParsers) {
  for (const auto& [target, sample] : {std::pair{"rules", "gate-v1.rules"},
                                       {"reports", "report-v1.cbor"},
                                       {"executables", "executable-v1.bin"},
                                       {"logs", "log-v1.format"}})
    EXPECT_TRUE(feed(fuzz_targets().at(target), read_file(source_path("suites/formats/") + sample))) << target;
  for (const std::string target : {"tensorrt", "ptxas", "ncu", "vela", "xla", "tflite-benchmark"})
    for (const auto& sample : std::filesystem::directory_iterator(source_path("suites/import/samples/" + target)))
      EXPECT_TRUE(feed(fuzz_targets().at(target), read_file(sample.path()))) << sample.path();
  EXPECT_TRUE(feed(fuzz_targets().at("results"), read_file(source_path("suites/history/samples/catch2.xml"))));
  EXPECT_FALSE(feed(fuzz_targets().at("onnx"), "not a model"));
}

}  // namespace
}  // namespace tilecheck::suite
