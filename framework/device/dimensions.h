// A dimension that is worked out from others, such as "sequence+past" or "2*batch".
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace tilecheck {

// The names that it uses. A plain number has none.
std::vector<std::string> dimensions_used_by(std::string_view formula);

// It has whole numbers, names, and + - * and /. Throws InputError for anything else, for a name that `known` lacks,
// and for a result that is no size.
std::int64_t work_out_dimension(std::string_view formula, const std::map<std::string, std::int64_t>& known);

}  // namespace tilecheck
