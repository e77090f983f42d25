#include "import/vela/vela_log.h"

#include "core/text.h"

namespace tilecheck {
namespace {

// Warning (supported operators) operator: QUANTIZE, ofm: 'input_1_int8'
// Reason: Operation has tensor with unsupported DataType Float32 (input_1)
VelaLog::Refusal regor_refusal(std::string_view line, std::string_view next) {
  std::string_view reason = after(next, "Reason: ").value_or("");
  constexpr std::size_t kLongestWithTensor = 100;
  if (reason.size() > kLongestWithTensor) reason = reason.substr(0, reason.find(" ("));
  return {std::string(between(line, "operator: ", ",")), std::string(between(line, "ofm: '", "'")),
          std::string(reason)};
}

// Warning: Unsupported TensorFlow Lite semantics for QUANTIZE 'input_1_int8'. Placing on CPU instead
//  - Input(s), Output and Weight tensors must have quantization parameters
VelaLog::Refusal older_refusal(std::string_view line, std::string_view next) {
  const std::string_view head = trim(until(line, "'"));
  const std::string_view own_words = after(line, "Warning: ").value_or(after(line, "Info: ").value_or(line));
  return {std::string(head.substr(head.rfind(' ') + 1)), std::string(between(line, "'", "'")),
          std::string(trim(next).starts_with("- ") ? trim(next).substr(2) : own_words)};
}

}  // namespace

std::string VelaLog::reason_for(std::string_view name, std::string_view type) const {
  // An op and its fused activation have one name, and the op's own reason is the better.
  std::string reason;
  for (const Refusal& refusal : refusals)
    if (refusal.name == name && (reason.empty() || equals_ignoring_case(replace_all(refusal.type, "_", ""), type)))
      reason = refusal.reason;
  return reason.empty() ? "Vela left it on the CPU" : "on the CPU: " + reason;
}

bool is_vela_log(std::string_view text) {
  return (contains(text, "Network summary for ") && contains(text, "Accelerator configuration")) ||
         contains(text, "Warning (supported operators) operator: ") || contains(text, ". Placing on CPU instead");
}

VelaLog read_vela_log(const TextFile& file) {
  VelaLog log;
  const std::vector<std::string_view>& lines = file.lines();
  for (std::size_t i = 0; i < lines.size(); ++i) {
    const std::string_view line = lines[i], next = i + 1 < lines.size() ? lines[i + 1] : "";
    if (line.starts_with("CPU operators ="))
      log.cpu_ops = require_count(number_after(line, "="), file.where(i), "CPU operators");
    if (line.starts_with("Warning (") && contains(line, " operator: "))
      log.refusals.push_back(regor_refusal(line, next));
    if (contains(line, "Placing on CPU instead") || contains(line, "is a CPU only op"))
      log.refusals.push_back(older_refusal(line, next));
  }
  if (!log.cpu_ops) refuse_cut_file(file.path(), "the line 'CPU operators = N'");
  return log;
}

}  // namespace tilecheck
