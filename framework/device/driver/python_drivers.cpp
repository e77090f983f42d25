// The drivers that the library carries, each under the first Python that can serve it.
#include <algorithm>

#include "core/text.h"
#include "device/driver/driver_device.h"
#include "device/driver/python_source.h"
#include "device/driver/settings.h"
#include "device/registry.h"

namespace tilecheck::driver {
namespace {

std::vector<std::string> candidate_pythons() {
  if (const std::string chosen = environment("TILECHECK_PYTHON"); !chosen.empty()) return {chosen};
  std::vector<std::string> pythons;
  // The Python package sets this to the interpreter that it is installed in.
  if (const std::string host = environment("TILECHECK_HOST_PYTHON"); !host.empty()) pythons.push_back(host);
  pythons.emplace_back("python3");
  const std::string cache = environment("XDG_CACHE_HOME");
  for (const char* made_by_setup : {"python", "compilers"}) {
    const std::string path =
        str_cat(cache.empty() ? environment("HOME") + "/.cache" : cache, "/tilecheck/", made_by_setup, "/bin/python3");
    if (file_exists(path)) pythons.push_back(path);
  }
  return pythons;
}

// Under a name of its own, so that another release which that Python has installed is not taken for it.
std::string unpack_drivers(const std::string& folder) {
  const std::string program = folder + "/driver";
  for (const SourceFile& file : python_source())
    write_file(str_cat(program, "/tilecheck_drivers/", file.name), file.text);
  write_file(program + "/__main__.py", "from tilecheck_drivers.__main__ import main\nmain()\n");
  return program;
}

std::shared_ptr<Device> start_python_driver(const std::string& device, const std::string& board) {
  std::vector<std::string> reasons;
  std::string fix;
  for (const std::string& python : candidate_pythons()) {
    const auto words = [=](const std::string& folder) {
      return std::vector<std::string>{python, "-B", unpack_drivers(folder), device};
    };
    try {
      return std::make_shared<DriverDevice>(Launch{device, board, words});
    } catch (const DeviceUnavailableError& error) {
      if (std::ranges::count(reasons, error.problem().what) == 0) reasons.push_back(error.problem().what);
      if (fix.empty()) fix = error.problem().fix;
    }
  }
  throw DeviceUnavailableError(
      {device, join(reasons, "; "),
       str_cat(fix, fix.empty() ? "" : ", or ", "set TILECHECK_PYTHON to a Python that has it")});
}

DriverRegistration python_driver(const std::string& name, const std::string& summary) {
  return {name, summary, [name](const std::string& argument, const std::string& board) {
            return start_python_driver(argument.empty() ? name : str_cat(name, ":", argument), board);
          }};
}

[[maybe_unused]] const std::array kPythonDrivers{
    python_driver("inductor", "torch.compile, on FILE.py:NAME"),
    python_driver("iree", "IREE, on ONNX or MLIR, for the CPU"),
    python_driver("onnxruntime", "ONNX Runtime, on the CPU or as onnxruntime:PROVIDER"),
    python_driver("openvino", "OpenVINO, on ONNX or its IR, for the CPU or as openvino:DEVICE"),
    python_driver("vela", "Arm's Vela, on .tflite, as vela:ACCELERATOR"),
    python_driver("xla", "XLA through JAX, on FILE.py:NAME or StableHLO"),
};

}  // namespace
}  // namespace tilecheck::driver
