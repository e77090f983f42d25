#pragma once

#include <string>
#include <vector>

#include "profile/analysis/time_stats.h"

namespace tilecheck::profile {

struct CallTimes {
  std::string name;
  TimeStats host;    // Children included.
  TimeStats device;  // Of what was launched anywhere beneath.
};

struct OperatorRow : CallTimes {
  std::vector<std::string> shapes;  // These three are filled only if the rows are grouped by them.
  std::string label;
  std::string stack;
  Nanoseconds self_host = 0;
  Nanoseconds self_device = 0;  // Of what no operator beneath it launched.
  WorkSum work;
  bool is_outermost_work = false;  // No operator around its calls has known work, so it is counted here.
  std::vector<CallTimes> parts;    // Its direct children that are neither operators nor launches.
};

struct OperatorGrouping {
  EventKind kind = EventKind::kOperator;
  bool by_shapes = false;
  bool by_label = false;
  bool by_stack = false;
};

// A row for each name and whatever else the grouping asks for, the most recently called first.
std::vector<OperatorRow> operator_table(const Recording& recording, const OperatorGrouping& grouping = {});

// `Filter:[[16, 3, 3, 3]]` for a named input and `[16, 3, 3, 3]` for another. Scalars and outputs are left out.
std::vector<std::string> describe_shapes(const Signature& signature);

bool has_kind(const Recording& recording, EventKind kind);
bool has_device_work(const Recording& recording);

}  // namespace tilecheck::profile
