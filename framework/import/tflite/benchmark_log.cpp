// What TFLite's benchmark_model prints. A log may hold many runs, each of which is named after its model.
#include <tilecheck/report_builder.h>

#include <algorithm>

#include "core/files.h"
#include "core/text.h"
#include "import/text/scan.h"

namespace tilecheck {
namespace {

struct TfliteRun {
  std::size_t first_line = 0;
  std::string model{};
  std::optional<double> seconds{};  // The mean of one inference.
  std::vector<OpRecord> ops{};
  std::vector<OpTime> op_times{};
};

std::vector<std::string_view> tabbed_cells(std::string_view line) {
  std::vector<std::string_view> cells = split(trim(line), '\t');
  for (std::string_view& cell : cells) cell = trim(cell);
  return cells;
}

class TfliteReader {
 public:
  explicit TfliteReader(const std::string& path) : file_(path) {}

  Report read(const std::string& name) {
    for (; line_ < file_.lines().size(); ++line_) read_line(file_.lines()[line_]);
    if (!runs_.back().seconds)
      refuse_cut_file(file_.where(runs_.back().first_line), "the timings of the run that starts here");
    if (awaits_profile_) refuse_cut_file(file_.path(), "the profile of operators");
    if (!runs_.back().model.empty()) report_.data().model = {.name = runs_.back().model};
    add_ops(runs_.back());
    add_runs();
    return Report(std::move(report_.data()), name);
  }

 private:
  void read_line(std::string_view line) {
    const bool names_model = contains(line, "Graph: ["), has_timings = contains(line, "nference timings in us:");
    const TfliteRun& run = runs_.back();
    const bool has_begun = run.seconds || !run.model.empty();
    if ((contains(line, "STARTING!") && has_begun) || ((names_model || has_timings) && run.seconds)) {
      runs_.push_back({.first_line = line_});
      is_initialisation_ = awaits_profile_ = false;
    }
    if (names_model) runs_.back().model = file_stem(std::string(between(line, "Graph: [", "]")));
    if (has_timings) read_timings(line);
    if (contains(line, "Profiling Info for Benchmark Initialization")) is_initialisation_ = awaits_profile_ = true;
    if (contains(line, "Operator-wise Profiling Info")) is_initialisation_ = false;
    if (contains(line, "= Run Order =") && !is_initialisation_) read_run_order();
  }

  // The figure ends its line, so on an unfinished line it is compared with the run's own mean.
  void read_timings(std::string_view line) {
    std::optional<double> microseconds;
    for (const std::string_view marker : {"Inference (avg):", " Inference:", "no stats:"})
      if (!microseconds) microseconds = number_after(line, marker);
    if (!microseconds || *microseconds <= 0 || (line_ + 1 == file_.lines().size() && *microseconds < latest_mean() / 2))
      refuse_cut_file(file_.where(line_), "the time of an inference");
    runs_.back().seconds = *microseconds / 1e6;
  }

  double latest_mean() const {
    for (std::size_t i = line_; i-- > runs_.back().first_line;)
      if (const auto mean = number_after(file_.lines()[i], " avg=")) return *mean;
    return 0;
  }

  void read_run_order() {
    TfliteRun& run = runs_.back();
    awaits_profile_ = false;
    if (!run.ops.empty()) {
      has_inner_tables_ = true;
      return;
    }
    const std::vector<std::string_view> headings = tabbed_cells(next_table_line());
    const auto column = [&](std::string_view heading) {
      return static_cast<std::size_t>(std::ranges::find(headings, heading) - headings.begin());
    };
    const std::size_t average = column("[avg ms]"), calls = column("[times called]");
    if (average == headings.size())
      throw InputError({file_.where(line_), "has no column '[avg ms]' between tabs", "keep the output's tabs"});
    UniqueNames names;
    for (std::string_view line = next_table_line(); contains(line, "\t"); line = next_table_line()) {
      const std::vector<std::string_view> cells = tabbed_cells(line);
      const auto milliseconds = cells.size() == headings.size() ? parse_number(cells[average]) : std::nullopt;
      if (!milliseconds || *milliseconds < 0) refuse_cut_file(file_.where(line_), "an operator's time");
      const double times = calls < cells.size() ? std::max(parse_number(cells[calls]).value_or(1), 1.0) : 1;
      run.ops.push_back({.name = names.take(output_name(cells.back())), .type = std::string(cells.front())});
      run.op_times.push_back({run.ops.back().name, *milliseconds / 1e3 * times});
    }
  }

  std::string_view next_table_line() {
    // Other tables always follow, so a file that ends here was cut.
    if (++line_ + 1 >= file_.lines().size()) refuse_cut_file(file_.path(), "the end of the profile of operators");
    return file_.lines()[line_];
  }

  // "[conv/Relu6]:4" has the operator's position, which an edit elsewhere would change.
  static std::string_view output_name(std::string_view cell) {
    const std::size_t end = cell.rfind(']');
    return cell.starts_with('[') && end != std::string_view::npos ? cell.substr(1, end - 1) : cell;
  }

  void add_ops(TfliteRun& run) {
    if (run.ops.empty()) return;
    report_.data().only_own_op_types = true;
    // A delegate hides the operators that it took, so only without one does an absent type mean none.
    const auto is_delegate = [](const OpRecord& op) { return contains(to_lower(op.type), "delegate"); };
    if (std::ranges::none_of(run.ops, is_delegate))
      for (const char* type : {"CAST", "DEQUANTIZE", "PAD", "QUANTIZE", "RESHAPE", "TRANSPOSE"})
        report_.declare_op_type(type);
    report_.compilation().ops = std::move(run.ops);
    if (has_inner_tables_)
      report_.data().warnings.emplace_back("the operators inside subgraphs and delegates are not listed");
  }

  void add_runs() {
    UniqueNames names;
    std::vector<std::string>& warnings = report_.data().warnings;
    for (TfliteRun& run : runs_) {
      if (!run.seconds) {
        warnings.push_back(str_cat("the run at line ", run.first_line + 1, " did not finish"));
        continue;
      }
      report_.add_run({.name = names.take(run.model.empty() ? "benchmark" : run.model),
                       .ops = &run == &runs_.back() ? std::move(run.op_times) : std::vector<OpTime>{},
                       .metrics = {{"time.total", *run.seconds}}});
    }
    if (runs_.size() > 1)
      warnings.push_back(
          str_cat("the log has ", runs_.size(), " runs; figures are the last one's, unless [run=NAME] names another"));
  }

  const TextFile file_;
  std::size_t line_ = 0;
  ReportBuilder report_{"tflite", Figures::kMeasured};
  std::vector<TfliteRun> runs_ = std::vector<TfliteRun>(1);
  bool is_initialisation_ = false, awaits_profile_ = false, has_inner_tables_ = false;
};

bool is_tflite_log(const FileStart& file) {
  return file.may_be_log() && (contains(file.text, "nference timings in us:") ||
                               (contains(file.text, "STARTING!") && contains(file.text, "Graph: [")) ||
                               (contains(file.text, "= Run Order =") && contains(file.text, "[node type]")));
}

const ImporterRegistration kTfliteImporter({
    .name = "tflite-benchmark",
    .summary = "the output of TFLite's benchmark_model",
    .recognises = is_tflite_log,
    .read = [](const SourceFiles& files,
               const OpenOptions& /*options*/) { return TfliteReader(files.paths.front()).read(files.name); },
});

}  // namespace
}  // namespace tilecheck
