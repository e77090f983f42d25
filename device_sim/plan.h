// A compiled program: buffers with addresses, and steps of sync, exchange and compute. Memory and cycles follow from
// it.
#pragma once

#include "device_sim/schedule.h"
#include "graph/graph.h"
#include "graph/value_map.h"

namespace tilecheck::sim {

enum class BufferId : int { kNone = -1 };
enum class Category : std::uint8_t { kCode, kWeights, kActivations, kTemporary, kBundle };

// The same number of bytes on each of a run of tiles.
struct Buffer {
  std::string name;
  Category category;
  TileRange tiles;
  Bytes per_tile;
  const Node* op = nullptr;      // That is responsible for it.
  const Value* value = nullptr;  // That it was made for.
  int first_step = 0, last_step = 0;
  std::vector<std::pair<int, const Value*>> heirs{};  // Results that are written over it in place, and at which step.
  // A bundle takes no memory. It stands for the earlier buffers that a view of several values is in, so that a view of
  // it need not list them again. Its tiles span theirs, and they are live for as long as it is.
  std::vector<BufferId> members{};

  bool always_live() const { return category == Category::kCode || category == Category::kWeights; }
  bool is_bundle() const { return category == Category::kBundle; }
};

// Where a value is. A view shares its inputs' buffers. Without a grid, the elements are spread over the buffers' tiles
// in a way that no op can compute on, so each reader has them delivered.
struct TensorPlacement {
  std::vector<BufferId> buffers{};  // One, which may be a bundle; none for an empty value.
  std::optional<Grid> grid{};
};

// Brings to each tile of `to` what that tile needs of a value, or of an op's partial results if `value` is null.
struct Transfer {
  const Value* value;
  std::vector<BufferId> from;  // Empty for the host.
  BufferId to;                 // kNone for the host.
};

struct Step {
  StepKind kind;
  std::string name;
  const Node* op;
  TileRange tiles;
  Cycles cycles;  // Over all of the op's passes.
  std::vector<Transfer> transfers{};
};

struct OpPlan {
  const Node* node;
  Grid work;  // Of its iteration space.
  Passes passes;
  std::vector<BufferId> inputs{};  // What its compute step reads: a value's own buffer, or one it was delivered to.
  BufferId partials = BufferId::kNone, gathered = BufferId::kNone;
  int compute_step = 0, last_step = 0;
  bool matrix_unit = false;
  bool widens = false;  // It is a product of 8-bit integers, on a target that has no unit for those.
};

// Tiles that hold the same buffers, and so have the same addresses, counted from the end of the always-live bytes.
struct TileRun {
  TileRange tiles;
  std::vector<std::pair<BufferId, Bytes>> addresses{};
  Bytes extent{};  // Up to the end of the highest buffer.
};

struct Plan {
  Machine machine;
  LargeVector<Buffer> buffers{};
  LargeVector<Step> steps{};
  std::vector<OpPlan> ops{};  // Views and ops with empty results have none. Nor do If and Loop, which have `bodies`.
  ValueMap<TensorPlacement> homes{};  // Where each value is made or first put.
  std::vector<TileRun> runs{};
  std::vector<std::pair<const Graph*, Plan>> bodies{};

  Buffer& operator[](BufferId id) { return buffers[static_cast<int>(id)]; }
  const Buffer& operator[](BufferId id) const { return buffers[static_cast<int>(id)]; }
};

// Always completes: a model that does not fit gets a plan that is over capacity. The graph must outlive the plan.
Plan make_plan(const Graph& graph, const Machine& machine, const std::map<std::string, int>& ipu_of_ops = {});

// The IPU of each node, in order: as the user assigned them, or else cut to balance memory.
std::vector<int> assign_ipus(const Graph& graph, int ipus, const std::map<std::string, int>& ipu_of_ops);

// Gives every buffer that is not always live an address on each of its tiles.
void place_buffers(Plan& plan);

// Adds the target, steps, buffers, tiles and cycles to a report that has the graph's ops and tensors.
void describe_plan(const Graph& graph, const Plan& plan, ReportData& report);

}  // namespace tilecheck::sim
