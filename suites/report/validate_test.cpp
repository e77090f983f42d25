#include <cmath>

#include "core/files.h"
#include "core/text.h"
#include "report/reports.h"

namespace tilecheck::suite {
namespace {

struct Edit {
  const char *from, *to, *complaint;
};

// Each changes the first match in the worked report.
constexpr Edit kEdits[]{
    {R"("name": "toy")", R"("name": "")", "/device/name: the device has no name"},
    {R"("hit_rate", "unit")", R"("energy", "unit")", "/declaredMetrics/1/name: 'energy' is used twice"},
    {R"("hit_rate", "unit")", R"("hit rate", "unit")", "/declaredMetrics/1/name: 'hit rate' cannot be written"},
    {R"("hit_rate", "unit")", R"("ops.count", "unit")", "/declaredMetrics/1/name: 'ops.count' is built in"},
    {R"("opTypes")", R"("metrics": {"heat": 1}, "opTypes")", "/metrics/heat: the metric is not declared"},
    {R"({"energy": 0.5})", R"({"hit_rate": 1})", "/compilation/ops/1/metrics/hit_rate: the metric is not declared"},
    {R"("macs": 500)", R"("macs": 499)", "/model/macs: is 499, but its ops add up to 500"},
    {R"("ipus": 2)", R"("ipus": 0)", "/compilation/target/ipus: must be at least 1"},
    {R"("clockHz": 1000)", R"("clockHz": -1)", "/compilation/target/clockHz: is negative"},
    {R"("name": "act")", R"("name": "ff1")", "/compilation/ops/1/name: 'ff1' is used twice"},
    {R"("name": "act")", R"("name": "")", "/compilation/ops/1/name: the name is empty"},
    {R"("type": "Relu")", R"("type": "")", "/compilation/ops/1/type: the type is empty"},
    {R"("inputs": ["h"])", R"("inputs": ["g"])", "/compilation/ops/1/inputs: 'g' is not defined"},
    {R"("outputs": ["y"])", R"("outputs": ["z"])", "/compilation/ops/1/outputs: 'z' is not defined"},
    {R"("compute": 70)", R"("compute": 71)", "/compilation/ops/0/phases: add up to 101 cycles"},
    {R"("count": 4)", R"("count": 5)", "/compilation/ops/0/tiles: 5 tiles from tile 0 are not all on the target"},
    {R"("host": 20)", R"("host": 21)", "/compilation/phases: add up to 161 cycles"},
    {R"("cycles": 10, "phases": {"compute": 10})", R"("cycles": 31)",
     "/compilation/cycles: is 160 cycles, but the ops"},
    {R"({"name": "h"})", R"({"name": "w"})", "/compilation/tensors/2/name: 'w' is used twice"},
    {R"("first": 3)", R"("first": 4)", "/compilation/tensors/0/tiles: 1 tiles from tile 4"},
    {R"("name": "fuse")", R"("name": "import")", "/compilation/passes/1/name: 'import' is used twice"},
    {R"("name": "bias")", R"("name": "ff1")", "/compilation/passes/0/ops/1/name: 'ff1' is used twice"},
    {R"("op": "act", "cycles")", R"("op": "actt", "cycles")", "/compilation/steps/2/op: 'actt' is not defined"},
    {R"("first": 1, "count": 1)", R"("first": 1, "count": 0)", "/compilation/steps/2/tiles: 0 tiles"},
    {R"("stream", "cycles": 20)", R"("stream", "cycles": 19)", "/compilation/cycles: is 160 cycles, but the steps"},
    {R"("weights", "op": "ff1")", R"("weights", "op": "ff2")", "/compilation/buffers/0/op: 'ff2' is not defined"},
    {R"("alwaysLive": true)", R"("space": "sram")", "/compilation/buffers/0/space: 'sram' is not defined"},
    {R"("count": 2}, "firstStep")", R"("count": 9}, "firstStep")", "/compilation/buffers/1/tiles: 9 tiles"},
    {R"("lastStep": 1)", R"("lastStep": 4)", "/compilation/buffers/1/lastStep: there is no step 4"},
    {R"("firstStep": 1)", R"("firstStep": 2)", "/compilation/buffers/1/firstStep: is after lastStep"},
    {R"("buffers")", R"("memorySpaces": [{"name": "s", "peak": 2, "capacity": 1}], "buffers")",
     "/compilation/memorySpaces/0/peak: is over the capacity"},
    {R"("buffers")", R"("memorySpaces": [{"name": "s", "peak": 2, "peakStep": 4}], "buffers")",
     "/compilation/memorySpaces/0/peakStep: there is no step 4"},
    {R"("buffers")", R"("memorySpaces": [{"name": "s", "peak": 2}, {"name": "s", "peak": 2}], "buffers")",
     "/compilation/memorySpaces/1/name: 's' is used twice"},
    {R"("tilesPerIPU": 2,)", "", "/compilation/target: tile figures need a target"},
    {"[304, 320, 100, 208]", "[304]", "/compilation/tiles/withGaps: has 1 entries for 4 tiles"},
    {"[300, 300, 100, 200]", "[]", "/compilation/tiles/withoutGaps: has 0 entries"},
    {"[100, 100, 100, 100]", "[100]", "/compilation/tiles/alwaysLive: has 1 entries"},
    {"[1, 1, 1, 1]", "[1]", "/compilation/tiles/peakStep: has 1 entries"},
    {"[100, 100, 0, 40]", "[1]", "/compilation/tiles/computeCycles: has 1 entries"},
    {"[200, 200, 0, 0]", "[200]", "/compilation/tiles/categories/temporary: has 1 entries"},
    {"[304, 320,", "[304, 299,", "/compilation/tiles/withGaps/1: is less than the same tile without gaps"},
    {"[304, 320,", "[304, 513,", "/compilation/tiles/withGaps/1: is over the tile's capacity"},
    {"[100, 100, 100, 100]", "[100, 100, 101, 100]", "/compilation/tiles/alwaysLive/2: is more than all"},
    {"[1, 1, 1, 1]", "[1, 1, 4, 1]", "/compilation/tiles/peakStep: there is no step 4"},
    {"[200, 200, 0, 0]", "[200, 200, 0, 1]", "/compilation/tiles/categories: do not add up to withoutGaps on tile 3"},
    {R"("inferences": 5)", R"("inferences": 0)", "/execution/runs/1/inferences: must be at least 1"},
    {"[9]", "[-9]", "/execution/runs/0/seconds: a time is negative"},
    {R"("act", "seconds")", R"("ack", "seconds")", "/execution/runs/1/ops: 'ack' is not defined"},
    {R"("act", "seconds")", R"("ff1", "seconds")", "/execution/runs/1/ops: 'ff1' is timed twice"},
    {R"("act", "seconds")", R"("", "seconds")", "/execution/runs/1/ops: a time names no op"},
    {R"("seconds": 0.5)", R"("seconds": -0.5)", "/execution/runs/1/ops: the time of 'act' is negative"},
    {R"("step": 1)", R"("step": 4)", "/execution/runs/0/steps: there is no step 4"},
    {R"({"hit_rate": 0.25})", R"({"hits": 1})", "/execution/runs/0/metrics/hits: the metric is not declared"},
    // Kinds of fields.
    {R"("version": 1)", R"("version": 2)", "/version: this tilecheck reads reports up to version 1"},
    {R"("simulated")", R"("guessed")", "/device/figures: unknown value 'guessed'"},
    {R"("type": "Relu",)", "", R"(/compilation/ops/1: "type" is missing)"},
    {R"("flops": 50)", R"("flops": "50")", "/compilation/ops/1/flops: expected"},
    {R"("flops": 50)", R"("flops": 50.5)", "/compilation/ops/1/flops: expected"},
    {R"("flops": 50)", R"("flops": -50)", "/compilation/ops/1/flops: expected an integer from 0"},
    {R"("ipus": 2)", R"("ipus": 4294967298)", "/compilation/target/ipus: expected an integer from 0"},
};

TEST(Validator, NamesTheFieldOfEachBrokenInvariant) {
  const std::string whole = read_file(worked_path());
  EXPECT_NO_THROW(Report::decode(whole));
  for (const auto& [from, to, complaint] : kEdits) {
    std::string text = whole;
    ASSERT_NE(text.find(from), std::string::npos) << from;
    text.replace(text.find(from), std::string_view(from).size(), to);
    EXPECT_THAT([&] { Report::decode(text, "r.json"); }, Refuses(str_cat("r.json: ", complaint)));
  }
}

TEST(Validator, AllowsOverflowThatTheReportAdmits) {
  ReportData data = worked().data();
  data.compilation->tiles->with_gaps[1] = Bytes{513};
  data.compilation->fits = false;
  EXPECT_FALSE(Report(data).fits());
}

TEST(Validator, RefusesInCodeWhatNoFileCouldHold) {
  const auto with = [](const OpRecord& op) {
    return [op] { with_memory_spaces().declare_metric({.name = "heat", .per_op = true}).add_op(op).build(); };
  };
  EXPECT_THAT(with({.name = "a", .type = "A", .cycles = Cycles{-1}}),
              Refuses("/compilation/ops/2/cycles: is negative"));
  EXPECT_THAT(with({.name = "a", .type = "A", .bytes = Bytes{INT64_MAX}}), Refuses("/ops/2/bytes: is more than"));
  EXPECT_THAT(with({.name = "a", .type = "A", .metrics = {{"heat", NAN}}}), Refuses("/2/metrics/heat: is not finite"));
}

}  // namespace
}  // namespace tilecheck::suite
