// Where a model that does not fit runs out of memory.
#pragma once

#include <tilecheck/report.h>

#include "report/query.h"

namespace tilecheck {

struct Shortfall {
  Query query;        // The metric that is over capacity.
  std::string place;  // "on tile 212", "in sram"
  Bytes needed{};
  Bytes capacity{};
};

// Whether the report says how much memory there is to fit in.
bool knows_capacity(const Report& report);

// That of the fullest tile, then those of memory spaces. Empty if the model fits, or the report does not say where.
std::vector<Shortfall> find_shortfalls(const ReportData& report);

// "it needs 700 KiB on tile 3 and has 624 KiB, which is 77,824 B too little"
std::string to_string(const Shortfall& shortfall);

}  // namespace tilecheck
