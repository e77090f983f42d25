#include <tilecheck/fit.h>

#include "cli/compile_flags.h"
#include "core/format.h"
#include "core/text.h"
#include "core/tree_writer.h"

namespace tilecheck::cli {
namespace {

std::string fit_as_json(const Fit& found) {
  TreeWriter out(TreeFormat::kJson);
  out.begin_object().field("format", "tilecheck-fit").field("version", 1).field("fits", found.fits);
  if (found.fits) {
    out.field("ipus", found.ipus).key("dims").begin_object();
    for (const auto& [name, size] : found.dims) out.field(name, size);
    out.end();
  }
  const DeviceRecord& device = found.report.data().device;
  out.field("limit", found.limit).field("device", device.name).field("figures", to_string(device.figures));
  return out.end().take();
}

std::string fit_as_text(const Fit& found, const std::string& grown) {
  if (!found.fits)
    return str_cat("It does not fit (", found.report.label(), "): ", found.limit,
                   ".\n`tilecheck compile` also tries a smaller batch, fp16 and less room for temporaries.\n");
  const std::string size = grown.empty() ? "" : str_cat(" up to ", grown, "=", found.dims.at(grown));
  const MetricValues metrics = found.report.metrics();
  std::vector<std::vector<std::string>> rows;
  for (const char* metric : {"memory.max_tile", "memory.weights"})
    if (metrics.contains(metric)) rows.push_back({metric, format_bytes(metrics.at(metric))});
  if (metrics.contains("cycles.total"))
    rows.push_back({"cycles.total", format_number(metrics.at("cycles.total")) + " cycles"});
  return str_cat("It fits on ", plural(found.ipus, "IPU"), size, " (", found.report.label(), "):\n",
                 format_table(rows, "ll"), found.limit.empty() ? "" : "But " + found.limit + ".\n");
}

class FitCommand : public Command {
 public:
  std::vector<Flag> flags() override {
    return compile_.after({{"MODEL", &model_, "An ONNX file, or whatever a driver takes", "", true},
                           {"--grow", &grow_, "Find the largest value of this dimension that fits", "DIM"},
                           {"--json", &json_, "Print the answer as JSON"}});
  }

  Status run() override {
    CompileFlags from_start = compile_;
    if (!grow_.empty()) from_start.dims.insert(from_start.dims.begin(), grow_ + "=1");
    const Options options = from_start.to_options();
    const FitRequest request{grow_, compile_.dim_formulas(), compile_.settings().contains("numIPUs")};
    const Fit found = fit(Model::load(model_), *open_device(compile_.device_name()), options, request);
    for (const std::string& warning : found.report.data().warnings) warn(warning);
    if (json_)
      print_or_write("", fit_as_json(found), Content::kForPrograms);
    else
      print(fit_as_text(found, grow_));
    return found.fits ? Status::kPassed : Status::kFailed;
  }

 private:
  std::string model_, grow_;
  bool json_ = false;
  CompileFlags compile_;
};

const Registration kFit({"fit", "Find the fewest IPUs that hold a model, or the largest size that fits",
                         "tilecheck fit llama.onnx --dim batch=1 --dim sequence=128 --precision fp16\n"
                         "tilecheck fit resnet50.onnx --grow batch --json",
                         make_command<FitCommand>});

}  // namespace
}  // namespace tilecheck::cli
