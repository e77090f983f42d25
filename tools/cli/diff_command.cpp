#include "check/diff.h"
#include "cli/load.h"
#include "core/files.h"
#include "core/text.h"
#include "report/query.h"

namespace tilecheck::cli {
namespace {

constexpr std::int64_t kDefaultRows = 8;

class DiffCommand : public Command {
 public:
  std::vector<Flag> flags() override {
    return compile_.with_run_flags_after(
        {{"OLD", &old_, "A model, executable, report, trace or snapshot", "", true},
         {"NEW", &new_, "Another", "", true},
         {"--metric", &queries_, "Compare only this metric, with any filters", "METRIC"},
         {"--top", &rows_, "How many ops to list for each metric (default 8)", "N"},
         {"--format", &format_, "How to print it", "", false, {"text", "markdown", "json"}},
         {"-o,--output", &output_, "Write to this file", "FILE"}});
  }

  Status run() override {
    if (rows_ && *rows_ < 1) throw InputError({.where = "--top", .what = "must be at least 1"});
    for (std::string& query : queries_) query = to_string(parse_query(query));
    const Snapshot before = load(old_);
    const Diff diff = diff_snapshots(before, load(new_));
    if (diff.metrics.empty())
      throw InputError({.what = str_cat(old_, " and ", new_, " have no metric in common"),
                        .fix = "`tilecheck metrics FILE` lists what each has"});
    const DiffFormat format = format_ == "json"       ? DiffFormat::kJson
                              : format_ == "markdown" ? DiffFormat::kMarkdown
                                                      : DiffFormat::kText;
    print_or_write(output_, format_diff(diff, format, rows_.value_or(kDefaultRows), !queries_.empty()));
    return Status::kPassed;
  }

 private:
  Snapshot load(const std::string& path) const {
    if (is_snapshot_file(path)) return narrowed(decode_snapshot(read_file(path), path), path);
    const Report report = load_report(path, compile_);
    try {
      return queries_.empty() ? take_snapshot(report, Coverage::kFull) : take_snapshot(report, queries_);
    } catch (const InputError& error) {
      throw InputError(
          {.where = path + ": " + error.problem().where, .what = error.problem().what, .fix = error.problem().fix});
    }
  }

  Snapshot narrowed(Snapshot snapshot, const std::string& path) const {
    if (queries_.empty()) return snapshot;
    std::vector<std::string> names;
    for (const SnapshotMetric& metric : snapshot.metrics) names.push_back(metric.info.name);
    std::vector<SnapshotMetric> kept;
    for (const std::string& query : queries_) {
      if (snapshot.find(query) == nullptr)
        throw InputError({.where = path, .what = "does not hold " + query, .fix = suggest(query, names)});
      kept.push_back(*snapshot.find(query));
    }
    snapshot.metrics = std::move(kept);
    return snapshot;
  }

  std::string old_, new_, format_, output_;
  std::vector<std::string> queries_;
  std::optional<std::int64_t> rows_;
  CompileFlags compile_;
};

const Registration kDiff({"diff", "Show what changed, and which ops account for it",
                          "tilecheck diff old.onnx new.onnx --dim batch=1\n"
                          "tilecheck diff before.json.gz after.json.gz --metric kernels.time --top 20",
                          make_command<DiffCommand>});

}  // namespace
}  // namespace tilecheck::cli
