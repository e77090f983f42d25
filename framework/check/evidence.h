// Whether a report holds enough to be judged. Without these checks, less evidence would make a pass more likely.
#pragma once

#include "check/rule.h"
#include "check/snapshot.h"
#include "report/shortfall.h"

namespace tilecheck {

bool is_rule_on_loss(const Rule& rule);  // On trace.skipped.
// What a trace lost, or "" if it lost nothing.
std::string describe_loss(const Report& report);
// Throws InputError if a trace lost something, unless one of the rules is a fixed limit on all its loss, and holds.
void require_whole_evidence(const Report& report, const std::vector<Rule>& rules = {});
void require_whole_baseline(const Report& baseline, const std::vector<Rule>& rules);
void require_whole_baseline(const Snapshot& baseline, const std::vector<Rule>& rules);

// What a count or a total asks about that the report has no trace of at all.
struct Absence {
  // The first filter that names an op, module, kernel or type that is nowhere. An op type that the model had before it
  // was compiled counts as there. With no filter, the report has none of the things counted.
  std::optional<Filter> filter{};
  double least = 1;  // The value that the smallest trace of it would give.

  bool is_of_type() const { return filter && filter->key == "type"; }
  std::string describe() const;  // "Nothing matches op=ff9"
};

std::optional<Absence> find_absence(const Report& report, const Query& query);
// Throws InputError if a negated filter names something that is nowhere. A sum would then be too high for a minimum.
void require_exclusions_to_match(const Report& report, const Query& query);
// In "no Cast in this module", the module is where to look and not what to look for. Throws InputError if a count is
// zero because its module or op is nowhere, although there are such things elsewhere.
void require_places_to_exist(const Report& report, const Query& query);
[[noreturn]] void refuse_absence(const Report& report, const Query& query, const Absence& absence);

}  // namespace tilecheck
