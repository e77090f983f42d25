#pragma once

#include <tilecheck/report_data.h>

#include <string_view>

namespace tilecheck {

// Whether it takes a run that records its outputs.
bool is_output_metric(std::string_view name);

std::string describe_error(const Parting& parting);  // "off by 48%, while what the op reads is off by 1%"

}  // namespace tilecheck
