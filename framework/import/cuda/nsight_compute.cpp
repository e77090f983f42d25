// Nsight Compute's CSV. It replays each launch apart, so there are kernels and their figures but no timeline.
#include <algorithm>
#include <array>
#include <cmath>

#include "core/text.h"
#include "import/cuda/kernel_ops.h"
#include "import/text/table.h"
#include "report/ops.h"

namespace tilecheck {
namespace {

enum class NcuFigure : std::uint8_t {
  kSeconds,
  kRegisters,
  kStaticShared,
  kDynamicShared,
  kOccupancy,
  kOccupancyLimit
};

struct NcuFigureNames {
  NcuFigure figure;
  std::string_view label, counter, unit;  // The unit is without a prefix and without what follows a '/'.
};

constexpr auto kNcuFigures = std::to_array<NcuFigureNames>({
    {NcuFigure::kSeconds, "Duration", "gpu__time_duration.sum", "second"},
    {NcuFigure::kRegisters, "Registers Per Thread", "launch__registers_per_thread", "register"},
    {NcuFigure::kStaticShared, "Static Shared Memory Per Block", "launch__shared_mem_per_block_static", "byte"},
    {NcuFigure::kDynamicShared, "Dynamic Shared Memory Per Block", "launch__shared_mem_per_block_dynamic", "byte"},
    {NcuFigure::kOccupancy, "Achieved Occupancy", "sm__warps_active.avg.pct_of_peak_sustained_active", "%"},
    {NcuFigure::kOccupancyLimit, "Theoretical Occupancy", "sm__maximum_warps_per_active_cycle_pct", "%"},
});

// Its prefixes are decimal, those of bytes too.
std::optional<double> ncu_scale(std::string_view written, std::string_view base) {
  static const std::map<std::string_view, double> kPrefixes{{"", 1},    {"n", 1e-9}, {"u", 1e-6}, {"m", 1e-3},
                                                            {"K", 1e3}, {"M", 1e6},  {"G", 1e9}};
  std::string unit(until(written, "/"));
  if (base == "%") return unit == base ? std::optional(0.01) : std::nullopt;
  if (base == "register" && unit.empty()) return 1;
  if (base == "second" && unit.ends_with('s')) unit += "econd";
  if (!unit.ends_with(base)) return std::nullopt;
  const auto prefix = kPrefixes.find(std::string_view(unit).substr(0, unit.size() - base.size()));
  return prefix == kPrefixes.end() ? std::nullopt : std::optional(prefix->second);
}

// The files that its window exports write "name [unit]".
std::string_view without_unit(std::string_view heading) { return trim(until(heading, "[")); }

bool is_transposed_ncu(std::string_view text) {
  const std::string unquoted = replace_all(text, "\"", "");
  const std::string_view first_id =
      until(std::string_view(unquoted).substr(std::min<std::size_t>(3, unquoted.size())), ",;\t\n");
  return unquoted.starts_with("ID") && parse_integer(first_id) && contains(unquoted, "\nFunction Name");
}

bool is_ncu_csv(const FileStart& file) {
  return file.may_be_log() && (has_headings(file, {"ID", "Process Name", "Kernel Name"}) ||
                               has_headings(file, {"ID", "Function Name", "__"}) || is_transposed_ncu(file.text) ||
                               contains(file.text, "==PROF== Connected to process"));
}

class NcuReader {
 public:
  explicit NcuReader(const std::string& path) : path_(path), table_(path, heading_to_find(path)) {}

  Report read(const std::string& name) {
    if (table_.column("Metric Name")) {
      read_row_per_metric();
    } else if (table_.column("Kernel Name") || table_.column("Function Name")) {
      read_row_per_launch();
    } else {
      read_column_per_launch();
    }
    if (launches_.empty()) refuse_cut_file(path_, "any launch");
    return make_report(name);
  }

 private:
  struct Launch {
    std::string kernel;
    std::map<NcuFigure, double> figures;
  };

  // Also refuses output that holds no table, or not all of one.
  static std::string_view heading_to_find(const std::string& path) {
    const TextFile file(path);
    for (std::size_t i = 0; i < file.lines().size(); ++i)
      if (file.lines()[i].starts_with("==ERROR=="))
        throw InputError({file.where(i), "the profiler failed: " + quote(file.lines()[i]), "fix that first"});
    if (is_transposed_ncu(trim(file.text()))) return "ID";
    const std::string lower = to_lower(file.text());
    for (const std::string_view heading : {"kernel name", "function name"})
      if (contains(lower, heading)) return heading;
    throw InputError({path, "holds no table of kernels", "run ncu with --csv, and check that it profiled some"});
  }

  static bool is_chatter(const CsvRow& row) { return row.cells.front().starts_with("=="); }

  Launch& launch_with(std::string_view id, const CsvRow& row) {
    return launches_[require_count(table_.number_in(id, row, "ID"), table_.where(row), "'ID'")];
  }

  void take(Launch& launch, std::string_view name, std::string_view unit, std::string_view text, const CsvRow& row) {
    if (equals_ignoring_case(name, "Device Name")) hardware_ = text;
    const bool is_better_name =
        equals_ignoring_case(name, "Kernel Name") || equals_ignoring_case(name, "Demangled Name");
    if (is_better_name || (launch.kernel.empty() && equals_ignoring_case(name, "Function Name"))) launch.kernel = text;
    const auto* known = std::ranges::find_if(kNcuFigures, [&](const NcuFigureNames& names) {
      return equals_ignoring_case(name, names.label) || equals_ignoring_case(name, names.counter);
    });
    if (known == kNcuFigures.end()) return;
    if (text.empty() && &row == &table_.rows().back() && row.cells.back().empty())
      refuse_cut_file(table_.where(row), "the end of this row");
    if (text.empty() || text == "n/a" || text == "nan") return;
    const auto scale = ncu_scale(unit, known->unit);
    if (!scale)
      throw InputError({table_.where(row), str_cat(quote(name), " has the unknown unit ", quote(unit)),
                        "export with --print-units base"});
    // A count of instances may follow, as in "32 {1}".
    launch.figures[known->figure] = table_.number_in(trim(until(text, "{")), row, name) * *scale;
  }

  void read_row_per_metric() {
    const std::size_t value_column = table_.column("Metric Value").value_or(SIZE_MAX);
    for (const CsvRow& row : table_.rows()) {
      if (is_chatter(row)) continue;
      // A spreadsheet may drop the empty cells at a row's end, but not a metric's name or a rule's.
      if (row.cells.size() <= value_column && &row == &table_.rows().back())
        refuse_cut_file(table_.where(row), "the end of this row");
      Launch& launch = launch_with(table_.cell(row, "ID"), row);
      launch.kernel = table_.cell(row, "Kernel Name");
      take(launch, table_.cell(row, "Metric Name"), table_.cell(row, "Metric Unit"), table_.cell(row, "Metric Value"),
           row);
    }
  }

  void read_row_per_launch() {
    const std::vector<std::string>& headings = table_.headings();
    std::vector<std::string_view> units;
    for (const std::string& heading : headings) units.push_back(between(heading, "[", "]"));
    for (const CsvRow& row : table_.rows()) {
      if (is_chatter(row)) continue;
      if (launches_.empty() && table_.cell(row, "ID").empty()) {
        std::copy_n(row.cells.begin(), std::min(row.cells.size(), units.size()), units.begin());
        continue;
      }
      if (row.cells.size() < headings.size()) refuse_cut_file(table_.where(row), "the end of this row");
      Launch& launch = launch_with(table_.cell(row, "ID"), row);
      for (std::size_t i = 0; i < headings.size(); ++i)
        take(launch, without_unit(headings[i]), units[i], row.cells[i], row);
    }
  }

  void read_column_per_launch() {
    const std::vector<std::string>& ids = table_.headings();
    for (const CsvRow& row : table_.rows()) {
      const std::string& label = row.cells.front();
      for (std::size_t i = 1; i < std::min(ids.size(), row.cells.size()); ++i)
        if (!ids[i].empty())
          take(launch_with(ids[i], row), without_unit(label), between(label, "[", "]"), row.cells[i], row);
    }
  }

  static MetricValues op_figures(const std::map<NcuFigure, double>& figures) {
    MetricValues values;
    for (const auto& [figure, metric] :
         {std::pair(NcuFigure::kRegisters, kRegistersMetric), std::pair(NcuFigure::kOccupancy, kOccupancyMetric),
          std::pair(NcuFigure::kOccupancyLimit, kOccupancyLimitMetric)})
      if (figures.contains(figure)) values[metric] = figures.at(figure);
    if (figures.contains(NcuFigure::kStaticShared) && figures.contains(NcuFigure::kDynamicShared))
      values[kSharedMetric] = std::round(figures.at(NcuFigure::kStaticShared) + figures.at(NcuFigure::kDynamicShared));
    return values;
  }

  Report make_report(const std::string& name) {
    ReportBuilder report("nsight-compute", Figures::kMeasured);
    report.data().device.hardware = hardware_;
    report.compilation().ops.reserve(launches_.size());
    RunRecord run{.name = "replay"};
    UniqueNames names;
    for (const auto& [id, launch] : launches_) {
      if (launch.kernel.empty()) refuse_cut_file(path_, str_cat("the kernel's name of launch ", id));
      OpRecord op = kernel_op(launch.kernel, kKernelOpType);
      op.name = names.take(op.sources.front());
      op.kernel = demangle(launch.kernel);
      op.metrics = op_figures(launch.figures);
      if (launch.figures.contains(NcuFigure::kSeconds))
        run.ops.push_back({op.name, launch.figures.at(NcuFigure::kSeconds)});
      report.add_op(std::move(op));
    }
    if (!run.ops.empty()) report.add_run(std::move(run));
    declare_kernel_metrics(report);
    return Report(std::move(report.data()), name);
  }

  std::string path_;
  const HeadedTable table_;
  std::map<std::int64_t, Launch> launches_;
  std::string hardware_;
};

const ImporterRegistration kNcuImporter({
    .name = "ncu",
    .summary = "a CSV table of Nsight Compute",
    .recognises = is_ncu_csv,
    .read = [](const SourceFiles& files,
               const OpenOptions& /*options*/) { return NcuReader(files.paths.front()).read(files.name); },
});

}  // namespace
}  // namespace tilecheck
