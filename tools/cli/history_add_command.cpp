#include <tilecheck/history.h>

#include <algorithm>

#include "cli/compile_flags.h"
#include "cli/history_flags.h"
#include "core/format.h"
#include "core/text.h"

namespace tilecheck::cli {
namespace {

class HistoryAdd : public Command {
 public:
  std::vector<Flag> flags() override {
    std::vector<Flag> all = compile_.with_run_flags_after(
        {{"FILE", &files_, "Reports, traces, models, logs, benchmark JSON, CSV, folders of them, or histories to merge",
          "", true},
         {"--db", &database_, "A file, made if absent, or postgresql://... (default $TILECHECK_DB)", "DB"},
         {"--commit", &options_.commit, "The commit that was measured", "SHA"},
         {"--branch", &options_.branch, "Its branch", "NAME"},
         {"--time,--date", &options_.time, "When; the default is the file's own date, or else now", "DATE"},
         {"--model", &options_.model, "The model's name, in place of the file's", "NAME"},
         {"--config", &options_.config, "The configuration, in place of a report's target, shapes and options", "TEXT"},
         {"--tag", &tags_, "Part of each series' key, such as board=evb3", "NAME=VALUE"},
         {"--tool-version", &versions_, "Recorded, and shown at each change", "NAME=VERSION"},
         {"--log-format", &options_.log_format, "A file of patterns for reading logs, or cvitek", "FILE"},
         {"--higher-is-better", &options_.higher_is_better, "For these metrics", "GLOB"},
         {"--lower-is-better", &options_.lower_is_better, "For these metrics", "GLOB"},
         {"--exact", &options_.exact, "These metrics have no noise", "GLOB"},
         {"--noisy", &options_.noisy, "These metrics vary from run to run", "GLOB"},
         {"--allow-skipped", &allow_skipped_, "Store the figures of a trace whose trace.skipped is at most this", "N"},
         {"--keep-reports", &options_.keep_reports, "Store each report whole, to diff and view it later"},
         {"--dry-run", &dry_run_, "List what matched, and store nothing"}});
    std::ranges::find(all, "--device", &Flag::names)->help =
        "The device that a log or table is from, or to compile a model for";
    return all;
  }

  Status run() override {
    options_.tags = parse_labels(tags_, "--tag");
    options_.versions = parse_labels(versions_, "--tool-version");
    options_.allow_skipped = allow_skipped_.value_or(0);
    options_.device = compile_.device;
    options_.open = compile_.to_open_options();
    if (dry_run_)
      list();
    else
      store();
    return Status::kPassed;
  }

 private:
  void list() const {
    const HistoryPreview preview = History::preview(files_, options_);
    for (const std::string& line : preview.notes) note(line);
    print(preview.text);
  }

  void store() const {
    const HistoryAdded added = open_history(database_).add_files(files_, options_);
    for (const std::string& line : added.notes) note(line);
    print(str_cat("Stored ", plural(added.new_runs, "run"), " in ", without_password(database_),
                  added.known_runs > 0 ? str_cat("; it already had ", added.known_runs) : "", ".\n"));
  }

  std::vector<std::string> files_, tags_, versions_;
  std::string database_ = default_history();
  std::optional<std::int64_t> allow_skipped_;
  bool dry_run_ = false;
  CompileFlags compile_;
  HistoryAddOptions options_;
};

const Registration kHistoryAdd({"history add", "Store results, or merge other histories",
                                "tilecheck history add --db perf.db --commit $SHA --tag board=evb3 reports/*.cbor\n"
                                "tilecheck history add --log-format board.format --dry-run daily/",
                                make_command<HistoryAdd>});

}  // namespace
}  // namespace tilecheck::cli
