// It brings no script and no text colour, so it suits any notebook and theme.
#include <tilecheck/views.h>

#include <algorithm>
#include <array>

#include "check/snapshot.h"
#include "core/format.h"
#include "core/text.h"
#include "report/metrics.h"

namespace tilecheck {
namespace {

constexpr std::size_t kMostCostliest = 10;
// The first of these that a report has says what is costly.
constexpr std::array kCostMetrics{"cycles.total",   "kernels.time", "time.total",
                                  "operators.time", "flops.total",  "bytes.total"};

std::string text_cell(std::string_view text) { return "<td style=\"text-align:left\">" + escape_xml(text) + "</td>"; }
std::string figure_cell(std::string_view text) {
  return "<td style=\"text-align:right\">" + escape_xml(text) + "</td>";
}

std::string bar_cell(double share) {
  return fmt::format(R"(<td style="width:8em"><div style="width:{:.0f}%;height:.8em;background:#4c8bd9"></div></td>)",
                     100 * std::clamp(share, 0.0, 1.0));
}

std::string leading_figures(const Report& report, const MetricValues& metrics) {
  std::string rows;
  for (const auto& entry : metrics) {
    if (!is_leading(entry.first, metrics) && !entry.first.starts_with("model.")) continue;
    const Measurement found = evaluate(report.data(), parse_query(entry.first), Detail::kValue);
    rows += str_cat("<tr>", text_cell(entry.first), figure_cell(format_measurement(found)), "</tr>");
  }
  for (const auto& [name, reason] : report.data().incomplete)
    rows += str_cat("<tr>", text_cell(name), text_cell("incomplete: " + reason), "</tr>");
  return "<table>" + rows + "</table>";
}

std::string costliest_parts(const Report& report, const MetricValues& metrics) {
  const auto* metric = std::ranges::find_if(kCostMetrics, [&](const char* name) { return metrics.contains(name); });
  if (metric == kCostMetrics.end()) return "";
  Measurement cost = report.measure(*metric);
  if (cost.parts.empty() || cost.parts.front().value <= 0) return "";
  cost.parts.resize(std::min(cost.parts.size(), kMostCostliest));
  std::string rows;
  for (const Contribution& part : cost.parts)
    rows += str_cat("<tr>", text_cell(part.name), text_cell(part.kind), text_cell(part.module),
                    text_cell(part.location), figure_cell(format_value(part.value, cost.metric)),
                    bar_cell(part.value / cost.parts.front().value), "</tr>");
  return str_cat("<p>Costliest, by ", *metric, " (", escape_xml(report.label()), "):</p><table>", rows, "</table>");
}

}  // namespace

std::string summary_html(const Report& report) {
  const MetricValues metrics = report.metrics();
  const std::string model = report.data().model ? report.data().model->name : "";
  std::string html = str_cat("<div><p><b>", escape_xml(model.empty() ? "Report" : model), "</b> (",
                             escape_xml(report.label()), ")", report.fits() ? "" : " <b>does not fit</b>", "</p>");
  html += leading_figures(report, metrics) + costliest_parts(report, metrics);
  for (const std::string& warning : report.data().warnings) html += "<p>Warning: " + escape_xml(warning) + "</p>";
  return html + "</div>";
}

}  // namespace tilecheck
