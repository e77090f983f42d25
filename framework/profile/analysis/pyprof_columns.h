// A row for each kernel of any trace, in PyProf's columns.
#pragma once

#include <string>
#include <vector>

#include "report/timeline/timeline.h"

namespace tilecheck::profile {

inline constexpr std::string_view kDefaultPyProfColumns = "idx,dir,sub,mod,op,kernel,params,sil";

// The headers, then the kernels in the order in which they started. What is not known is `-`.
// Throws InputError for a column that PyProf lacks.
std::vector<std::vector<std::string>> pyprof_table(const Recording& recording, const std::vector<std::string>& columns);

}  // namespace tilecheck::profile
