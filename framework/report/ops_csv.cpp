#include <algorithm>
#include <array>

#include "core/format.h"
#include "core/text.h"
#include "core/text_file.h"
#include "report/ops.h"

namespace tilecheck {
namespace {

// Parameters with columns of their own. N and K serve both convolutions and matrix products, as is the custom.
constexpr std::array kSizeColumns{"N", "C", "H",       "W",      "K",        "P",      "Q",
                                  "R", "S", "padding", "stride", "dilation", "groups", "M"};

// A row leaves out what the rows nested in it show, so that a column can be added up.
std::string own_cell(const OpTree& tree, const OpRecord& op, const OpFigure& figure) {
  const std::optional<double> own = tree.own_figure(op, figure);
  return own ? format_exact(*own) : "";
}

template <class Tag>
std::string own_cell(const OpTree& tree, const OpRecord& op, std::optional<Quantity<Tag>> OpRecord::* member) {
  if (!(op.*member)) return "";
  const OpFigure figure = [member](const OpRecord& each) {
    return each.*member ? std::optional(static_cast<double>((each.*member)->count())) : std::nullopt;
  };
  const double own = *tree.own_figure(op, figure);
  return std::to_string(own == figure(op) ? (op.*member)->count() : static_cast<std::int64_t>(own));
}

std::string ratio(double above, double below) { return below > 0 ? fmt::format("{:.4g}", above / below) : ""; }

std::string share_of_peak(const OpRecord& op, const std::optional<TargetRecord>& target) {
  if (!op.flops || !op.cycles || !target || !target->peak_flops_per_cycle.contains(op.dtype)) return "";
  return ratio(static_cast<double>(op.flops->count()),
               static_cast<double>(op.cycles->count()) * target->peak_flops_per_cycle.at(op.dtype));
}

}  // namespace

std::string ops_as_csv(const Report& report) {
  const Compilation& compilation = report.compilation();
  std::map<std::string_view, double> seconds;
  if (!report.runs().empty())
    for (const OpTime& time : report.runs().back().ops) seconds[time.op] = time.seconds;

  std::vector<std::string> header{"op", "type", "module", "dtype"};
  header.insert(header.end(), kSizeColumns.begin(), kSizeColumns.end());
  header.insert(header.end(), {"other_parameters", "flops", "bytes", "flops_per_byte", "cycles", "share_of_peak",
                               "matrix_unit", "seconds", "figures"});
  for (const MetricInfo& metric : report.data().declared_metrics)
    if (metric.per_op) header.push_back(metric.name);
  const bool nests = std::ranges::any_of(compilation.ops, [](const OpRecord& op) { return !op.parent.empty(); });
  if (nests) header.insert(header.end(), {"parent", "branch"});
  const bool has_kernels = std::ranges::any_of(compilation.ops, [](const OpRecord& op) {
    return !op.kernel.empty() || !op.device.empty() || !op.fallback.empty();
  });
  if (has_kernels) header.insert(header.end(), {"kernel", "device", "fallback", "sources", "location"});

  const OpTree tree(compilation.ops);
  const OpFigure time = [&](const OpRecord& op) {
    return seconds.contains(op.name) ? std::optional(seconds[op.name]) : std::nullopt;
  };
  std::string text = csv_line(header);
  for (const OpRecord& op : compilation.ops) {
    std::vector<std::string> row{op.name, op.type, op.module, op.dtype}, others;
    for (const char* column : kSizeColumns)
      row.push_back(op.parameters.contains(column) ? op.parameters.at(column) : "");
    for (const auto& [key, value] : op.parameters)
      if (std::ranges::find(kSizeColumns, key) == kSizeColumns.end()) others.push_back(key + "=" + value);
    row.insert(
        row.end(),
        {join(others, " "), own_cell(tree, op, &OpRecord::flops), own_cell(tree, op, &OpRecord::bytes),
         op.flops && op.bytes ? ratio(static_cast<double>(op.flops->count()), static_cast<double>(op.bytes->count()))
                              : "",
         own_cell(tree, op, &OpRecord::cycles), share_of_peak(op, compilation.target),
         !op.matrix_unit   ? ""
         : *op.matrix_unit ? "yes"
                           : "no",
         own_cell(tree, op, time), to_string(report.data().device.figures) + (op.at_most ? ", at most" : "")});
    for (const MetricInfo& metric : report.data().declared_metrics)
      if (metric.per_op)
        row.push_back(own_cell(tree, op, [&](const OpRecord& each) {
          return each.metrics.contains(metric.name) ? std::optional(each.metrics.at(metric.name)) : std::nullopt;
        }));
    if (nests) row.insert(row.end(), {op.parent, op.branch});
    if (has_kernels) row.insert(row.end(), {op.kernel, op.device, op.fallback, join(op.sources, " "), op.location});
    text += csv_line(row);
  }
  return text;
}

}  // namespace tilecheck
