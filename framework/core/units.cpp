#include <tilecheck/units.h>

#include <ostream>

#include "core/format.h"

namespace tilecheck {

std::string to_string(Bytes bytes) { return format_bytes(static_cast<double>(bytes.count())); }
std::string to_string(Cycles cycles) { return plural(cycles.count(), "cycle"); }
std::string to_string(Flops flops) { return format_flops(static_cast<double>(flops.count())); }
std::ostream& operator<<(std::ostream& out, Bytes bytes) { return out << to_string(bytes); }
std::ostream& operator<<(std::ostream& out, Cycles cycles) { return out << to_string(cycles); }
std::ostream& operator<<(std::ostream& out, Flops flops) { return out << to_string(flops); }

}  // namespace tilecheck
