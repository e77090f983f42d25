// The cpu device, which times our kernels on the host, and the none device, which only counts.
#include <algorithm>
#include <fstream>

#include "core/format.h"
#include "core/text.h"
#include "device/graph_device.h"
#include "device/registry.h"

namespace tilecheck {
namespace {

std::string processor_name() {
  std::ifstream info("/proc/cpuinfo");
  for (std::string line; std::getline(info, line);)
    if (line.starts_with("model name")) return std::string(trim(line.substr(line.find(':') + 1)));
  return "unknown processor";
}

// One step for each op. A view keeps the buffers behind it alive, and an op that works in place takes over its input's.
void describe_liveness(const Graph& graph, Compilation& compilation) {
  std::vector<BufferRecord>& buffers = compilation.buffers;
  std::unordered_map<const Value*, std::vector<std::size_t>> homes;
  int step = 0;
  const auto add = [&](const Value& value, const std::string& op) {
    const bool weight = value.is_weight();
    homes[&value] = {buffers.size()};
    buffers.push_back({.name = value.name,
                       .category = weight ? "weights" : "activations",
                       .op = op,
                       .type = to_string(value.type),
                       .bytes = value.type.bytes(),
                       .always_live = weight,
                       .first_step = step,
                       .last_step = step});
  };
  const auto use = [&](const Value& value, const std::string& op) {
    if (!homes.contains(&value)) add(value, op);
    for (const std::size_t buffer : homes[&value]) buffers[buffer].last_step = step;
  };
  for (const Value* input : graph.inputs()) add(*input, "");
  for (const Node& node : graph.nodes()) {
    step = static_cast<int>(compilation.steps.size());
    compilation.steps.push_back({.name = node.name, .op = node.name});
    std::vector<std::size_t> shared;
    for (int i = 0; i < std::ssize(node.inputs); ++i) {
      if (!reads_input(node, i)) continue;
      use(*node.inputs[i], node.name);
      if (is(node, kView)) shared.insert(shared.end(), homes[node.inputs[i]].begin(), homes[node.inputs[i]].end());
    }
    if (node.in_place >= 0) buffers[homes[node.inputs[node.in_place]].front()].last_step = step - 1;
    std::ranges::sort(shared);
    shared.erase(std::unique(shared.begin(), shared.end()), shared.end());
    for (const Value* output : node.outputs) shared.empty() ? add(*output, node.name) : void(homes[output] = shared);
  }
  for (const Output& output : graph.outputs()) use(*output.value, "");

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
                                return refuse_argument("cpu", argument), std::make_shared<HostDevice>(true);
                              });
const DeviceRegistration kNone("none", "only counts: parameters, FLOPs, weight bytes and peak activations",
                               [](const std::string& argument) {
                                 return refuse_argument("none", argument), std::make_shared<HostDevice>(false);
                               });

}  // namespace
}  // namespace tilecheck
