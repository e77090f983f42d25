// A tiled accelerator, and every constant of the model of it. docs/simulator.md gives their sources.
#pragma once

#include <tilecheck/options.h>
#include <tilecheck/report_data.h>

namespace tilecheck::sim {

// The defaults are ipu2's.
struct Target {
  std::string name = "ipu2";
  std::int64_t tiles = 1472;
  std::int64_t bytes_per_tile = 638976;
  double clock_hz = 1.33e9;
  std::int64_t alignment = 8;
  std::int64_t least_bytes_per_tile = 128;  // A tensor is not spread thinner than this.

  // The matrix unit takes a row of this many bytes of the summed axis, for each of its columns.
  std::int64_t matrix_row_bytes = 32;
  std::int64_t matrix_columns = 16;
  std::int64_t matrix_columns_mixed = 8;  // With 16-bit inputs and float partials.
  std::int64_t matrix_integer_bytes = 2;  // 1 if it multiplies 8-bit integers; 2 if they are widened to float16.
  std::int64_t workers = 6;               // Rows are dealt to this many threads.
  double matrix_load_cycles = 200;        // To change the unit's weights.

  double vector_bytes = 8;                // One operation a cycle on this many.
  double vector_mac_bytes = 3.2;          // Multiply-accumulates a cycle, times the element size.
  double cycles_per_further_flop = 0.25;  // For each vector, beyond an op's first FLOP.
  double vertex_cycles = 150;             // To start a compute set.

  double product_cycles = 1900;  // To set a product up.
  double pass_cycles = 5000;     // For each of its serial passes, if it has several.
  double unroll_cycles_per_byte = 2.1;
  double output_cycles_per_element = 0.65;
  double cycles_per_temporary_byte = 0.1;  // What the planner would pay to save a byte on each tile.
  double reduce_cycles = 1000;
  double reduce_cycles_per_byte = 0.4;

  double sync_cycles = 90;
  double exchange_cycles = 100;  // To start an exchange.
  double exchange_bytes_per_cycle = 4;
  double host_bytes_per_cycle = 6;
  double link_bytes_per_second = 14.6e9;
  double link_sync_seconds = 30e-9;  // For each hop.

  std::int64_t vertex_code_bytes = 1200;   // Once for each op type.
  std::int64_t exchange_code_bytes = 400;  // Once for ops that have the same type and shapes.
  std::int64_t control_code_bytes = 24;    // For each op.
};

// A target with what the options choose of it.
struct Machine {
  Target target;
  int ipus = 1;
  int tiles = 0;  // Of each IPU.
  bool half_partials = false;
  double memory_proportion = 0.6;
  bool counts_code = true;
  int io_tiles = 0;  // The last of each IPU's tiles.

  int compute_tiles() const { return tiles - io_tiles; }

  // The element size at which the matrix unit takes a type, or 0 if it does not.
  std::int64_t matrix_element_size(DataType type) const;
  bool widens(DataType type) const;  // Whether a product has to make float16 of such operands.
  std::int64_t partial_size(DataType type) const;
  std::int64_t matrix_columns(DataType type) const;
  double peak_flops_per_tile(DataType type) const;  // In one cycle, with the best partials.
};

std::vector<Target> built_in_targets();
// A built-in one, or a target file.
Target find_target(const std::string& name_or_path);
Target parse_target(std::string_view json, const std::string& origin);
Machine machine_for(const Options& options);
TargetRecord record_of(const Machine& machine);

}  // namespace tilecheck::sim
