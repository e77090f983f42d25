// The ipu-model device.
#include "device/graph_device.h"
#include "device/registry.h"
#include "device_sim/plan.h"

namespace tilecheck::sim {
namespace {

constexpr int kMostIpus = 64;

class IpuModel final : public GraphDevice {
 public:
  DeviceInfo info() const override { return {"ipu-model", kOwnPasses | kTileModel | kCycles | kExecution, kMostIpus}; }

 private:
  void describe(const Graph& graph, const Options& options, ReportData& report) const override {
    report.device = {.name = info().name, .figures = Figures::kSimulated};
    describe_plan(graph, make_plan(graph, machine_for(options), options.ipu_of_ops), report);
  }
};

const DeviceRegistration kIpuModel("ipu-model", "tilecheck's passes and a simulated IPU: memory per tile, and cycles",
                                   [](const std::string& argument) {
                                     refuse_argument("ipu-model", argument);
                                     return std::make_shared<IpuModel>();
                                   });

}  // namespace
}  // namespace tilecheck::sim
