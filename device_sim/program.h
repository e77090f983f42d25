// The plan under construction: its buffers, its steps, and where each value is.
#pragma once

#include <unordered_map>

#include "device_sim/plan.h"

namespace tilecheck::sim {

class Program {
 public:
  explicit Program(const Machine& machine) : plan{machine}, weight_cursors_(machine.ipus) {}
  Plan plan;

  int first_tile(int ipu) const { return ipu * plan.machine.tiles; }
  int next_step() const { return static_cast<int>(plan.steps.size()); }

  // Live from the next step on, until the last one that uses it.
  BufferId add_buffer(std::string name, Category category, TileRange tiles, Bytes per_tile, const Node* op,
                      const Value* value = nullptr);
  // One buffer that stands for all of these; none if there are none.
  std::vector<BufferId> bundle(std::vector<BufferId> buffers);
  void use_in_next_step(const std::vector<BufferId>& buffers);
  // Once every step is there: makes the members of each bundle last as long as it does.
  void keep_bundles_live();
  void add_step(StepKind kind, const Node* op, const char* suffix, TileRange tiles, double cycles,
                std::vector<Transfer> transfers = {});
  // A sync, and then an exchange that moves data for this many cycles, each as often as there are passes.
  void add_exchange(const Node& op, const char* suffix, TileRange tiles, std::int64_t passes, double cycles,
                    const std::function<std::vector<Transfer>()>& transfers);
  void add_code(const Node& op, TileRange tiles, const std::string& signature, bool exchanges);

  bool is_placed(const Value& value) const { return plan.homes.contains(&value); }
  // Puts a value in a buffer of its own: laid out on a grid, or else spread evenly over an IPU.
  const TensorPlacement& place(const Value& value, const Node* op, int ipu,
                               const std::optional<Grid>& grid = std::nullopt);
  // Where an IPU finds a value. A weight gets a copy on each IPU that reads it; anything else crosses the links once.
  const TensorPlacement& fetch(const Value& value, const Node* reader, int ipu);
  const TensorPlacement* find(const Value& value, int ipu) const;

 private:
  // The first and the last IPU that hold some of a buffer.
  std::pair<int, int> ipus_of(BufferId id) const;
  TensorPlacement new_home(const Value& value, const Node* op, int ipu, const std::optional<Grid>& grid);

  std::vector<int> weight_cursors_;
  std::map<std::pair<const Value*, int>, TensorPlacement> copies_;
  std::unordered_map<std::string, BufferId> code_;
};

}  // namespace tilecheck::sim
