// What trtexec prints.
#pragma once

#include <tilecheck/report_data.h>

#include "import/text/scan.h"

namespace tilecheck {

// Of the last run in a log.
struct TrtexecLog {
  int runs = 0;
  std::string model, hardware, version;
  MetricValues times, memory;
  std::vector<OpTime> layers;  // From --dumpProfile, which leaves out those that took no time.
};

bool is_trtexec_log(std::string_view text);
// Throws InputError if that run failed or stops short.
TrtexecLog read_trtexec_log(const TextFile& file);

}  // namespace tilecheck
