// Patterns as a filter of rules: ops.count[pattern=Relu(Conv)].
#include <algorithm>

#include "core/text.h"
#include "graph/op_def.h"
#include "graph/pattern.h"
#include "report/ops.h"

namespace tilecheck {
namespace {

// Another compiler's op of that name may have other inputs than ONNX's.
bool can_match(const Pattern::Term& term, const std::string& type, const std::vector<OpRecord>& ops) {
  const auto suits = [&](std::int64_t least, std::int64_t most) {
    return std::ssize(term.inputs) <= most && (term.more_inputs || std::ssize(term.inputs) >= least);
  };
  const OpDef* def = find_op_def("", type);
  if (def == nullptr || suits(def->min_inputs, def->max_inputs)) return true;
  return std::ranges::any_of(
      ops, [&](const OpRecord& op) { return op.type == type && suits(std::ssize(op.inputs), std::ssize(op.inputs)); });
}

void require_possible_inputs(const Pattern::Term& term, const std::vector<OpRecord>& ops, const std::string& text) {
  const auto is_possible = [&](const std::string& type) { return can_match(term, type, ops); };
  if (!term.types.empty() && std::ranges::none_of(term.types, is_possible))
    throw InputError({.where = quote(text),
                      .what = str_cat(join(term.types, " or "), " never has ", plural(std::ssize(term.inputs), "input"),
                                      ", so this could match nothing"),
                      .fix = "list all its inputs, or end the list with ... as in Conv(x, ...)"});
  for (const Pattern::Term& input : term.inputs) require_possible_inputs(input, ops, text);
}

OpSelection roots_of_pattern(const ReportData& report, const std::vector<OpRecord>& ops, const std::string& text) {
  const Pattern pattern(text);
  for (const std::string& type : pattern.op_types()) require_op_type(report, type, quote(text));
  const bool has_edges = std::ranges::any_of(ops, [](const OpRecord& op) { return !op.inputs.empty(); });
  if (!ops.empty() && !has_edges && text.find('(') != std::string::npos)
    throw InputError(
        {.where = quote(text),
         .what = str_cat("the report (", device_label(report.device), ") does not say which op feeds which"),
         .fix = "have the driver list each op's inputs and outputs"});
  require_possible_inputs(pattern.root(), ops, text);
  return find_pattern(pattern, ops);
}

const PatternFinderRegistration kPatternFinder(roots_of_pattern);

}  // namespace
}  // namespace tilecheck
