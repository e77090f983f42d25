#include "device/driver/messages.h"

#include <algorithm>

#include "core/elements.h"
#include "core/files.h"
#include "core/text.h"
#include "device/driver/compiler_files.h"
#include "device/option_checks.h"
#include "graph/records.h"
#include "model/onnx_import.h"
#include "report/codec.h"
#include "report/model_name.h"
#include "report/validate.h"

namespace tilecheck::driver {
namespace {

// The options that travel as text. The session acts on the others, or they have fields of their own. Bounds are
// for our own planning, and say nothing to another compiler.
std::map<std::string, std::string> options_as_text(const Options& options) {
  std::map<std::string, std::string> texts = options.changed();
  std::erase_if(texts, [](const auto& entry) {
    const std::string& key = entry.first;
    return key.starts_with("autoReport.") || key.starts_with("dim.") || key.starts_with("shape.") ||
           key.starts_with("bound.") || key == "suggestFixes" || key == "compileEngine" || key == "batchesPerStep" ||
           key == "warmup" || key == "repeat";
  });
  return texts;
}

DataType read_dtype(const Field& field) {
  std::vector<std::string> names;
  for (int i = 0; i <= static_cast<int>(DataType::kBool); ++i) {
    names.push_back(to_string(static_cast<DataType>(i)));
    if (names.back() == field.as_string()) return static_cast<DataType>(i);
  }
  field.fail("unknown element type " + quote(field.as_string()), suggest(field.as_string(), names));
}

// Turns the validator's "/compilation/ops/3" into a path in the reply.
[[noreturn]] void fail_below(const Field& field, const InputError& error, std::string_view own_path) {
  const Problem& problem = error.problem();
  const std::size_t start = problem.where.find(own_path);
  throw InputError(
      {field.location() + (start == std::string::npos ? "" : problem.where.substr(start + own_path.size())),
       problem.what, problem.fix});
}

// What the ONNX model does as loaded is the same for every compiler, so our importer can count it for theirs.
void count_onnx_model(const Model& model, const Options& options, ReportData& report) {
  try {
    const Imported imported = import_onnx(
        model,
        {.dims = options.dims, .shapes = options.shapes, .tolerate_unknown_ops = true, .bounds = options.bounds});
    const std::vector<std::string> types = report.model.value_or(ModelRecord{}).op_types;
    describe_model(imported.graph, report);
    if (!types.empty()) report.model->op_types = types;
    if (names_no_model(report.model->name) && !model.path().empty()) report.model->name = file_stem(model.path());
    report.unbounded = imported.unbounded;
  } catch (const InputError& error) {
    report.incomplete["model.macs"] = "tilecheck cannot count this model: " + error.problem().what;
  }
}

}  // namespace

void refuse_unhonoured(const Description& driver, const Options& options) {
  std::vector<std::string> keys;
  for (const auto& entry : options_as_text(options)) keys.push_back(entry.first);
  if (!options.dims.empty()) keys.emplace_back("dims");
  if (!options.anchors.empty()) keys.emplace_back("anchors");
  for (const std::string& key : keys)
    if (!driver.info.honours(key))
      throw InputError({.what = str_cat("the device ", driver.info.name, " cannot honour the option ", quote(key)),
                        .fix = driver.info.options.empty()
                                   ? "drop it; this device takes no options"
                                   : "drop it; this device takes " + join(driver.info.options, ", ")});
  if (!options.plugins.empty() || !options.extensions.empty())
    throw InputError(
        {.what = str_cat("plug-ins extend tilecheck's passes, which the device ", driver.info.name, " does not use"),
         .fix = "drop them, or use ipu-model or cpu"});
}

void write_options(TreeWriter& fields, const Options& options) {
  fields.key("options").begin_object();
  for (const auto& [key, value] : options_as_text(options)) fields.field(key, value);
  fields.end().key("dims").begin_object();
  for (const auto& [name, size] : options.dims) fields.field(name, size);
  fields.end().key("shapes").begin_object();
  for (const auto& [name, shape] : options.shapes) fields.key(name).list(shape);
  fields.end().key("anchors").begin_array();
  for (const Anchor& anchor : options.anchors) fields.value(anchor.tensor);
  fields.end();
}

std::vector<TensorInfo> read_inputs(const Field& reply) {
  std::vector<TensorInfo> inputs;
  for (const Field& item : reply.find("inputs") ? reply["inputs"].items() : std::vector<Field>{}) {
    TensorInfo input{std::string(item["name"].as_string()), {read_dtype(item["dtype"]), item["shape"].as_integers()}};
    if (const auto problem = shape_problem(input.type.shape)) item["shape"].fail(*problem);
    if (std::ranges::count(inputs, input.name, &TensorInfo::name) > 0)
      item["name"].fail(quote(input.name) + " is used twice");
    inputs.push_back(std::move(input));
  }
  return inputs;
}

void check_shapes(const std::vector<TensorInfo>& inputs, const Options& options, const std::string& device) {
  std::vector<std::string> names;
  for (const TensorInfo& input : inputs) names.push_back(input.name);
  for (const auto& [name, shape] : options.shapes) {
    const auto input = std::ranges::find(inputs, name, &TensorInfo::name);
    if (input == inputs.end())
      throw InputError({.what = str_cat("a shape is given for ", quote(name), ", but ", device, " lists no such input"),
                        .fix = names.empty() ? "drop it" : suggest(name, names)});
    if (input->type.shape != shape)
      throw InputError({.what = str_cat("the device ", device, " cannot honour the shape ", join(shape, "x"), " for ",
                                        quote(name), ": it compiled for ", input->type)});
  }
}

Report read_report(const Field& reply, const Model& model, const Options& options) {
  const Field field = reply["report"];
  ReportData data = report_in_reply(reply);
  if (data.execution) field["execution"].fail("a driver's report has no runs", "describe each in its reply to run");
  if (const auto wanted = reply.find("countMacs"); wanted && wanted->as_bool()) count_onnx_model(model, options, data);
  if (data.compilation) data.compilation->options.merge(compile_options(options));
  try {
    return Report(std::move(data), "report");
  } catch (const InputError& error) {
    fail_below(field, error, "report: ");
  }
}

RunRecord read_run(const Field& reply, const Report& compiled, const RunRequest& request, const DeviceInfo& device) {
  RunRecord record = decode_run(reply);
  if (reply.find("inferences") && record.inferences != request.repeat)
    reply["inferences"].fail(str_cat("is ", record.inferences, ", but repeat was ", request.repeat));
  record.inferences = request.repeat;
  if ((device.has(kMeasuredTime) || !record.seconds.empty()) && std::ssize(record.seconds) != request.repeat)
    reply["seconds"].fail(str_cat("has ", record.seconds.size(), " samples, but repeat was ", request.repeat),
                          "time each of the repeated inferences");
  validate_run(compiled.data(), record, "the reply to run");
  return record;
}

}  // namespace tilecheck::driver
