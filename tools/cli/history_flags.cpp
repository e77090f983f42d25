#include "cli/history_flags.h"

namespace tilecheck::cli {
namespace {

const Registration kHistory({"history", "Keep results over time, and fail on real regressions",
                             "tilecheck history add --db perf.db --commit $SHA reports/*.cbor\n"
                             "tilecheck history gate --db perf.db --junit gate.xml",
                             nullptr});

}  // namespace

std::vector<Flag> HistoryFlags::before(const std::vector<Flag>& own, bool needs_database) {
  std::vector<Flag> flags{{"--db", &database, "The history", "FILE", needs_database},
                          {"--model", &partial.model, "Only these models", "GLOB"},
                          {"--metric", &partial.metric, "Only these metrics, minor ones included", "GLOB"},
                          {"--device", &partial.device, "Only these devices", "GLOB"},
                          {"--tag", &tags, "Only series with this tag", "NAME=GLOB"},
                          {"--branch", &partial.branch, "This branch, not that of the newest run", "NAME"},
                          {"--commit", &partial.commit, "As of this commit", "SHA"}};
  flags.insert(flags.end(), own.begin(), own.end());
  return flags;
}

history::Selection HistoryFlags::selection() const {
  history::Selection result = partial;
  result.tags = history::parse_labels(tags, "--tag");
  return result;
}

}  // namespace tilecheck::cli
