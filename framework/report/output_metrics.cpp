// Metrics of a run's outputs: whether they are numbers, and how near they are to a reference.
#include "report/output_metrics.h"

#include <algorithm>
#include <cmath>

#include "core/format.h"
#include "core/text.h"
#include "report/ops.h"

namespace tilecheck {
namespace {

using Outputs = std::vector<const OutputRecord*>;

bool has_outputs(const RunRecord& run) { return !run.outputs.empty(); }
bool has_reference(const RunRecord& run) { return has_outputs(run) && !run.reference.empty(); }

auto any_run(bool (*suits)(const RunRecord&)) {
  return
      [=](const ReportData& report) { return report.execution && std::ranges::any_of(report.execution->runs, suits); };
}

// Of every run that suits, so that a later one cannot hide a bad one.
Outputs select_outputs(const MetricRequest& request, bool (*suits)(const RunRecord&)) {
  const auto run_name = request.query.filter("run");
  Outputs outputs;
  std::vector<std::string> names;
  for (const RunRecord& run : request.report.execution->runs) {
    if (!suits(run) || run.name != run_name.value_or(run.name)) continue;
    for (const OutputRecord& output : run.outputs) {
      names.push_back(output.name);
      if (request.query.admits("output", [&](const std::string& glob) { return name_matches(glob, output.name); }))
        outputs.push_back(&output);
    }
  }
  if (names.empty()) request.fail("no run called " + quote(run_name.value_or("")) + " has this metric");
  if (outputs.empty())
    request.fail("no output passes the filters", suggest(request.query.filter("output").value_or(""), names));
  return outputs;
}

std::string describe_parting(const OutputRecord& output) {
  if (!output.parting) return "";
  const Parting& parting = *output.parting;
  return str_cat("The two first part ", parting.module.empty() ? "" : "in " + parting.module + ", ", "at op ",
                 quote(parting.op), " (", parting.type, "): ", quote(parting.tensor), " is ", describe_error(parting),
                 ".\n");
}

std::string context_of(const OutputRecord& worst) { return describe_parting(worst) + "The outputs are"; }

void count_nonfinite(const MetricRequest& request, Measurement& result) {
  const Outputs outputs = select_outputs(request, has_outputs);
  if (std::ranges::all_of(outputs, [](const OutputRecord* output) { return output->elements == 0; }))
    request.fail("these outputs are empty", "give inputs for which the model computes numbers");
  for (const OutputRecord* output : outputs) {
    result.value += static_cast<double>(output->nonfinite);
    result.parts.push_back({.name = output->name,
                            .value = static_cast<double>(output->nonfinite),
                            .note = "of " + plural(output->elements, "element")});
  }
  if (result.value > 0) result.context = context_of(*std::ranges::max(outputs, {}, &OutputRecord::nonfinite));
}

// No figure would be true, and NaN passes no rule.
void describe_unmatched(const OutputRecord& output, Measurement& result) {
  result.value = NAN;
  result.context = str_cat(describe_parting(output), "In ", quote(output.name), ", ", format_count(output.unmatched),
                           " of ", plural(output.elements, "element"), " are NaN or infinite on one side only");
}

MetricSource nearness(const MetricInfo& info, std::optional<double> OutputRecord::* figure) {
  const auto measure = [=](const MetricRequest& request, Measurement& result) {
    Outputs outputs = select_outputs(request, has_reference);
    const OutputRecord& spoilt = *std::ranges::max(outputs, {}, &OutputRecord::unmatched);
    if (spoilt.unmatched > 0) return describe_unmatched(spoilt, result);
    for (const OutputRecord* output : outputs)
      if (!output->uncompared.empty())
        request.fail(str_cat("the output ", quote(output->name), " ", output->uncompared),
                     "choose the outputs to judge, with [output=NAME] or [output!=NAME]");
    std::erase_if(outputs, [&](const OutputRecord* output) { return !(output->*figure); });
    if (outputs.empty())
      request.fail("these outputs are empty, or are all zeros on both sides",
                   "give inputs for which the model computes other numbers");
    const double sign = info.combine == Combine::kMin ? -1 : 1;
    const OutputRecord& worst = *std::ranges::max(
        outputs, {}, [&](const OutputRecord* output) { return sign * (output->*figure).value_or(0); });
    result.value = (worst.*figure).value_or(0);
    if (outputs.size() > 1) result.place = "in " + worst.name;
    result.context = context_of(worst);
    for (const OutputRecord* output : outputs) result.parts.push_back({output->name, (output->*figure).value_or(0)});
  };
  return {info, {"output", "run"}, any_run(has_reference), measure};
}

}  // namespace

std::string describe_error(const Parting& parting) {
  return str_cat(parting.error ? "off by " + format_percent(*parting.error) : "NaN or infinite on one side only",
                 ", while what the op reads is off by ", format_percent(parting.error_before));
}

double noise_of_cosine(double cosine) {
  constexpr double kShareOfLoss = 0.25;
  constexpr double kLeast = 1e-6;  // Outputs that are off by a thousandth lose half of this.
  return std::max(kShareOfLoss * (1 - cosine), kLeast);
}

bool is_accuracy_metric(std::string_view name) { return is_built_in_metric(name) && name.starts_with("accuracy."); }

bool is_output_metric(std::string_view name) {
  return is_built_in_metric(name) && (name.starts_with("accuracy.") || name.starts_with("outputs."));
}

void add_output_metrics(MetricSources& sources) {
  sources.push_back(nearness({.name = kCosineMetric,
                              .unit = Unit::kOther,
                              .better = Better::kHigher,
                              .exact = false,
                              .description = "the least cosine similarity of an output to its reference",
                              .combine = Combine::kMin},
                             &OutputRecord::cosine));
  sources.push_back(nearness({.name = "accuracy.max_error",
                              .unit = Unit::kOther,
                              .exact = false,
                              .description = "the largest absolute difference of an output from its reference",
                              .combine = Combine::kMax},
                             &OutputRecord::max_error));
  sources.push_back({{.name = "outputs.nonfinite", .description = "elements of the outputs that are NaN or infinite"},
                     {"output", "run"},
                     any_run(has_outputs),
                     count_nonfinite});
}

}  // namespace tilecheck
