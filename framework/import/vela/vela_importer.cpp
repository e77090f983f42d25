// Arm Vela's summary and per-layer tables, and what it printed. Its cycles are its own estimates.
#include <tilecheck/report_builder.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "core/files.h"
#include "core/format.h"
#include "core/text.h"
#include "import/text/table.h"
#include "import/vela/vela_log.h"
#include "report/ops.h"

namespace tilecheck {
namespace {

constexpr const char* kVelaSummaryHeading = "accelerator_configuration";
constexpr const char* kVelaLayersHeading = "NNG Operator";
// Vela's older core counts one pass for the start, one for the NPU's work, and one more for each op on the CPU.
constexpr std::int64_t kVelaPassesOnNpuAlone = 2;
// Its op types that a rule may want none of, under the names of both its cores.
constexpr std::string_view kVelaOpTypes =
    "Add AvgPool Concat Conv2D Conv2DBias DepthwiseConv2D DepthwiseConv2DBias Dequantize FullyConnected MaxPool Mean "
    "MemoryCopy Mul Pad Quantize Relu Rescale Reshape Softmax Sub Transpose";

bool is_vela_summary(const FileStart& file) { return has_headings(file, {kVelaSummaryHeading, "cycles_total"}); }
bool is_vela_layers(const FileStart& file) { return has_headings(file, {kVelaLayersHeading, "Op Cycles"}); }

class VelaReader {
 public:
  Report read(const SourceFiles& files) {
    for (const std::string& path : files.paths) sort_file(path);
    if (summary_.empty() && layers_.empty())
      throw InputError({files.name, "has neither of Vela's tables", "give the folder with its summary CSV"});
    require_one_network();
    report_.data().only_own_op_types = true;
    for (const std::string_view type : split(kVelaOpTypes, ' ')) report_.declare_op_type(std::string(type));
    if (!layers_.empty()) read_layers(HeadedTable(layers_, kVelaLayersHeading));
    if (!summary_.empty()) read_summary(HeadedTable(summary_, kVelaSummaryHeading));
    account_for_cpu_ops();
    return Report(std::move(report_.data()), files.name);
  }

 private:
  void sort_file(const std::string& path) {
    const TextFile file(path);
    const FileStart start{file.text(), file.text()};
    if (is_vela_log(file.text())) {
      log_ = read_vela_log(file);
      return;
    }
    std::string& slot = is_vela_layers(start) ? layers_ : summary_;
    if (!slot.empty())
      throw InputError({path, "is of another compilation than " + file_name(slot), "name the files of one"});
    slot = path;
  }

  // Vela writes NETWORK_summary_SYSTEM.csv and NETWORK_per-layer.csv. Files that were renamed say nothing.
  void require_one_network() const {
    const std::string summary = file_name(summary_), layers = file_name(layers_);
    const std::size_t summary_end = summary.rfind("_summary_"), layers_end = layers.rfind("_per-layer.csv");
    if (summary_end == std::string::npos || layers_end == std::string::npos) return;
    if (summary.substr(0, summary_end) != layers.substr(0, layers_end))
      throw InputError({layers_, "is of another network than " + summary, "name the files of one"});
  }

  // The name comes last, and Vela does not quote its commas.
  static std::string layer_name(const HeadedTable& table, const CsvRow& row) {
    const auto first = table.column("Name");
    if (!first || row.cells.size() <= *first) refuse_cut_file(table.where(row), "the layer's name");
    std::vector parts(row.cells.begin() + static_cast<std::ptrdiff_t>(*first), row.cells.end());
    while (parts.size() > 1 && parts.back().empty()) parts.pop_back();
    return join(parts, std::string(1, table.separator()));
  }

  void read_layers(const HeadedTable& table) {
    knows_targets_ = table.column("Target").has_value();
    if (table.rows().empty() && summary_.empty()) refuse_cut_file(layers_, "any layer");
    UniqueNames names;
    for (const CsvRow& row : table.rows()) {
      const std::string name = layer_name(table, row);
      OpRecord op{.type = std::string(table.cell(row, kVelaLayersHeading)), .device = "npu"};
      if (op.type.empty())
        throw InputError({table.where(row), "is not a layer", "remove the rows that Vela did not write"});
      for (const std::string_view source : split(name, ';')) op.sources.emplace_back(source);
      op.name = names.take(op.sources.front());
      op.parameters["original"] = row.cells.front();
      if (equals_ignoring_case(table.cell(row, "Target"), "CPU")) {
        op.type = row.cells.front();
        op.device = "cpu";
        op.fallback = log_.reason_for(name, op.type);
      } else {
        op.cycles = Cycles{table.count(row, "Op Cycles")};
        op.flops = Flops{2 * table.count(row, "MAC Count")};
        layer_cycles_ += table.number(row, "Op Cycles");
      }
      if (knows_targets_) op.metrics[kFallbackMetric] = op.fallback.empty() ? 0 : 1;
      // Each row gives its share of the network's cycles, which shows whether any row is missing.
      if (op.cycles) share_listed_ += table.number(row, knows_targets_ ? "Network% (cycles)" : "Network%");
      report_.add_op(std::move(op));
    }
    constexpr double kWhole = 100, kRounding = 0.01;
    if (layer_cycles_ > 0 && share_listed_ < kWhole - kRounding)
      refuse_cut_file(layers_,
                      str_cat("the layers that take ", format_number(kWhole - share_listed_), "% of the cycles"));
  }

  void read_summary(const HeadedTable& table) {
    if (table.rows().size() != 1)
      throw InputError({summary_, str_cat("has ", plural(std::ssize(table.rows()), "row"), " of figures, not one"),
                        "use the file as Vela wrote it"});
    const CsvRow& row = table.rows().front();
    Compilation& compilation = report_.compilation();
    const std::string accelerator = replace_all(to_lower(table.cell(row, kVelaSummaryHeading)), "_", "-");
    report_.data().device.name = "vela:" + accelerator;
    for (const char* setting : {"system_config", "memory_mode", "arena_cache_size"})
      compilation.options[setting] = table.cell(row, setting);
    compilation.cycles = Cycles{table.count(row, "cycles_total")};
    // The last cell is the one that a cut shortens unseen, but the time says what it must be.
    const double seconds = table.number(row, "inference_time");
    const double implied = seconds * table.number(row, "core_clock");
    if (table.number(row, "cycles_total") < implied / 2) refuse_cut_file(table.where(row), "the end of cycles_total");
    report_.set_metric("time.total", seconds);
    report_.data().model = {.name = std::string(table.cell(row, "network")), .macs = table.count(row, "nn_macs")};
    constexpr std::string_view kUsed = "_memory_used";
    for (const std::string& heading : table.headings()) {
      if (!to_lower(heading).ends_with(kUsed)) continue;
      const Bytes used{require_count(std::round(table.number(row, heading) * 1024), table.where(row), heading)};
      if (used > Bytes{}) report_.add_memory_space({to_lower(heading.substr(0, heading.size() - kUsed.size())), used});
    }
    const std::int64_t before = table.count(row, "passes_before_fusing"),
                       fused = table.count(row, "passes_after_fusing");
    if (fused < before) passes_show_cpu_ops_ = fused > kVelaPassesOnNpuAlone;
  }

  void account_for_cpu_ops() {
    std::optional<std::int64_t> count = log_.cpu_ops;
    if (knows_targets_) count = std::ranges::count(report_.compilation().ops, "cpu", &OpRecord::device);
    if (!count && passes_show_cpu_ops_ == false) count = 0;
    if (count) {
      report_.declare_metric(fallback_metric(knows_targets_));
      if (!knows_targets_) list_refusals(*count);
    }
    if (count.value_or(0) > 0 || (!count && passes_show_cpu_ops_)) {
      leave_totals_incomplete();
    } else if (!count) {
      report_.data().warnings.emplace_back(
          "Vela's totals leave out any op on the CPU, and these files do not say whether there is one; "
          "open them together with its per-layer table and its printed output");
    }
  }

  void list_refusals(std::int64_t count) {
    report_.set_metric(kFallbackMetric, static_cast<double>(count));
    std::vector<Remark>& remarks = report_.compilation().remarks;
    for (const VelaLog::Refusal& refusal : log_.refusals)
      if (std::ssize(remarks) < count) remarks.push_back({kFallbackMetric, refusal.name, refusal.reason});
  }

  void leave_totals_incomplete() {
    const Compilation& compilation = report_.compilation();
    const auto op = std::ranges::find(compilation.ops, "cpu", &OpRecord::device);
    std::string reason = "Vela's figures leave out the ops that stay on the CPU";
    if (op != compilation.ops.end())
      reason += str_cat(", such as ", quote(op->name), " (", op->type, "), ", op->fallback);
    for (const char* metric : {"cycles.total", "time.total", "flops.total"}) report_.data().incomplete[metric] = reason;
    report_.data().metrics.erase("time.total");
    report_.compilation().cycles.reset();
    if (!report_.data().model) return;
    if (names_product_on_cpu()) {
      report_.data().incomplete["model.macs"] = reason;
      report_.data().model->macs.reset();
    } else if (!knows_targets_ && std::ssize(log_.refusals) < log_.cpu_ops.value_or(INT64_MAX)) {
      report_.data().warnings.emplace_back(
          "model.macs is of the NPU's ops, and these files do not say which ops stay on the CPU; "
          "open them together with Vela's printed output");
    }
  }

  bool names_product_on_cpu() {
    std::vector<std::string> types;
    for (const VelaLog::Refusal& refusal : log_.refusals) types.push_back(refusal.type);
    for (const OpRecord& op : report_.compilation().ops)
      if (op.device == "cpu") types.push_back(op.type);
    const std::string all = to_lower(join(types, " "));
    return std::ranges::any_of(std::array{"conv", "fully", "matmul", "lstm", "rnn", "svdf", "custom"},
                               [&](const char* word) { return contains(all, word); });
  }

  ReportBuilder report_{"vela", Figures::kSimulated};
  std::string summary_, layers_;
  VelaLog log_;
  bool knows_targets_ = false;
  std::optional<bool> passes_show_cpu_ops_;
  double layer_cycles_ = 0, share_listed_ = 0;
};

const ImporterRegistration kVelaImporter({
    .name = "vela",
    .summary = "Arm Vela's summary and per-layer tables",
    .recognises =
        [](const FileStart& file) {
          return is_vela_summary(file) || is_vela_layers(file) || (!file.is_json() && is_vela_log(file.text));
        },
    .read = [](const SourceFiles& files, const OpenOptions& /*options*/) { return VelaReader().read(files); },
    .combines_files = true,
    .joins_parts = true,
});

}  // namespace
}  // namespace tilecheck
