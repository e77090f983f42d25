// Small reports for the tests of rules, diffs and snapshots.
#pragma once

#include <tilecheck/report_builder.h>

#include "support/support.h"

namespace tilecheck::suite {

struct Layer {
  std::string name;
  std::string type;
  std::int64_t cycles = 0;
  std::string module{};
};

inline ReportBuilder builder_of(const std::vector<Layer>& layers) {
  ReportBuilder builder("toy", Figures::kSimulated);
  for (const Layer& layer : layers)
    builder.add_op({.name = layer.name, .type = layer.type, .module = layer.module, .cycles = Cycles{layer.cycles}});
  return builder;
}

inline Report report_of(const std::vector<Layer>& layers) { return builder_of(layers).build(); }

// 1,000 cycles and `ff1` more.
inline Report ffn(std::int64_t ff1 = 3000) {
  return report_of(
      {{"ff1", "MatMul", ff1, "ffn.up"}, {"act", "Relu", 100, "ffn.act"}, {"ff2", "MatMul", 900, "ffn.down"}});
}

// 96 KiB in a memory of 64 KiB.
inline Report overfull() {
  ReportBuilder builder = builder_of({{"ff1", "MatMul", 10}});
  builder.compilation().fits = false;
  builder.add_memory_space({.name = "sram", .peak = 96_KiB, .capacity = 64_KiB});
  builder.add_buffer(
      {.name = "w", .category = "weights", .op = "ff1", .space = "sram", .bytes = 96_KiB, .always_live = true});
  return builder.build();
}

// 21 samples spread evenly over `median` +- `spread`, in milliseconds.
inline Report timed(double median, double spread, const std::string& hardware = "board A") {
  ReportBuilder builder("board", Figures::kMeasured);
  builder.data().device.hardware = hardware;
  RunRecord run{.name = "run", .inferences = 21};
  for (int i = -10; i <= 10; ++i) run.seconds.push_back((median + (spread * i / 10)) / 1000);
  return builder.add_run(run).build();
}

}  // namespace tilecheck::suite
