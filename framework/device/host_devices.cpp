// The cpu device, which times our kernels on the host, and the none device, which only counts.
#include <algorithm>
#include <fstream>
#include <ranges>

#include "core/format.h"
#include "core/text.h"
#include "device/graph_device.h"
#include "device/registry.h"
#include "graph/value_map.h"

namespace tilecheck {
namespace {

std::string processor_name() {
  std::ifstream info("/proc/cpuinfo");
  for (std::string line; std::getline(info, line);)
    if (line.starts_with("model name")) return std::string(trim(line.substr(line.find(':') + 1)));
  return "unknown processor";
}

// Memory that a value is in: a buffer of its own or, for a view of several values, theirs.
struct Storage {
  std::optional<std::size_t> buffer{};
  std::vector<std::size_t> shared{};  // Earlier storages.
  int last_step = 0;
};

// One step for each op. A view keeps the buffers behind it alive, and an op that works in place takes over its input's.
void describe_liveness(const Graph& graph, Compilation& compilation) {
  std::vector<BufferRecord>& buffers = compilation.buffers;
  std::vector<Storage> storages;
  ValueMap<std::size_t> storage_of;
  int step = 0;
  const auto add = [&](const Value& value, const std::string& op) {
    const bool weight = value.is_weight();
    storage_of[&value] = storages.size();
    storages.push_back({.buffer = buffers.size(), .last_step = step});
    buffers.push_back({.name = value.name,
                       .category = weight ? "weights" : "activations",
                       .op = op,
                       .type = to_string(value.type),
                       .bytes = value.type.bytes(),
                       .always_live = weight,
                       .first_step = step});
  };
  const auto use = [&](const Value& value, const std::string& op) {
    if (!storage_of.contains(&value)) add(value, op);
    storages[storage_of[&value]].last_step = step;
  };
  for (const Value* input : graph.inputs()) add(*input, "");
  for (const Node& node : graph.nodes()) {
    step = static_cast<int>(compilation.steps.size());
    compilation.steps.push_back({.name = node.name, .op = node.name});
    std::vector<std::size_t> shared;
    for (int i = 0; i < std::ssize(node.inputs); ++i) {
      if (!reads_input(node, i)) continue;
      use(*node.inputs[i], node.name);
      if (is(node, kView)) shared.push_back(storage_of[node.inputs[i]]);
    }
    if (node.in_place >= 0) storages[storage_of[node.inputs[node.in_place]]].last_step = step - 1;
    if (shared.empty()) {
      for (const Value* output : node.outputs) add(*output, node.name);
    } else {
      for (const Value* output : node.outputs) storage_of[output] = storages.size();
      storages.push_back({.shared = std::move(shared), .last_step = step});
    }
  }
  for (const Output& output : graph.outputs()) use(*output.value, "");
  for (const Storage& storage : std::views::reverse(storages)) {
    if (storage.buffer) buffers[*storage.buffer].last_step = storage.last_step;
    for (const std::size_t earlier : storage.shared)
      storages[earlier].last_step = std::max(storages[earlier].last_step, storage.last_step);
  }

  std::erase_if(buffers, [](const BufferRecord& buffer) { return buffer.last_step < buffer.first_step; });
  std::vector<Bytes> change(compilation.steps.size() + 2);
  for (const BufferRecord& buffer : buffers) {
    change[buffer.always_live ? 0 : buffer.first_step] += buffer.bytes;
    if (!buffer.always_live) change[buffer.last_step + 1] -= buffer.bytes;
  }
  Bytes live;
  for (std::size_t i = 0; i < compilation.steps.size(); ++i) compilation.steps[i].live = live += change[i];
}

class HostDevice final : public GraphDevice {
 public:
  explicit HostDevice(bool runs) : runs_(runs) {}
  DeviceInfo info() const override {
    return {runs_ ? "cpu" : "none", runs_ ? kOwnPasses | kExecution | kMeasuredTime : kOwnPasses};
  }

 private:
  void describe(const Graph& graph, const Options& options, ReportData& report) const override {
    report.device = {.name = info().name, .figures = runs_ ? Figures::kMeasured : Figures::kCounted};
    if (runs_)
      report.device.hardware = str_cat(
          processor_name(), ", ", plural(options.threads > 0 ? options.threads : ThreadCount::current(), "thread"));
    describe_liveness(graph, *report.compilation);
    const auto unsized = std::ranges::find_if(graph.nodes(), [](const Node& node) {
      return std::ranges::any_of(node.outputs, [](const Value* output) { return !output->typed; });
    });
    if (unsized == graph.nodes().end()) return;
    for (const char* metric : {"memory.peak", "memory.transient"})
      report.incomplete[metric] = "the size of the result of " + unsized->describe() + " is not known";
    for (StepRecord& step : report.compilation->steps) step.live.reset();
  }

  bool runs_;
};

const DeviceRegistration kCpu("cpu", "tilecheck's passes, run and timed on this machine",
                              [](const std::string& argument) {
                                refuse_argument("cpu", argument);
                                return std::make_shared<HostDevice>(true);
                              });
const DeviceRegistration kNone("none", "only counts: parameters, FLOPs, weight bytes and peak activations",
                               [](const std::string& argument) {
                                 refuse_argument("none", argument);
                                 return std::make_shared<HostDevice>(false);
                               });

}  // namespace
}  // namespace tilecheck
