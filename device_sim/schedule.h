// How one op is cut over the tiles of an IPU, and what that costs. Figures are those of the busiest tile.
#pragma once

#include "device_sim/grid.h"
#include "device_sim/target.h"
#include "graph/op_def.h"

namespace tilecheck::sim {

// A tile may do its piece in several passes along one axis, reusing its temporary memory.
struct Passes {
  int axis = -1;
  std::int64_t size = 0;  // Indices of the axis in one pass.
  std::int64_t count = 1;
};

struct Delivery {
  Bytes bytes{};      // Of the buffer that receives an input.
  double cycles = 0;  // Over all passes.
};

struct Schedule {
  Shape piece{};  // Of the iteration space.
  Passes passes{};
  std::vector<Delivery> deliveries{};  // One for each input, if it has to be delivered.
  double feedback_cycles = 0;          // To share a recurrence's state between its passes.
  Bytes partials{};                    // 0 if results go straight to the output.
  std::int64_t ways = 1;               // Into how many partial results the reduced axes are cut.
  Bytes gathered{};                    // The partials that a tile receives to add up, if there are several ways.
  double compute_cycles = 0;
  double gather_cycles = 0;
  double finish_cycles = 0;  // From partials to the output.
  bool matrix_unit = false;
};

// An op with what its definition says of it.
struct OpToPlan {
  const Node& node;
  IterationSpace space;
  OpCost cost;

  Shape extents() const;  // An empty axis counts as 1.
  std::size_t output_rank() const { return node.output().shape.size(); }
};

// The best plan of a product whose temporary bytes are within the memory proportion. If there is none, the fastest
// of those that need least.
Schedule schedule_product(const Machine& machine, const OpToPlan& job);

// Any other op runs as vector code, cut evenly or as its input already is.
Shape even_tile_mapping(const Machine& machine, const OpToPlan& job);
Schedule schedule_vector_op(const Machine& machine, const OpToPlan& job, Shape piece);

// Parts that both share.
double vector_cycles(const Target& target, double elements, DataType type, double flops_per_element);
void add_reduction(const Target& target, std::int64_t results, std::int64_t partial_size, Schedule& schedule);

}  // namespace tilecheck::sim
