// Finding ops in a report.
#pragma once

#include "report/metric_source.h"
#include "report/nesting.h"

namespace tilecheck {

bool name_matches(std::string_view glob, std::string_view name);
// Their own names, and those of their sources.
std::vector<std::string> op_names(const std::vector<OpRecord>& ops);
std::string list_sources(const std::vector<std::string>& sources);  // "a, b, c, d and 9 more"

// Whether the glob matches the op's name or that of an op it came from. A name also matches itself, whatever it holds.
bool op_has_name(const OpRecord& op, std::string_view glob);
// Whether the glob matches the module path or a module that contains it.
bool in_module(std::string_view module, std::string_view glob);

// What blame says of an op beside its name: why it fell back, or else what it stands for in the user's source.
std::string origin_note(const OpRecord& op);

// Reports declare it, and only where their compiler says what fell back. Drivers' own reports had the name first.
inline constexpr const char* kFallbackMetric = "fallbacks.count";
MetricInfo fallback_metric(bool per_op);

// In a report of GPU kernels, each op is a kernel, or a function that kernels call.
inline constexpr const char* kKernelOpType = "kernel";
inline constexpr const char* kFunctionOpType = "function";

const OpRecord& find_op(const std::vector<OpRecord>& ops, std::string_view name);

// The final graph, or the one after a pass. Throws InputError if the report does not hold it.
const std::vector<OpRecord>& ops_after(const ReportData& report, const std::optional<std::string>& pass);

bool is_standard_op_type(std::string_view type);  // Of ONNX's own domain, in any opset.
// The op types that the report declares or holds, and ONNX's unless its compiler has only its own.
std::vector<std::string> known_op_types(const ReportData& report);
// Throws InputError, with the nearest type, unless the glob matches a known type.
void require_op_type(const ReportData& report, const std::string& glob, const std::string& where);

// For the filter `pattern`: the ops at which one ends. The layer that knows the language of patterns registers this.
using PatternFinder = std::function<OpSelection(const ReportData&, const std::vector<OpRecord>&, const std::string&)>;
struct PatternFinderRegistration {
  explicit PatternFinderRegistration(PatternFinder finder);
};

enum class IfNone { kFail, kEmpty };

// The keys of the filters that select ops, and then `others`.
std::vector<std::string> op_filter_keys(const std::vector<std::string>& others = {});
bool selects_ops(const Query& query);

// The ops that pass the request's filters.
std::vector<const OpRecord*> select_ops(const MetricRequest& request, const std::vector<OpRecord>& ops, IfNone if_none);

// For what a report records beside its ops, such as steps and times: the ops whose records make up the selected ones.
// Throws InputError if a selected op is recorded only as a part of one that is not selected.
OpSelection recorded_ops(const MetricRequest& request, const std::vector<OpRecord>& ops, const OpSelection& selected,
                         const std::function<bool(const OpRecord&)>& is_recorded);

// The table of `show --format csv`: one row for each op.
std::string ops_as_csv(const Report& report);

}  // namespace tilecheck
