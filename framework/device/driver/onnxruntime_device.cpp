// onnxruntime[:PROVIDER]: the driver that the library carries, under the first Python that can serve it.
#include "core/text.h"
#include "device/driver/driver_device.h"
#include "device/driver/onnxruntime_source.h"
#include "device/driver/settings.h"
#include "device/registry.h"

namespace tilecheck::driver {
namespace {

std::vector<std::string> candidate_pythons() {
  if (const std::string chosen = environment("TILECHECK_PYTHON"); !chosen.empty()) return {chosen};
  const std::string cache = environment("XDG_CACHE_HOME");
  const std::string own = (cache.empty() ? environment("HOME") + "/.cache" : cache) + "/tilecheck/python/bin/python3";
  std::vector<std::string> pythons;
  // The Python package sets this to the interpreter that it is installed in.
  if (const std::string host = environment("TILECHECK_HOST_PYTHON"); !host.empty()) pythons.push_back(host);
  pythons.emplace_back("python3");
  if (file_exists(own)) pythons.push_back(own);
  return pythons;
}

std::shared_ptr<Device> start_onnxruntime(const std::string& provider, const std::string& board) {
  const std::string label = provider.empty() ? "onnxruntime" : "onnxruntime:" + provider;
  Problem problem{.where = label};
  for (const std::string& python : candidate_pythons()) {
    const auto words = [=](const std::string& folder) {
      for (const SourceFile& file : onnxruntime_source()) write_file(str_cat(folder, "/driver/", file.name), file.text);
      return std::vector<std::string>{python, "-B", folder + "/driver", provider.empty() ? "CPU" : provider};
    };
    try {
      return std::make_shared<DriverDevice>(Launch{label, board, words});
    } catch (const DeviceUnavailableError& error) {
      problem.what += (problem.what.empty() ? "" : "; ") + error.problem().what;
    }
  }
  problem.fix = str_cat("set TILECHECK_PYTHON to a Python that has ",
                        provider.empty() ? "the onnxruntime package" : "an onnxruntime package with that provider");
  throw DeviceUnavailableError(problem);
}

const DriverRegistration kOnnxRuntime("onnxruntime", "ONNX Runtime, on the CPU or as onnxruntime:PROVIDER",
                                      start_onnxruntime);

}  // namespace
}  // namespace tilecheck::driver
