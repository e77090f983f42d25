#include "report/shortfall.h"

#include <algorithm>

#include "core/format.h"
#include "core/text.h"

namespace tilecheck {

bool knows_capacity(const Report& report) {
  if (!report.data().compilation) return false;
  const Compilation& compilation = report.compilation();
  return !compilation.fits || compilation.tiles ||
         std::ranges::any_of(compilation.memory_spaces, [](const MemorySpace& s) { return s.capacity.has_value(); });
}

std::vector<Shortfall> find_shortfalls(const ReportData& report) {
  std::vector<Shortfall> shortfalls;
  if (!report.compilation) return shortfalls;
  const Compilation& compilation = *report.compilation;
  if (compilation.tiles && compilation.target->bytes_per_tile > Bytes{}) {
    const std::vector<Bytes>& tiles = compilation.tiles->with_gaps;
    const auto fullest = std::ranges::max_element(tiles);
    if (*fullest > compilation.target->bytes_per_tile)
      shortfalls.push_back({{"memory.max_tile"},
                            str_cat("on tile ", fullest - tiles.begin()),
                            *fullest,
                            compilation.target->bytes_per_tile});
  }
  for (const MemorySpace& space : compilation.memory_spaces)
    if (space.capacity && space.peak > *space.capacity)
      shortfalls.push_back({{"memory.peak", {{"space", space.name}}}, "in " + space.name, space.peak, *space.capacity});
  return shortfalls;
}

std::string to_string(const Shortfall& shortfall) {
  return str_cat("it needs ", shortfall.needed, " ", shortfall.place, " and has ", shortfall.capacity, ", which is ",
                 format_count((shortfall.needed - shortfall.capacity).count()), " B too little");
}

}  // namespace tilecheck
