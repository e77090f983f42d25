#include "cli/history_flags.h"

#include "core/environment.h"
#include "core/text.h"

namespace tilecheck::cli {
namespace {

const Registration kHistory({"history", "Keep results over time, and fail on real regressions",
                             "tilecheck history add --db perf.db --commit $SHA reports/*.cbor\n"
                             "tilecheck history gate --db perf.db --junit gate.xml",
                             nullptr});

}  // namespace

std::string default_history() { return environment("TILECHECK_DB"); }

History open_history(const std::string& address) {
  if (address.empty())
    throw InputError({.what = "--db is required", .fix = "name a file or postgresql://..., or set TILECHECK_DB"});
  return History(address);
}

std::vector<Flag> HistoryFlags::before(const std::vector<Flag>& own) {
  std::vector<Flag> flags{{"--db", &database, "The history: a file or postgresql://... (default $TILECHECK_DB)", "DB"},
                          {"--model", &partial.model, "Only these models", "GLOB"},
                          {"--metric", &partial.metric, "Only these metrics, minor ones included", "GLOB"},
                          {"--device", &partial.device, "Only these devices", "GLOB"},
                          {"--tag", &tags, "Only series with this tag", "NAME=GLOB"},
                          {"--branch", &partial.branch, "This branch, not that of the newest run", "NAME"},
                          {.names = "--commit",
                           .target = &partial.commit,
                           .help = "As of this commit",
                           .value_name = "SHA",
                           .may_be_empty = false}};
  flags.insert(flags.end(), own.begin(), own.end());
  return flags;
}

HistorySelection HistoryFlags::selection() const {
  HistorySelection result = partial;
  result.tags = parse_labels(tags, "--tag");
  return result;
}

std::map<std::string, std::string> parse_labels(const std::vector<std::string>& entries, const std::string& flag) {
  std::map<std::string, std::string> labels;
  for (const std::string_view entry : entries) {
    const std::size_t equals = entry.find('=');
    if (equals == std::string_view::npos || trim(entry.substr(0, equals)).empty())
      throw InputError({.where = flag, .what = "expected NAME=VALUE, found " + quote(entry)});
    labels[std::string(trim(entry.substr(0, equals)))] = trim(entry.substr(equals + 1));
  }
  return labels;
}

}  // namespace tilecheck::cli
