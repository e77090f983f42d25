#include <tilecheck/diff.h>

#include "cli/compile_flags.h"
#include "core/files.h"
#include "server/page.h"

namespace tilecheck::cli {
namespace {

class DiffCommand : public Command {
 public:
  std::vector<Flag> flags() override {
    return compile_.with_run_flags_after(
        {{"OLD", &old_, "A model, executable, report, trace or snapshot", "", true},
         {"NEW", &new_, "Another", "", true},
         {"--metric", &queries_, "Compare only this metric, with any filters", "METRIC"},
         {"--top", &rows_, "How many ops to list for each metric (default 8)", "N"},
         {"--format", &format_, "How to print it", "", false, {"text", "markdown", "json"}},
         written({"-o,--output", &output_, "Write to this file", "FILE"}),
         written(
             {"--html", &html_, "Write the viewer's comparison instead, as one file that needs no server", "FILE"})});
  }

  Status run() override {
    if (rows_ && *rows_ < 1) throw InputError({.where = "--top", .what = "must be at least 1"});
    DiffOptions options{.metrics = queries_, .open = compile_.to_open_options()};
    if (rows_) options.most_ops = *rows_;
    if (!html_.empty()) {
      if (!format_.empty() || !output_.empty())
        throw InputError({"--html", "names the format and the file itself", "leave out --format and --output"});
      const std::string title = file_name(old_) + " and " + file_name(new_);
      print_or_write(html_, server::standalone_page(title, saved_answers(old_, new_, options)), Content::kForPrograms);
      return Status::kPassed;
    }
    if (format_ == "json") options.format = DiffFormat::kJson;
    if (format_ == "markdown") options.format = DiffFormat::kMarkdown;
    print_or_write(output_, diff_files(old_, new_, options),
                   format_ == "json" ? Content::kForPrograms : Content::kForPeople);
    return Status::kPassed;
  }

 private:
  std::string old_, new_, format_, output_, html_;
  std::vector<std::string> queries_;
  std::optional<std::int64_t> rows_;
  CompileFlags compile_;
};

const Registration kDiff({"diff", "Show what changed, and which ops account for it",
                          "tilecheck diff old.onnx new.onnx --dim batch=1\n"
                          "tilecheck diff before.json.gz after.json.gz --metric kernels.time --top 20\n"
                          "tilecheck diff main.cbor branch.cbor --html diff.html",
                          make_command<DiffCommand>});

}  // namespace
}  // namespace tilecheck::cli
