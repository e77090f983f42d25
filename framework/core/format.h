// Figures as people read them.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace tilecheck {

std::string format_count(std::int64_t count);              // "1,472"
std::string format_number(double value);                   // "1,472" if whole, else four significant digits
std::string format_bytes(double bytes);                    // "118.4 KiB"
std::string format_seconds(double seconds);                // "3.21 ms"
std::string format_flops(double flops);                    // "1.81 GFLOP"
std::string format_percent(double fraction);               // "41.2%"
std::string format_exact(double value);                    // The shortest text that reads back as the same value.
std::string plural(std::int64_t count, const char* noun);  // "1 op", "3 ops"

// Lays rows out in columns two spaces apart. `alignment` has an 'l' or 'r' for each column.
std::string format_table(const std::vector<std::vector<std::string>>& rows, const std::string& alignment,
                         const std::string& indent = "  ");

}  // namespace tilecheck
