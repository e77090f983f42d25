#pragma once

#include <string>
#include <vector>

#include "profile/analysis/time_stats.h"
#include "report/timeline/kernel_names.h"

namespace tilecheck::profile {

struct KernelRow {
  std::string name;
  std::string launched_by;  // These two are filled only if the rows are grouped by launch.
  LaunchShape shape;
  TimeStats time;
  WorkSum work;
  TensorCoreUse tensor_cores = TensorCoreUse::kNo;
  double blocks_per_sm = 0;  // These two are plain means over the calls.
  double occupancy_percent = 0;
  double occupancy_time = 0;  // The sum of occupancy, in percent, times duration.
  double filled_time = 0;     // The sum of duration times the share of multiprocessors that had a block.
};

struct KernelGrouping {
  bool by_launch = false;
  bool launched_only = false;  // Leaves out kernels whose launch was not recorded.
  KernelNames tensor_core_names = KernelNames::current();
  bool launchers_are_operators = false;  // As in kernels.time. Otherwise a range may be one, as in VisualDL.
};

// Sorted by total time, longest first.
std::vector<KernelRow> kernel_table(const Recording& recording, const KernelGrouping& grouping = {});

// The host event that answers for what happened inside `event`: itself, or the operator of which it is a detail.
Index responsible_event(const Recording& recording, Index event);

}  // namespace tilecheck::profile
