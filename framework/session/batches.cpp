#include "session/batches.h"

#include <algorithm>
#include <unordered_set>

#include "core/text.h"
#include "kernels/arithmetic.h"

namespace tilecheck {
namespace {

Tensor batch_of(const Tensor& all, int batch) {
  const TensorType type{all.dtype(), {all.shape().begin() + 1, all.shape().end()}};
  if (type.elements() * element_bits(type.dtype) % 8 != 0)
    throw UnsupportedError(
        {.what = str_cat("a batch of ", type, " does not fill whole bytes"), .fix = "leave batchesPerStep at 1"});
  return {type, std::shared_ptr<std::byte>(all.storage(), all.storage().get() + type.bytes().count() * batch)};
}

Tensor combine_batches(const Anchor& anchor, const std::vector<Tensor>& batches) {
  const TensorType& type = batches.front().type();
  if (std::ranges::any_of(batches, [&](const Tensor& batch) { return batch.type() != type; }))
    throw DeviceError({.what = "the type of the output " + quote(anchor.tensor) + " changes from batch to batch"});
  if (anchor.kind == AnchorKind::kFinal) return batches.back();
  if (anchor.kind == AnchorKind::kSum) {
    Array total = Array::filled(is_floating(type.dtype) ? DataType::kFloat64 : type.dtype, type.shape, 0);
    for (const Tensor& batch : batches) total = plus(total, Array::from(batch));
    return total.to_tensor(type.dtype);
  }
  const std::int64_t period = anchor.kind == AnchorKind::kEveryN ? anchor.period : 1;
  Shape shape = type.shape;
  shape.insert(shape.begin(), std::ssize(batches) / period);
  Tensor stacked = Tensor::uninitialised({type.dtype, shape});
  for (int i = 0; i < shape[0]; ++i)
    std::ranges::copy(batches[(i + 1) * period - 1].bytes(), batch_of(stacked, i).bytes().begin());
  return stacked;
}

void append_run(RunRecord& total, const RunRecord& run) {
  const Cycles start = total.cycles.value_or(Cycles{});
  for (const StepTime& step : run.steps) total.steps.push_back({step.step, start + step.start, step.cycles});
  if (run.cycles) total.cycles = start + *run.cycles;
  total.inferences += run.inferences;
  total.seconds.insert(total.seconds.end(), run.seconds.begin(), run.seconds.end());
  total.ops = run.ops;
  total.metrics = run.metrics;
}

}  // namespace

void check_inputs(const std::vector<TensorInfo>& expected, const Tensors& given) {
  std::vector<std::string> names;
  for (const TensorInfo& input : expected) names.push_back(input.name);
  const std::unordered_set<std::string_view> known(names.begin(), names.end());
  for (const auto& entry : given)
    if (!known.contains(entry.first))
      throw InputError({.what = quote(entry.first) +
                                " is not an input of the model; weights cannot be overridden once it is compiled",
                        .fix = suggest(entry.first, names)});
  for (const auto& [name, type] : expected) {
    const auto found = given.find(name);
    if (found == given.end() || !found->second.defined())
      throw InputError({.what = "the input " + quote(name) + " is missing", .fix = str_cat("give it a ", type)});
    if (const TensorType& actual = found->second.type(); actual != type)
      throw InputError({.what = str_cat("the input ", quote(name), " must be ", type, ", but is ", actual),
                        .fix = actual.shape == type.shape ? str_cat("convert it to ", type.dtype)
                                                          : "give it that shape, or compile for this one"});
  }
}

RunResult run_batches(Executable& executable, const Tensors& inputs, const Options& options) {
  RunRequest request{options.warmup.value_or(options.repeat > 1 ? 1 : 0), options.repeat};
  RunResult result{.record = {.inferences = 0}};
  std::map<std::string, std::vector<Tensor>> by_output;
  for (int batch = 0; batch < options.batches_per_step; ++batch) {
    Tensors slices = inputs;
    if (options.batches_per_step > 1)
      for (auto& entry : slices) entry.second = batch_of(entry.second, batch);
    RunResult one = executable.run(slices, request);
    request.warmup = 0;
    append_run(result.record, one.record);
    for (const Anchor& anchor : options.anchors)
      if (!one.outputs.contains(anchor.tensor))
        throw DeviceError({.what = "the device did not return the anchor " + quote(anchor.tensor)});
    for (auto& [name, tensor] : one.outputs) by_output[name].push_back(std::move(tensor));
  }
  for (const auto& [name, batches] : by_output) {
    if (std::ssize(batches) != options.batches_per_step)
      throw DeviceError({.what = "the device returned " + quote(name) + " for some batches only"});
    const auto anchor = std::ranges::find(options.anchors, name, &Anchor::tensor);
    result.outputs[name] = batches.size() == 1
                               ? batches[0]
                               : combine_batches(anchor == options.anchors.end() ? Anchor{name} : *anchor, batches);
  }
  return result;
}

}  // namespace tilecheck
