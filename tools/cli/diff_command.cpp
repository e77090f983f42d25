#include <tilecheck/diff.h>

#include "cli/compile_flags.h"
#include "cli/diff_flags.h"
#include "core/files.h"
#include "server/page.h"

namespace tilecheck::cli {
namespace {

class DiffCommand : public Command {
 public:
  std::vector<Flag> flags() override {
    return compile_.with_run_flags_after(
        diff_.after({{"OLD", &old_, "A model, executable, report, trace or snapshot", "", true},
                     {"NEW", &new_, "Another", "", true},
                     {"--metric", &queries_, "Compare only this metric, with any filters", "METRIC"},
                     written({"--html", &html_,
                              "Write the viewer's comparison instead, as one file that needs no server", "FILE"})}));
  }

  Status run() override {
    DiffOptions options = diff_.options(queries_);
    options.open = compile_.to_open_options();
    if (!html_.empty()) {
      if (!diff_.format.empty() || !diff_.output.empty())
        throw InputError({"--html", "names the format and the file itself", "leave out --format and --output"});
      const std::string title = file_name(old_) + " and " + file_name(new_);
      print_or_write(html_, server::standalone_page(title, saved_answers(old_, new_, options)), Content::kForPrograms);
      return Status::kPassed;
    }
    diff_.write(diff_files(old_, new_, options));
    return Status::kPassed;
  }

 private:
  std::string old_, new_, html_;
  std::vector<std::string> queries_;
  DiffFlags diff_;
  CompileFlags compile_;
};

const Registration kDiff({"diff", "Show what changed, and which ops account for it",
                          "tilecheck diff old.onnx new.onnx --dim batch=1\n"
                          "tilecheck diff before.json.gz after.json.gz --metric kernels.time --top 20\n"
                          "tilecheck diff main.cbor branch.cbor --html diff.html",
                          make_command<DiffCommand>});

}  // namespace
}  // namespace tilecheck::cli
