// Reports that are small enough to work out by hand.
#pragma once

#include <tilecheck/report_builder.h>

#include "support/support.h"

namespace tilecheck::suite {

// It uses every field but those of memory spaces and incomplete totals.
inline std::string worked_path() { return source_path("suites/formats/report-v1.json"); }
inline Report worked() { return Report::load(worked_path()); }

// Another compiler's: two memories, no tiles and no steps.
inline ReportBuilder with_memory_spaces() {
  ReportBuilder report("npu", Figures::kSimulated);
  report.add_op({.name = "load", .type = "Dma", .cycles = Cycles{30}});
  report.add_op({.name = "mac", .type = "Conv", .cycles = Cycles{70}});
  report.add_memory_space({.name = "sram", .peak = Bytes{96}, .capacity = Bytes{128}, .peak_step = 1});
  report.add_memory_space({.name = "dram", .peak = Bytes{4096}});
  report.add_buffer({.name = "early", .op = "load", .space = "sram", .bytes = Bytes{16}});
  report.add_buffer(
      {.name = "late", .op = "mac", .space = "sram", .bytes = Bytes{96}, .first_step = 1, .last_step = 1});
  report.add_buffer({.name = "image", .space = "dram", .bytes = Bytes{4096}});
  return report;
}

}  // namespace tilecheck::suite
