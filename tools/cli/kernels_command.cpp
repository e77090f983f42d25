#include <algorithm>

#include "cli/load.h"
#include "core/format.h"
#include "core/text.h"
#include "core/text_file.h"
#include "profile/analysis/pyprof_columns.h"
#include "profile/derive.h"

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
        {"--csv", &csv_, "Print CSV"}};
  }

  Status run() override {
    const Report report = load_report(file_, {});
    const auto timeline = profile::timeline_of(report);
    const std::vector<std::string_view> columns = split(columns_, ',');
    std::vector<std::vector<std::string>> rows;
    for (const Recording& recording : timeline->recordings) {
      const auto own = profile::pyprof_table(recording, {columns.begin(), columns.end()});
      rows.insert(rows.end(), own.begin() + (rows.empty() ? 0 : 1), own.end());
    }
    if (rows.size() == 1) throw InputError({file_, "has no kernels", "record the device's activity too"});
    if (report.data().device.figures != Figures::kMeasured)
      note(str_cat("These figures are from ", report.label(), "."));
    std::string text = csv_ ? "" : format_table(rows, std::string(columns.size(), 'l'), "");
    for (std::size_t i = 0; csv_ && i < rows.size(); ++i) {
      std::ranges::replace(rows[i], std::string("-"), std::string());
      text += csv_line(rows[i]);
    }
    print(text);
    return Status::kPassed;
  }

 private:
  std::string file_;
  std::string columns_{profile::kDefaultPyProfColumns};
  bool csv_ = false;
};

const Registration kKernels({"kernels", "List a trace's kernels with their operators, FLOPs and bytes",
                             "tilecheck kernels trace.json --columns idx,op,kernel,sil,flops,tc --csv",
                             make_command<Kernels>});

}  // namespace
}  // namespace tilecheck::cli
