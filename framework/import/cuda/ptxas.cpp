// What `ptxas -v` prints, alone or among the lines of a build's log.
#include <algorithm>
#include <utility>

#include "core/text.h"
#include "import/cuda/kernel_ops.h"
#include "import/text/scan.h"
#include "report/ops.h"

namespace tilecheck {
namespace {

// Old versions write "40+16 bytes smem" for the kernel's own memory and its parameters.
double shared_bytes(std::string_view usage, const std::string& where) {
  double bytes = 0;
  for (const std::string_view part : split(usage, ','))
    if (contains(part, " bytes smem"))
      for (const std::string_view term : split(until(trim(part), " "), '+'))
        bytes += static_cast<double>(require_count(parse_number(term), where, "shared memory"));
  return bytes;
}

bool ends_in_whole_figure(std::string_view usage) {
  const auto ends = {"registers", "barriers", "smem", "lmem", "]", "size", "textures", "surfaces", "samplers"};
  return std::ranges::any_of(ends, [&](std::string_view end) { return trim(usage).ends_with(end); });
}

class PtxasReader {
 public:
  explicit PtxasReader(const std::string& path) : file_(path) {}

  Report read(const std::string& name) {
    for (; line_ < file_.lines().size(); ++line_) read_line(file_.lines()[line_]);
    if (awaiting_frame_) refuse_cut_file(file_.path(), "the stack frame of " + quote(ops_[*awaiting_frame_].name));
    if (!awaiting_usage_.empty())
      refuse_cut_file(file_.path(), "the registers of " + quote(ops_[awaiting_usage_.back()].name));
    if (ops_.empty())
      throw InputError({file_.path(), "names no kernel", "compile with -Xptxas -v, and keep what goes to stderr"});
    report_.declare_op_type(kKernelOpType).declare_op_type(kFunctionOpType);
    declare_kernel_metrics(report_);
    return Report(std::move(report_.data()), name);
  }

 private:
  void read_line(std::string_view line) {
    if (contains(line, "bytes stack frame")) return read_frame(line);
    if (!contains(line, "ptxas")) return;
    if (contains(line, "ptxas error") || contains(line, "ptxas fatal") || contains(line, "; error "))
      throw InputError({file_.where(line_), "the compilation failed: " + quote(trim(line)), "fix that first"});
    if (const auto rest = after(line, "Compiling entry function ")) {
      if (std::ranges::count(*rest, '\'') % 2 != 0) refuse_cut_file(file_.where(line_), "the end of this line");
      target_ = between(*rest, " for '", "'");
      const std::string symbol(between(*rest, "'", "'"));
      unframed_kernels_[symbol].push_back(ops_.size());
      awaiting_usage_.push_back(ops_.size());
      add_op(symbol, kKernelOpType);
    } else if (const auto symbol = after(line, "Function properties for ")) {
      begin_properties(std::string(trim(*symbol)));
    } else if (const auto usage = after(line, ": Used ")) {
      read_usage(*usage);
    }
  }

  void add_op(const std::string& symbol, const char* type) {
    OpRecord op = kernel_op(symbol, type);
    op.name = names_.take(target_.empty() ? op.name : str_cat(op.name, " on ", target_));
    op.device = target_;
    ops_.push_back(std::move(op));
  }

  void begin_properties(const std::string& symbol) {
    if (awaiting_frame_) refuse_interleaved();
    std::vector<std::size_t>& kernels = unframed_kernels_[symbol];
    if (kernels.empty()) {
      awaiting_frame_ = ops_.size();
      add_op(symbol, kFunctionOpType);
    } else {
      awaiting_frame_ = kernels.back();
      kernels.pop_back();
    }
  }

  void read_frame(std::string_view line) {
    if (!awaiting_frame_) refuse_cut_file(file_.where(line_), "the name of the function that this line is about");
    MetricValues& figures = ops_[*std::exchange(awaiting_frame_, std::nullopt)].metrics;
    figures[kStackMetric] = figure_before(line, " bytes stack frame");
    figures[kSpillStoresMetric] = figure_before(line, " bytes spill stores");
    figures[kSpillLoadsMetric] = figure_before(line, " bytes spill loads");
  }

  void read_usage(std::string_view usage) {
    if (awaiting_usage_.empty()) refuse_cut_file(file_.where(line_), "the name of the kernel that this line is about");
    if (awaiting_usage_.size() > 1) refuse_interleaved();
    if (line_ + 1 == file_.lines().size() && !ends_in_whole_figure(usage))
      refuse_cut_file(file_.where(line_), "the end of this line");
    MetricValues& figures = ops_[awaiting_usage_.back()].metrics;
    awaiting_usage_.pop_back();
    figures[kRegistersMetric] = figure_before(usage, " registers");
    figures[kSharedMetric] = shared_bytes(usage, file_.where(line_));
  }

  // These lines do not name their function, so a guess could give a kernel another's figures.
  [[noreturn]] void refuse_interleaved() const {
    throw InputError({file_.where(line_), "mixes the lines of two compilations, or lacks a line",
                      "build with Ninja, or with `make --output-sync`"});
  }

  double figure_before(std::string_view line, std::string_view marker) const {
    return static_cast<double>(require_count(number_before(line, marker), file_.where(line_), quote(trim(marker))));
  }

  const TextFile file_;
  std::size_t line_ = 0;
  ReportBuilder report_{"ptxas", Figures::kCounted};
  std::vector<OpRecord>& ops_ = report_.compilation().ops;
  UniqueNames names_;
  std::string target_;
  std::map<std::string, std::vector<std::size_t>> unframed_kernels_;  // Positions in `ops_`, by symbol.
  std::vector<std::size_t> awaiting_usage_;
  std::optional<std::size_t> awaiting_frame_;
};

const ImporterRegistration kPtxasImporter({
    .name = "ptxas",
    .summary = "registers and spills, as `ptxas -v` prints them",
    .recognises = [](const FileStart& file) { return file.may_be_log() && contains(file.text, "ptxas info"); },
    .read = [](const SourceFiles& files,
               const OpenOptions& /*options*/) { return PtxasReader(files.paths.front()).read(files.name); },
});

}  // namespace
}  // namespace tilecheck
