#include <algorithm>

#include "core/text.h"
#include "faults/judge.h"

namespace tilecheck::faults {
namespace {

Failure failure_in(const Outcome& outcome, FaultKind kind, const Case& source) {
  // A crash's last words, and the seconds of a hang, vary from run to run.
  const std::string_view message = outcome.message;
  const std::string_view telling = kind == FaultKind::kError ? message : message.substr(0, message.find('\n'));
  return {kind, kind == FaultKind::kHang ? "" : gist_of(telling, names_in(source)), outcome.message};
}

}  // namespace

DeviceJudge::DeviceJudge(const Suspect& suspect, Seconds limit, const Margin& margin)
    : bench_(suspect.device, suspect.options, limit), margin_(margin) {
  if (suspect.against.empty()) return;
  const bool takes_plugins = start_device(suspect.against)->info().has(kOwnPasses);
  against_.emplace(suspect.against,
                   Options{.plugins = takes_plugins ? suspect.options.plugins : Names{},
                           .extensions = takes_plugins ? suspect.options.extensions : Options{}.extensions,
                           .bounds = suspect.options.bounds},
                   limit);
  if (!against_->info().has(kExecution))
    throw InputError(
        {.what = str_cat("the device ", suspect.against, " only compiles, so it has no results to compare"),
         .fix = "compare against another"});
}

Ruling DeviceJudge::rule_with(const Specimen& specimen, const Names& passes_off) {
  const Outcome outcome = bench_.run(specimen, passes_off);
  if (!outcome.failure) return bench_.info().has(kExecution) ? rule_on_outputs(specimen, outcome.outputs) : Ruling{};
  Failure failure = failure_in(outcome, *outcome.failure, specimen.source);
  failure.only_when_optimised = bench_.can_run_unoptimised() && !bench_.run_unoptimised(specimen).failure;
  return {std::move(failure)};
}

Ruling DeviceJudge::rule_on_outputs(const Specimen& specimen, const Tensors& outputs) {
  // The other device is wanted for its results, which are surest with its passes off.
  const Outcome other = against_ ? against_->run_unoptimised(specimen) : Outcome{};
  if (other.failure)
    return {.doubts = {str_cat("the device to compare against fails: ", other.message)}, .is_undecided = true};
  Comparison comparison(specimen, bench_.options().precision, against_ ? &other.outputs : nullptr);
  std::optional<Difference> difference = comparison.find_difference(outputs, margin_);
  bool only_when_optimised = false;
  if (difference && bench_.can_run_unoptimised()) {
    const Outcome plain = bench_.run_unoptimised(specimen);
    only_when_optimised = !plain.failure && !comparison.find_difference(plain.outputs, margin_);
  }
  // Where an op's own formula overflows, only a device that manages without its passes has shown that it need not.
  const bool is_lowered = bench_.options().precision == Precision::kFloat16;
  if (difference && comparison.may_overflow() && (!only_when_optimised || is_lowered)) {
    comparison.excuse_overflow();
    difference = comparison.find_difference(outputs, margin_);
  }
  if (!difference) return {.doubts = comparison.doubts(), .is_undecided = comparison.is_undecided()};
  return {Failure{FaultKind::kWrong, difference->is_in_shape ? "shape" : "values", difference->detail,
                  only_when_optimised, *difference}};
}

std::string DeviceJudge::blame(const Specimen& specimen, const Failure& failure) {
  const Names& passes = bench_.passes();
  const auto fails_with_first = [&](std::size_t count) {
    const Ruling ruling = rule_with(specimen, {passes.begin() + static_cast<std::ptrdiff_t>(count), passes.end()});
    return ruling.failure && ruling.failure->kind == failure.kind;
  };
  if (passes.empty() || fails_with_first(0)) return "";
  std::size_t sound = 0, failing = passes.size();
  while (failing - sound > 1) {
    const std::size_t middle = (sound + failing) / 2;
    (fails_with_first(middle) ? failing : sound) = middle;
  }
  return passes[sound];
}

bool DeviceJudge::is_cured_without(const std::string& pass, const Specimen& specimen) {
  return !rule_with(specimen, {pass}).failure;
}

bool DeviceJudge::takes_each_op(const Case& source, const Loader& loader) {
  if (source.ops.size() < 2) return false;
  return std::ranges::none_of(each_op_alone(source, loader),
                              [&](const Case& alone) { return bench_.run(loader.load(alone)).failure.has_value(); });
}

std::vector<Case> each_op_alone(const Case& source, const Loader& loader) {
  const TrueValues values = loader.true_values(source);
  std::vector<Case> cases;
  for (std::size_t i = 0; i < source.ops.size(); ++i) {
    std::vector<bool> kept(source.ops.size());
    kept[i] = true;
    Case alone = keep_ops(source, kept, values, SharedTensors::kStayInside);
    if (!alone.outputs.empty()) cases.push_back(std::move(alone));
  }
  return cases;
}

}  // namespace tilecheck::faults
