// The plans are real plans, and the verifier would notice if they were not.
#include <rapidcheck.h>

#include <filesystem>

#include "core/files.h"
#include "core/text.h"
#include "core/tree.h"
#include "device/graph_device.h"
#include "device_sim/verify_plan.h"
#include "support/quantised_models.h"

namespace tilecheck::sim {
namespace {

using namespace suite;
using ::testing::HasSubstr;
using ::testing::Optional;

Graph optimised(const Model& model, const Options& options = {}) {
  return dynamic_cast<GraphDevice&>(*open_device("ipu-model")).optimise(model, options).graph;
}

std::optional<std::string> fault_of(const Model& model, const Options& options) {
  const Graph graph = optimised(model, options);
  return plan_fault(graph, make_plan(graph, machine_for(options)));
}

TEST(Plans, OfRandomGraphsOnRandomMachinesHold) {
  rc::Random random;  // Its default state is fixed.
  for (int i = 0; i < 150; ++i) {
    const std::uint64_t seed = random.next();
    const Options options{.ipu_version = i % 2 == 0 ? "ipu1" : "ipu2",
                          .num_ipus = 1 + static_cast<int>(random.next() % 3),
                          .tiles_per_ipu = 1 + static_cast<int>(random.next() % 70),
                          .precision = i % 3 == 0 ? Precision::kFloat16 : Precision::kAsStored,
                          .available_memory_proportion = i % 4 == 0 ? 0.002 : 0.6};
    ASSERT_EQ(fault_of(random_model(seed), options), std::nullopt) << "round " << i;
    Options overlapped = options;
    overlapped.num_io_tiles = options.tiles_per_ipu / 3;
    ASSERT_EQ(fault_of(random_model(seed), overlapped), std::nullopt) << "round " << i << ", with I/O tiles";
  }
}

TEST(Plans, OfQuantisedModelsHold) {
  for (const int tiles : {1, 7, 64})
    EXPECT_EQ(
        fault_of(layer_stack({.is_quantised = true}), {.dims = {{"batch", 50}}, .num_ipus = 2, .tiles_per_ipu = tiles}),
        std::nullopt);
  SUITE_NEEDS_SHARED("data/modern");
  for (const char* name : {"llama_prefill_qdq", "llama_decode_qdq4", "detector_raw_qoperator", "vit_qdq_a16w8"})
    EXPECT_EQ(fault_of(Model::load(shared_path(str_cat("data/modern/", name, "/model.onnx"))), {}), std::nullopt)
        << name;
}

TEST(Plans, OfRealModelsHold) {
  SUITE_NEEDS_SHARED("data/models");
  int checked = 0;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(shared_path("data/models"))) {
    if (entry.path().extension() != ".onnx") continue;
    Options options;
    if (const std::string manifest = std::filesystem::path(entry.path()).replace_extension(".json");
        file_exists(manifest)) {
      const Tree tree = Tree::from_json(read_file(manifest), manifest);
      if (const auto dims = tree.root().find("symbolic_dims"))
        for (const auto& [name, size] : dims->members()) options.dims[std::string(name)] = size.as_integer();
    }
    EXPECT_EQ(fault_of(Model::load(entry.path()), options), std::nullopt) << entry.path();
    ++checked;
  }
  EXPECT_GT(checked, 0);
}

// A product whose summed axis is cut, a second one, and an op that reads the second's result where it lies.
class BrokenPlan : public ::testing::Test {
 protected:
  static Model model() {
    Builder b;
    const TensorRef deep = b.matmul(b.input("x", f32({12, 8192})), b.weight("v", f32({8192, 16})), "deep");
    b.output(b.op("Exp", {b.matmul(deep, b.weight("w", f32({16, 512})), "wide")}, {}, "exp"));
    return b.model();
  }
  void expect_fault(const char* text) const { EXPECT_THAT(plan_fault(graph, plan), Optional(HasSubstr(text))); }

  const Graph graph = optimised(model());
  Plan plan = make_plan(graph, machine_for({.tiles_per_ipu = 16}));
  OpPlan &deep = plan.ops[0], &wide = plan.ops[1], &exp = plan.ops[2];
};

TEST_F(BrokenPlan, StartsWhole) { EXPECT_EQ(plan_fault(graph, plan), std::nullopt); }

TEST_F(BrokenPlan, AnOpLeftOut) {
  plan.ops.pop_back();
  expect_fault("'exp' (Exp): is never computed");
}

TEST_F(BrokenPlan, ATileLeftOut) {
  --plan.steps[wide.compute_step].tiles.count;
  expect_fault("never computed");
}

TEST_F(BrokenPlan, APieceComputedTwice) {
  ++plan.steps[wide.compute_step].tiles.count;
  expect_fault("computed twice");
}

TEST_F(BrokenPlan, TooFewPasses) {
  wide.passes = {.axis = 1, .size = 1, .count = 2};
  expect_fault("its passes leave some points");
}

TEST_F(BrokenPlan, PartialsNeverAddedUp) {
  plan.steps[deep.last_step - 1].transfers.clear();
  expect_fault("never added up");
}

TEST_F(BrokenPlan, AnExchangeLeftOut) {
  plan.steps[wide.compute_step - 1].transfers.pop_back();
  expect_fault("neither resident nor delivered");
}

TEST_F(BrokenPlan, TooSmallABuffer) {
  plan[wide.inputs[1]].per_tile = Bytes{8};
  expect_fault("reads more than its tile holds");
}

TEST_F(BrokenPlan, WorkOnTheWrongTile) {
  --exp.work.first_tile;
  expect_fault("neither resident nor delivered");
}

TEST_F(BrokenPlan, ASourceFreedTooSoon) {
  --plan[plan.homes.at(deep.node->outputs[0]).buffers[0]].last_step;
  expect_fault("sends from a buffer that is not live");
}

TEST_F(BrokenPlan, WorkOnAnIoTile) {
  plan.machine.io_tiles = 12;
  expect_fault("kept for I/O");
}

TEST_F(BrokenPlan, StreamsThatTakeNoTime) {
  plan.steps.front().cycles = plan.steps.back().cycles = {};
  expect_fault("streams faster than the host can");
}

TEST_F(BrokenPlan, OverlappingBuffers) {
  for (auto& entry : plan.runs[0].addresses) entry.second = {};
  expect_fault("overlaps");
}

TEST_F(BrokenPlan, ComputeAboveThePeak) {
  plan.steps[deep.compute_step].cycles = Cycles{12 * 8192 * 16 / (16 * 16) - 1};
  expect_fault("computes faster than the chip's peak");
}

TEST_F(BrokenPlan, ExchangeAboveThePeak) {
  plan.steps[deep.compute_step - 1].cycles = Cycles{100};
  expect_fault("exchanges faster than the chip's peak");
}

}  // namespace
}  // namespace tilecheck::sim
