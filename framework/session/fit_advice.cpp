#include "session/fit_advice.h"

#include <tilecheck/fit.h>

#include <algorithm>

#include "core/format.h"
#include "core/text.h"

namespace tilecheck {
namespace {

struct Variant {
  std::string flags;
  Options options;
};

// Variants of one kind, from the mildest on. Only the first that fits is proposed.
using Ladder = std::vector<Variant>;

// The open dimension that is the batch: by its name, or else the only one.
std::optional<std::string> batch_dimension(const Options& options) {
  for (const auto& entry : options.dims)
    if (const std::string name = to_lower(entry.first);
        name.find("batch") != std::string::npos || name == "n" || name == "b")
      return entry.first;
  return options.dims.size() == 1 ? std::optional(options.dims.begin()->first) : std::nullopt;
}

Ladder smaller_batches(const Options& options) {
  const auto dim = batch_dimension(options);
  const bool shaped = !options.shapes.empty() && !options.shapes.begin()->second.empty();
  const std::int64_t batch = dim ? options.dims.at(*dim) : shaped ? options.shapes.begin()->second[0] : 1;
  Ladder ladder;
  for (std::int64_t size = batch / 2; size >= 1; size /= 2) {
    Options smaller = options;
    std::vector<std::string> flags;
    if (dim) flags.push_back(str_cat("--dim ", *dim, "=", smaller.dims[*dim] = size));
    for (auto& [input, shape] : smaller.shapes) {
      if (shape.empty() || shape[0] != batch) continue;
      shape[0] = size;
      flags.push_back(str_cat("--shape ", input, "=", join(shape, "x")));
    }
    ladder.push_back({join(flags, " "), smaller});
  }
  return ladder;
}

Ladder settings(const Options& options, const char* flag, const char* key, const std::vector<std::string>& values) {
  Ladder ladder;
  for (const std::string& value : values) ladder.push_back({flag + value, Options(options).set(key, value)});
  return ladder;
}

std::vector<Ladder> ladders(const Options& options) {
  std::vector<std::string> proportions, precisions;
  for (const double proportion : {0.4, 0.2, 0.1, 0.05})
    if (proportion < options.available_memory_proportion) proportions.push_back(str_cat(proportion));
  if (options.precision != Precision::kFloat16) precisions.emplace_back("fp16");
  return {smaller_batches(options), settings(options, "--precision ", "precision", precisions),
          settings(options, "--option availableMemoryProportion=", "availableMemoryProportion", proportions)};
}

Remedy remedy_of(const Report& report, const std::string& flags) {
  const MetricValues metrics = report.metrics();
  std::vector<std::string> figures;
  if (metrics.contains("memory.max_tile"))
    figures.push_back("fullest tile " + format_bytes(metrics.at("memory.max_tile")));
  if (metrics.contains("cycles.total")) figures.push_back(format_number(metrics.at("cycles.total")) + " cycles");
  figures.push_back(to_string(report.data().device.figures));
  return {flags, report.fits(), join(figures, ", ")};
}

// The fewest that hold it, or else the most that there can be.
Remedy try_more_ipus(Device& device, const Model& model, const Options& options, const std::string& prefix) {
  try {
    const Fit found = fit(model, device, options);
    return remedy_of(found.report, str_cat(prefix, "--ipus ", found.ipus));
  } catch (const InputError& error) {
    return {prefix + "--ipus N", false, error.problem().what};
  }
}

Remedy try_variant(Device& device, const Model& model, const Options& options, const std::string& flags) {
  try {
    return remedy_of(device.compile(model, options)->report(), flags);
  } catch (const InputError& error) {
    // Its batch may be fixed in a Reshape.
    return {flags, false, "the model does not allow it: " + error.problem().what};
  }
}

}  // namespace

std::vector<Remedy> try_remedies(Device& device, const Model& model, const Options& options) {
  std::vector<Remedy> remedies;
  const auto climb = [&](const Options& base, const std::string& prefix) {
    for (const Ladder& ladder : ladders(base)) {
      for (const Variant& variant : ladder) {
        remedies.push_back(try_variant(device, model, variant.options, prefix + variant.flags));
        if (remedies.back().fits) break;
      }
    }
    if (device.info().ipus > base.num_ipus && base.ipu_of_ops.empty())
      remedies.push_back(try_more_ipus(device, model, base, prefix));
  };
  climb(options, "");
  if (std::ranges::none_of(remedies, &Remedy::fits) && options.precision != Precision::kFloat16)
    climb(Options(options).set("precision", "fp16"), "--precision fp16 ");
  return remedies;
}

std::vector<std::string> proposals_in(const std::vector<Remedy>& remedies) {
  std::vector<std::string> proposals;
  for (const Remedy& remedy : remedies)
    if (remedy.fits) proposals.push_back(str_cat(remedy.change, "  (", remedy.outcome, ")"));
  return proposals;
}

}  // namespace tilecheck
