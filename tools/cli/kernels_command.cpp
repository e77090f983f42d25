#include <tilecheck/views.h>

#include "cli/compile_flags.h"
#include "core/text.h"

namespace tilecheck::cli {
namespace {

class Kernels : public Command {
 public:
  std::vector<Flag> flags() override {
    return {
        {"FILE", &file_, "A trace, or the records that PyProf's parse stage prints", "", true},
        {"-c,--columns", &columns_,
         "Of idx, seq, altseq, tid, layer, trace, dir, sub, mod, op, kernel, params, sil, tc, device, stream, grid, "
         "block, flops and bytes",
         "A,B"},
        {"--csv", &csv_, "Print CSV"},
        format_flag(format_)};
  }

  Status run() override {
    const Report report = open(file_, {.format = format_, .warn = warn});
    std::vector<std::string> columns;
    if (!columns_.empty())
      for (const std::string_view column : split(columns_, ',')) columns.emplace_back(column);
    if (report.data().device.figures != Figures::kMeasured)
      note(str_cat("These figures are from ", report.label(), "."));
    if (csv_) {
      print_or_write("-", kernels_csv(report, columns), Content::kForPrograms);
    } else {
      print(kernels_table(report, columns));
    }
    return Status::kPassed;
  }

 private:
  std::string file_, format_, columns_;
  bool csv_ = false;
};

const Registration kKernels({"kernels", "List a trace's kernels with their operators, FLOPs and bytes",
                             "tilecheck kernels trace.json --columns idx,op,kernel,sil,flops,tc --csv",
                             make_command<Kernels>});

}  // namespace
}  // namespace tilecheck::cli
