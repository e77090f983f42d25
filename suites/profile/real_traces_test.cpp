// Real recordings, against figures that a separate script and other tools computed.
#include "core/tree.h"
#include "profile/analysis/kernels.h"
#include "profile/analysis/operators.h"
#include "traces.h"

namespace tilecheck::suite {
namespace {

Report real(std::string_view name) { return open(shared_path(str_cat("data/traces/", name))); }

template <class Row, class Time>
void expect_times(const std::vector<Row>& rows, const tilecheck::Field& expected, const char* key, Time time) {
  for (const tilecheck::Field& top : expected.items()) {
    const auto row = std::ranges::find(rows, top["name"].as_string(), &Row::name);
    ASSERT_NE(row, rows.end()) << top.location();
    EXPECT_NEAR(static_cast<double>(time(*row)) / 1e3, top[key].as_number(), 0.002) << top.location();
  }
}

TEST(RealTraces, GiveTheExpectedFigures) {
  SUITE_NEEDS_SHARED("data/traces/expected.json");
  const Tree tree = Tree::from_json(read_file(shared_path("data/traces/expected.json")), "expected.json");
  for (const auto& [name, entry] : tree.root().members()) {
    SCOPED_TRACE(name);
    const Report report = real(name);
    const Recording& recording = recording_of(report);
    const tilecheck::Field figures = entry["figures"];
    MetricValues metrics = report.metrics();
    EXPECT_EQ(metrics["trace.skipped"], 0);
    EXPECT_EQ(metrics["operators.count"], figures["operator_count"].as_number());
    EXPECT_EQ(metrics["kernels.count"], figures["kernel_count"].as_number());
    EXPECT_EQ(metrics["copies.count"], figures["memcpy_memset_count"].as_number());
    EXPECT_EQ(metrics["steps.count"], figures["step_count"].as_number());
    EXPECT_NEAR(metrics["kernels.busy"] * 1e6, figures["kernel_busy_us"].as_number(), 0.001);
    EXPECT_EQ(recording.memory.size(), figures["memory_event_count"].as_number());
    const auto is_orphan = [](const Event& event) {
      return event.kind == EventKind::kKernel && event.parent == kNoIndex;
    };
    EXPECT_EQ(std::ranges::count_if(recording.events, is_orphan), figures["kernels_without_launch"].as_integer());
    if (const auto peaks = figures.find("peak_memory_bytes")) {
      for (const auto& [device, peak] : peaks->members())
        EXPECT_EQ(report.metric(str_cat("memory.peak[device=", device, "]")), peak.as_number());
    }
    if (const auto overlap = figures.find("overlap")) {
      EXPECT_NEAR(metrics["communication.overlap"] * 100, (*overlap)["overlap_percent"].as_number(), 0.006);
    }
    const auto operators = profile::operator_table(recording);
    expect_times(operators, figures["top_operators"], "total_us", [](const auto& row) { return row.host.total; });
    expect_times(profile::kernel_table(recording), figures["top_kernels"], "total_us",
                 [](const auto& row) { return row.time.total; });
    const auto peers = entry.find("peers");
    const auto torch = peers ? peers->find("torch_key_averages") : std::nullopt;
    if (const auto self = torch ? torch->find("top_operators_by_self_time") : std::nullopt)
      expect_times(operators, *self, "self_us", [](const auto& row) { return row.self_host; });
  }
}

TEST(RealTraces, FlopsAgreeWithTorch) {
  SUITE_NEEDS_SHARED("data/traces/torch-cpu-resnet18.json.gz");
  const Report resnet = real("torch-cpu-resnet18.json.gz");
  EXPECT_EQ(resnet.metric("operators.flops"), 3'628'146'688);
  EXPECT_EQ(resnet.metric("operators.flops[name=aten::mkldnn_convolution]"), 3'627'122'688);
  EXPECT_EQ(real("torch-cpu-cnn-train.json.gz").metric("operators.flops[name=aten::conv2d]"), 12'386'304);
}

TEST(RealTraces, TensorCoresIncludeAmperesConvolutions) {
  SUITE_NEEDS_SHARED("data/traces/kineto-a100-alexnet.json.gz");
  EXPECT_NEAR(real("kineto-a100-alexnet.json.gz").metric("kernels.tensor_cores"), 0.1697, 0.0001);
  EXPECT_NEAR(real("kineto-a100-nccl-args.json.gz").metric("kernels.tensor_cores"), 0.2376, 0.0001);
}

TEST(RealTraces, PythonFramesBecomeStacks) {
  SUITE_NEEDS_SHARED("data/traces/torch-cpu-cnn-train.json.gz");
  const Report report = real("torch-cpu-cnn-train.json.gz");
  EXPECT_THAT(recording_of(report).strings.at(event_named(report, "aten::conv2d").stack),
              ::testing::HasSubstr("_conv_forward;"));
}

TEST(RealTraces, AGzipFileThatStopsEarlySaysSo) {
  SUITE_NEEDS_SHARED("data/traces/torch-cpu-resnet18.json.gz");
  const Report report = import_text(read_file(shared_path("data/traces/torch-cpu-resnet18.json.gz")).substr(0, 8000));
  EXPECT_THAT(notes_of(report), ::testing::Contains("cut_short:1"));
  EXPECT_GT(report.metric("operators.count"), 100);
}

}  // namespace
}  // namespace tilecheck::suite
