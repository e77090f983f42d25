// Reports, and tilecheck itself, in the forms in which people and other tools read them.
#pragma once

#include <tilecheck/options.h>
#include <tilecheck/report.h>

#pragma GCC visibility push(default)
namespace tilecheck {

/// Every metric: as a table, and as one flat JSON object in base units.
std::string metrics_table(const Report& report);
std::string metrics_json(const Report& report);

/// A row for each op.
std::string ops_csv(const Report& report);
/// A JSON list with a flat object for each op, for data frames. As in the CSV, a figure leaves out the ops nested in
/// that op, so a column can be added up. An unknown figure is null.
std::string ops_json(const Report& report);

/// The leading figures and the costliest ops, as a piece of HTML for a notebook.
std::string summary_html(const Report& report);

/// The report's timeline in Chrome's trace format, which Perfetto opens.
std::string chrome_trace(const Report& report);

/// A row for each kernel, in PyProf's columns. With no columns, those that PyProf shows by default.
std::string kernels_table(const Report& report, const std::vector<std::string>& columns = {});
std::string kernels_csv(const Report& report, const std::vector<std::string>& columns = {});

/// Each device and what it can do, and the simulated targets. It starts every device to ask.
std::string devices_table();
/// The passes, with the patterns of the options' plug-ins, and whether each is on by default.
std::string passes_table(const Options& options = {});

}  // namespace tilecheck
#pragma GCC visibility pop
