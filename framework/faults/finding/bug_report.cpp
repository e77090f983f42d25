// A finding's README.md, for the people who make the compiler.
#include "core/format.h"
#include "core/text.h"
#include "faults/finding/folder.h"
#include "graph/op_def.h"

namespace tilecheck::faults {
namespace {

constexpr std::size_t kMostOpsListed = 30;
constexpr std::int64_t kMostValuesListed = 16;

// Indented, which no text can break out of as it could from a fence.
std::string code_block(std::string_view text) {
  return str_cat("    ", replace_all(replace_all(printable(trim(text)), "\r", ""), "\n", "\n    "), "\n\n");
}

std::string tensor_line(const char* role, const std::string& name, const Tensor& tensor) {
  if (tensor.elements() > kMostValuesListed) return str_cat(role, " ", name, ": ", tensor.type(), "\n");
  Names values;
  for (const double value : tensor.values()) values.push_back(fmt::format("{:.7g}", value));
  return str_cat(role, " ", name, ": ", tensor.type(), " = ", join(values, " "), "\n");
}

std::string listing(const Specimen& specimen) {
  const Case& source = specimen.source;
  std::string text = str_cat("opset ", source.opset, "\n");
  if (source.ops.size() > kMostOpsListed) return text + plural(std::ssize(source.ops), "op");
  for (const auto& [name, tensor] : source.inputs) text += tensor_line("input", name, tensor);
  for (const auto& [name, tensor] : source.weights) text += tensor_line("weight", name, tensor);
  for (const Op& op : source.ops) {
    Names arguments = op.inputs;
    for (const auto& [name, attribute] : op.attributes) arguments.push_back(name + "=" + attribute_text(attribute));
    text += str_cat(join(op.outputs, ", "), " = ", qualified_op_name(op.domain, op.type), "(", join(arguments, ", "),
                    ")\n");
  }
  for (const Output& output : specimen.graph->outputs())
    text += str_cat("output ", output.name, ": ", output.value->type, "\n");
  return text;
}

std::string title(const Record& record, const Case& source) {
  const FaultKind kind = record.finding.kind;
  Names types;
  for (const Op& op : source.ops) types.push_back(op.type);
  constexpr std::size_t kMostOpsInTitle = 5;
  return str_cat(record.check.empty() ? record.device : "The check",
                 kind == FaultKind::kWrong   ? " gives a wrong result for "
                 : kind == FaultKind::kError ? " fails on "
                 : kind == FaultKind::kCrash ? " crashes on "
                                             : " hangs on ",
                 types.size() > kMostOpsInTitle ? plural(std::ssize(types), "op") : join(types, ", "));
}

std::string cause(const Record& record, const Failure& failure) {
  std::string text;
  if (failure.kind == FaultKind::kWrong)
    text = record.against.empty() ? "The expected values were computed in float64. "
                                  : str_cat("The expected values are those of ", escape_markdown(record.against), ". ");
  if (record.only_when_optimised) text += "With optimisation off, the model runs correctly. ";
  if (!record.finding.pass.empty())
    text += str_cat("The fault first shows after the pass ", escape_markdown(record.finding.pass),
                    record.is_cured_without_pass ? ", and switching that off avoids it. " : ". ");
  if (!record.is_finished) text += "The model has not been fully reduced. ";
  return text.empty() ? "" : str_cat(trim(text), "\n\n");
}

}  // namespace

std::string bug_report(const Record& record, const Specimen& specimen, const Failure& failure) {
  std::string expected, setting;
  for (const auto& [name, tensor] : failure.difference.expected) expected += tensor_line("expected", name, tensor);
  for (const auto& [name, text] : record.versions) setting += str_cat(name, " ", text, "\n");
  for (const auto& [key, text] : record.options) setting += str_cat(key, "=", text, "\n");
  if (!record.check.empty()) setting += record.check + "\n";
  if (record.seed) setting += str_cat("found with seed ", *record.seed, "\n");
  return str_cat(
      "# ", escape_markdown(title(record, specimen.source)), "\n\n", code_block(failure.detail), cause(record, failure),
      "## The model\n\n", code_block(listing(specimen) + expected),
      "## To reproduce it\n\nRun this in the attached folder. It exits with an error while the fault lasts.\n\n",
      code_block("python repro.py"), "## Versions and options\n\n", code_block(setting));
}

}  // namespace tilecheck::faults
