// The outcome of many checks, and its forms for a terminal and for CI.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#pragma GCC visibility push(default)
namespace tilecheck {

enum class Outcome : std::uint8_t {
  kPassed,
  kFailed,
  kBadInput,       ///< The check could not be made: a wrong rule, file or option, or too little evidence.
  kDeviceFailed,   ///< The device is unavailable or broke, which says nothing about the model.
  kInternalError,  ///< A bug in tilecheck stopped the check.
};

struct CaseResult {
  std::string name{};
  Outcome outcome = Outcome::kPassed;
  std::string message{};  ///< The first line stands alone; the others explain it.
  bool notable = false;   ///< A pass that is worth a reader's time, such as an improvement.
};

/// The checks on one subject: a report, a model on a device, or a model's series.
struct SuiteResult {
  std::string name{};
  std::vector<CaseResult> cases{};
};

/// The gravest outcome: a bug, then bad input, a device's failure and a failed check. No check at all is bad input.
Outcome overall_outcome(const std::vector<SuiteResult>& suites);
int count_of(const std::vector<SuiteResult>& suites, Outcome outcome);
std::string tally_line(const std::vector<SuiteResult>& suites);  ///< "3 passed, 1 failed"

/// For a terminal. `brief` leaves out the passes that are not notable.
std::string to_text(const SuiteResult& suite, bool brief = false);
std::string to_junit(const std::vector<SuiteResult>& suites);
/// Failures come first. Cut to the size of a GitHub comment, with a note of what was left out.
std::string to_markdown(const std::vector<SuiteResult>& suites, const std::string& title);

}  // namespace tilecheck
#pragma GCC visibility pop
