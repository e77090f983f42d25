#include <algorithm>

#include "core/files.h"
#include "core/format.h"
#include "core/text.h"
#include "faults/finding/folder.h"
#include "faults/judge.h"

namespace tilecheck::faults {
namespace {

// Runs the command as a driver of one reply, which gives it a driver's time limit and clean-up. The model's path is an
// argument, so it needs no quoting.
constexpr const char* kRunAndReply = R"(sh -c "$1" check "$2" >&2 </dev/null; echo "{\"status\": $?}")";
constexpr std::int64_t kCannotRun = 126, kNotFound = 127, kSignalBase = 128;

std::string with_model_argument(std::string command) {
  for (const char* quoted : {"'{}'", "\"{}\""}) command = replace_all(command, quoted, "{}");
  return replace_all(command, "{}", "\"$1\"");
}

// Such as "AssertionError". It keeps a wrong result from shrinking into a model that the command merely cannot load.
std::string first_word_of_last_line(std::string_view output, const Case& source) {
  const std::string gist = gist_of(output.substr(output.rfind('\n') + 1), names_in(source));
  return gist.substr(0, gist.find(' '));
}

}  // namespace

CommandJudge::CommandJudge(std::string command, Seconds limit) : command_(std::move(command)), limit_(limit) {
  if (command_.find("{}") == std::string::npos)
    throw InputError(
        {.what = "the check " + quote(command_) + " has no {}", .fix = "put {} where the model's path goes"});
}

Ruling CommandJudge::rule(const Specimen& specimen) {
  const TemporaryFolder folder;
  write_model_and_inputs(specimen, folder.path());
  try {
    driver::Process shell({"sh", "-c", kRunAndReply, "sh", with_model_argument(command_), folder / kModelFile},
                          folder.path(), "", -1);
    const Tree reply = Tree::from_json(shell.exchange("", limit_), "the check");
    const std::int64_t status = reply.root()["status"].as_integer();
    const std::string output = shell.last_words();
    if (status == 0) return {};
    if (status == kCannotRun || status == kNotFound)
      throw InputError({command_, "cannot be started:" + output, "name an executable program"});
    return {Failure{status > kSignalBase ? FaultKind::kCrash : FaultKind::kError,
                    str_cat(status, " ", first_word_of_last_line(output, specimen.source)),
                    str_cat("the check exits with status ", status, output)}};
  } catch (const driver::ProcessFailure& failure) {
    if (!failure.timed_out) throw DeviceError({command_, failure.what});
    return {Failure{FaultKind::kHang, "", str_cat("the check takes more than ", format_number(limit_.count()), " s")}};
  }
}

}  // namespace tilecheck::faults
