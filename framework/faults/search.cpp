#include "faults/search.h"

#include <array>

#include "core/text.h"

namespace tilecheck {

std::string to_string(FaultKind kind) {
  return std::array{"wrong", "error", "crash", "hang"}.at(static_cast<int>(kind));
}

std::string FaultSearch::message() const {
  constexpr std::size_t kMostTypesListed = 10;
  std::string text;
  for (const Finding& finding : findings)
    text += str_cat(finding.folder, ": ", to_string(finding.kind), ", on ",
                    finding.op_types.size() > kMostTypesListed ? str_cat(finding.op_types.size(), " ops")
                                                               : join(finding.op_types, ", "),
                    finding.pass.empty() ? "" : ", first after pass " + quote(finding.pass), "\n  ",
                    replace_all(trim(finding.detail), "\n", "\n  "), "\n");
  for (const Finding& finding : known) text += str_cat(finding.folder, ": known, and still there\n");
  return text + summary;
}

namespace faults {

Seconds time_limit(const Suspect& suspect, Seconds otherwise) {
  const Seconds limit{suspect.timeout_seconds.value_or(otherwise.count())};
  if (!(limit.count() > 0)) throw InputError({.what = "the time limit must be above 0 seconds"});
  return limit;
}

Margin margin_for(const Suspect& suspect, const Margin& otherwise) {
  if (!suspect.tolerance) return otherwise;
  if (!(suspect.tolerance->relative >= 0 && suspect.tolerance->absolute >= 0))
    throw InputError({.what = "a tolerance cannot be negative"});
  return {*suspect.tolerance};
}

void say(const Suspect& suspect, const std::string& progress) {
  if (suspect.progress) suspect.progress(progress);
}

bool is_repeatable(Judge& judge, const Specimen& specimen, const Failure& failure) {
  for (int again = 0; again < 2; ++again)
    if (const Ruling ruling = judge.rule(specimen); !ruling.failure || !ruling.failure->is_like(failure)) return false;
  return true;
}

}  // namespace faults
}  // namespace tilecheck
