#include "cli/result_files.h"

namespace tilecheck::cli {

std::vector<Flag> ResultFiles::after(std::vector<Flag> own) {
  own.insert(own.end(), {written({"--junit", &junit, "Write the results as JUnit XML", "FILE"}),
                         written({"--markdown", &markdown, "Write a summary in Markdown", "FILE"})});
  return own;
}

Status ResultFiles::write(const std::vector<SuiteResult>& results, const std::string& title) const {
  if (!junit.empty()) print_or_write(junit, to_junit(results));
  if (!markdown.empty()) print_or_write(markdown, to_markdown(results, title));
  switch (overall_outcome(results)) {
    case Outcome::kPassed: return Status::kPassed;
    case Outcome::kFailed: return Status::kFailed;
    case Outcome::kBadInput: return Status::kBadInput;
    case Outcome::kDeviceFailed: return Status::kDeviceFailed;
    case Outcome::kInternalError: break;
  }
  return Status::kOurBug;
}

}  // namespace tilecheck::cli
