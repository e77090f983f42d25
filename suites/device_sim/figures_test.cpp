// What users rely on in the simulator's figures.
#include <rapidcheck.h>

#include <cmath>
#include <utility>

#include "core/files.h"
#include "core/text.h"
#include "device_sim/plan.h"
#include "support/models.h"

namespace tilecheck::sim {
namespace {

using namespace suite;
using ::testing::ElementsAre;

Model product(std::int64_t m, std::int64_t k, std::int64_t n) {
  Builder b;
  b.output(b.matmul(b.input("a", f16({m, k})), b.input("b", f16({k, n})), "p"));
  return b.model();
}

Model layers(int count, std::int64_t width) {
  Builder b;
  TensorRef x = b.input("x", f32({8, width}));
  for (int i = 0; i < count; ++i) x = b.matmul(x, b.weight(str_cat("w", i), f32({width, width})), str_cat("layer", i));
  b.output(x);
  return b.model();
}

TEST(Laws, ALargerMemoryProportionNeverCostsCycles) {
  rc::Random random;
  const auto size = [&](int most) { return 1 + static_cast<std::int64_t>(random.next() % most); };
  int changes = 0;
  for (int round = 0; round < 24; ++round) {
    Builder b;
    const std::int64_t groups = size(2), channels = size(100);
    b.output(b.conv(b.input("x", f16({size(8), groups * channels, 3 + size(60), 3 + size(60)})),
                    b.input("w", f16({groups * size(200), channels, 3, 3})), {{"group", groups}}));
    const Model model = round % 2 == 0 ? b.model() : product(size(2000), size(2000), size(2000));
    const int tiles = static_cast<int>(size(200));
    double before = INFINITY;
    for (const double proportion : {0.001, 0.02, 0.05, 0.1, 0.3, 0.6, 1.0}) {
      const double cycles =
          compile(model, {.tiles_per_ipu = tiles, .available_memory_proportion = proportion}).metric("cycles.total");
      ASSERT_LE(cycles, before) << "round " << round << ", proportion " << proportion;
      changes += cycles < before ? 1 : 0;
      before = cycles;
    }
  }
  EXPECT_GT(changes, 2 * 24) << "the proportion had hardly any effect";
}

TEST(Laws, AProductKeepsToItsMemoryProportion) {
  const Report report = compile(product(1024, 1024, 1024), {.tiles_per_ipu = 64, .available_memory_proportion = 0.1});
  EXPECT_LE(report.metric("memory.max_tile[category=temporary]"), 0.1 * 638976);
}

TEST(Laws, DoublingTheBatchOfARealModelNeverLowersItsCycles) {
  SUITE_NEEDS_SHARED("data/models");
  for (const auto& [name, dims] :
       std::map<std::string, std::map<std::string, std::int64_t>>{{"resnet50", {}},
                                                                  {"mobilenet_v2", {}},
                                                                  {"bert_tiny", {{"sequence", 64}}},
                                                                  {"lstm_tagger", {{"sequence", 48}}}}) {
    Options options{.dims = dims};
    double before = 0;
    for (options.dims["batch"] = 1; options.dims["batch"] <= 16; options.dims["batch"] *= 2) {
      const Report report = compile(Model::load(shared_path("data/models/" + name + ".onnx")), options);
      const double on_chip = report.metric("cycles.total") - report.metric("cycles.host");
      EXPECT_GE(on_chip, std::exchange(before, on_chip)) << name << " at batch " << options.dims["batch"];
    }
  }
}

TEST(Laws, AnUnrelatedOpChangesNoOtherOpsComputeCycles) {
  const auto build = [](bool with_other) {
    Builder b;
    if (with_other) b.output(b.op("Softmax", {b.matmul(b.input("p", f32({300, 70})), b.weight("q", f32({70, 90})))}));
    const TensorRef conv = b.conv(b.input("x", f32({1, 16, 30, 30})), b.weight("w", f32({32, 16, 3, 3})), {}, "conv");
    b.output(b.op("GlobalAveragePool", {b.op("Exp", {conv}, {}, "exp")}, {}, "pool"));
    return compile(b.model());
  };
  for (const std::string op : {"conv", "exp", "pool"})
    EXPECT_EQ(build(true).metric("cycles.compute[op=" + op + "]"),
              build(false).metric("cycles.compute[op=" + op + "]"));
}

// x is 256 KiB, and so is the result. 16 tiles compute, with or without 4 more that stream.
TEST(IoTiles, HideTheStreamsBehindTheWorkAndHoldThem) {
  const auto with_products = [](int count, int io_tiles) {
    Builder b;
    TensorRef x = b.op("Exp", {b.input("x", f32({256, 256}))});
    for (int i = 0; i < count; ++i) x = b.matmul(x, b.weight(str_cat("w", i), f32({256, 256})));
    b.output(b.op("Exp", {x}));
    return compile(b.model(), {.tiles_per_ipu = 16 + io_tiles, .num_io_tiles = io_tiles});
  };
  const double streams = 2 * 262144 / 6.0, exchanges = 2 * (90 + 100 + 262144 / 4.0 / 4);
  const Report waiting = with_products(3, 0), hidden = with_products(3, 4);
  EXPECT_NEAR(waiting.metric("cycles.host"), streams, 2);
  EXPECT_EQ(hidden.metric("cycles.host"), exchanges);
  EXPECT_EQ(hidden.metric("cycles.compute"), waiting.metric("cycles.compute"));
  EXPECT_EQ(hidden.compilation().tiles->with_gaps.back(), 128_KiB);
  // With little to compute, the host sets the pace.
  EXPECT_NEAR(with_products(0, 4).metric("cycles.total"), streams + exchanges, 2);
}

TEST(IoTiles, MustHoldABatchAndLeaveSomeTilesToCompute) {
  const Model model = product(1024, 1024, 16);
  EXPECT_TRUE(compile(model, {.num_io_tiles = 4}).fits());
  EXPECT_FALSE(compile(model, {.num_io_tiles = 3}).fits());  // 2 MiB and a little, on tiles of 624 KiB.
  EXPECT_THAT([&] { compile(model, {.tiles_per_ipu = 8, .num_io_tiles = 8}); }, Refuses("leaves none of the 8 tiles"));
}

TEST(Exchange, FollowsFromWhereTheProducerLeftItsOutputAndViewsMoveNothing) {
  Builder b;
  const TensorRef first = b.op("Exp", {b.input("x", f32({256, 256}))}), turned = b.transpose(first, {1, 0}, "view");
  b.output(b.op("Sin", {turned}, {}, "follows"));
  b.output(b.add(first, turned, "crosses"));
  const Report report = compile(b.model(), {.tiles_per_ipu = 16});
  EXPECT_EQ(report.metric("cycles.total[op=view]"), 0);
  EXPECT_EQ(report.metric("cycles.exchange[op=follows]"), 0);
  EXPECT_EQ(report.metric("cycles.exchange[op=crosses]"), 100 + 256 * 256 * 4 / 16 / 4);
  EXPECT_EQ(report.metric("cycles.host"), 43691 + 87382);  // 256 KiB in and 512 KiB out, at 6 bytes a cycle.
}

TEST(Memory, ARowAsLongAsAVocabularyIsCutBetweenTiles) {
  Builder b;
  b.output(b.op_with_outputs(2, "TopK",
                             {b.op("Softmax", {b.input("logits", f32({1, 256000}))}), b.constant("k", ints({50}))})[1]);
  EXPECT_TRUE(compile(b.model()).fits());
}

TEST(Memory, AWideWindowIsSpreadByWhatItReads) {
  Builder b;
  b.output(b.op("MaxPool", {b.input("x", f32({1, 1, 1000, 1000}))},
                {{"kernel_shape", Shape{60, 80}}, {"dilations", Shape{10, 10}}, {"strides", Shape{10, 10}}}));
  EXPECT_TRUE(compile(b.model()).fits());
}

TEST(Memory, AHoleTooSmallForTheNextBufferDecidesFit) {
  Plan plan{machine_for({.tiles_per_ipu = 1})};
  plan.buffers = {{"early", Category::kActivations, {0, 1}, 200_KiB, nullptr, nullptr, 0, 1},
                  {"long", Category::kActivations, {0, 1}, 200_KiB, nullptr, nullptr, 1, 2},
                  {"late", Category::kActivations, {0, 1}, 300_KiB, nullptr, nullptr, 2, 2}};
  plan.steps.assign(3, {StepKind::kHost, "step", nullptr, {0, 1}, Cycles{1}});
  place_buffers(plan);
  ReportData data{.device = {"ipu-model", Figures::kSimulated}, .compilation = Compilation{}};
  describe_plan(Graph(), plan, data);
  const Report report(data);
  EXPECT_EQ(report.metric("memory.max_tile_no_gaps"), (500_KiB).count());
  EXPECT_EQ(report.metric("memory.max_tile"), (700_KiB).count());
  EXPECT_FALSE(report.fits());
}

TEST(SeveralIpus, BalanceMemoryAndPayForTheLink) {
  const Options two{.num_ipus = 2, .tiles_per_ipu = 4};
  const Report report = compile(layers(4, 400), two);
  EXPECT_FALSE(compile(layers(4, 400), {.tiles_per_ipu = 4}).fits());
  EXPECT_TRUE(report.fits());
  for (const char* ipu : {"0", "1"})
    EXPECT_EQ(report.metric(str_cat("memory.total[category=weights, ipu=", ipu, "]")), 2 * 400 * 400 * 4);
  std::vector<std::string> links;
  for (const StepRecord& step : report.compilation().steps)
    if (step.kind == StepKind::kLink) links.push_back(step.name);
  EXPECT_THAT(links, ElementsAre("layer2/Link"));
  EXPECT_EQ(
      compile(layers(4, 400), Options(two).set("ipu.layer3", "1")).metric("memory.total[category=weights, ipu=1]"),
      400 * 400 * 4);
  EXPECT_THAT([&] { compile(layers(2, 8), Options(two).set("ipu.later*", "1")); }, Refuses("no op has such a name"));
  EXPECT_THAT([&] { compile(layers(2, 8), Options(two).set("ipu.layer1", "2")); }, Refuses("there is no IPU 2"));
}

TEST(Targets, DifferAsTheChipsDo) {
  const Model model = product(2048, 2048, 2048);
  const Report first = compile(model, {.ipu_version = "ipu1"}), second = compile(model),
               third = compile(model, {.ipu_version = "ipu21"});
  EXPECT_EQ(first.compilation().tiles->with_gaps.size(), 1216);
  EXPECT_EQ(second.compilation().target->bytes_per_tile, 624_KiB);
  EXPECT_NEAR(second.metric("time.total") / third.metric("time.total"), 1.5 / 1.33, 1e-9);
  EXPECT_LT(compile(model, {.partials_type = Partials::kHalf}).metric("cycles.compute"),
            0.7 * second.metric("cycles.compute"));
  EXPECT_THAT([&] { compile(model, {.ipu_version = "ipu3"}); }, Refuses("neither a target nor a target file"));
}

TEST(Targets, AFileDescribesAnotherChip) {
  const Report report = compile(product(256, 256, 256), {.ipu_version = source_path("suites/formats/target-v1.json")});
  EXPECT_EQ(report.compilation().target->architecture, "small-npu");
  EXPECT_EQ(report.metric("tiles.used"), 16);
  EXPECT_THAT([] { parse_target(R"({"version": 1, "name": "a", "tile": 4})", "t.json"); },
              Refuses("t.json: /tile: unknown key 'tile'\n  fix: did you mean 'tiles'?"));
  EXPECT_THAT([] { parse_target(R"({"version": 1, "name": "a", "bytesPerTile": "64k"})", "t.json"); },
              Refuses("/bytesPerTile: expected a number"));
  EXPECT_THAT([] { parse_target(R"({"version": 1, "name": "a", "tiles": 0})", "t.json"); },
              Refuses("from 1 to 65,536"));
}

}  // namespace
}  // namespace tilecheck::sim
