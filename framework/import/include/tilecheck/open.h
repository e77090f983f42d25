// Opens any file that tilecheck reads: a model, an executable, a serialized graph, a report or a profiler's trace.
//
//   Report trace = open("step.pt.trace.json.gz");
//   Report model = open("resnet50.onnx", {.device = "cpu", .options = {.dims = {{"batch", 1}}}});
#pragma once

#include <tilecheck/inputs.h>

#pragma GCC visibility push(default)
namespace tilecheck {

/// Opens each device once, and keeps it while this object or a copy of it lives. Several threads may use it.
class DeviceCache {
 public:
  DeviceCache();
  std::shared_ptr<Device> open(const std::string& name) const;

 private:
  struct State;
  std::shared_ptr<State> state_;
};

/// Whether a model is also run, on seeded random inputs, once it is compiled.
enum class RunModel {
  kNo,
  kYes,
  kIfTimed,  ///< Only on a device whose times come from runs; 30 times unless Options::repeat is above 1.
};

struct OpenOptions {
  std::string format{};  ///< One of file_formats(). By default the file's content decides.
  std::string device{};  ///< For a model. By default ipu-model, or the one that an executable was compiled for.
  Options options{};
  RunModel run = RunModel::kNo;
  std::function<void(const std::string&)> warn{};  ///< Hears each warning of a compilation.
  DeviceCache devices{};
  /// If set, a model is run on these inputs and its outputs are judged: see Session::compare().
  std::optional<ComparisonFiles> comparison{};
};

/// A file, which may be gzipped, or a folder with a trace for each rank. A model is compiled, and one that does not
/// fit still gives its report. Throws UnsupportedError for a file in no known format.
Report open(const std::string& path, const OpenOptions& options = {});
/// Several files that make one report, such as the traces of a job's ranks.
Report open(const std::vector<std::string>& paths, const OpenOptions& options = {});
inline Report open(std::initializer_list<std::string> paths, const OpenOptions& options = {}) {
  return open(std::vector<std::string>(paths), options);
}

/// A session of a model or an executable, not yet prepared.
Session open_session(const std::string& path, const OpenOptions& options = {});

struct FileFormat {
  std::string name{};
  std::string summary{};
};

/// The formats that open() reads, by name.
std::vector<FileFormat> file_formats();
/// The name of a regular file's format, or "" if it has none that tilecheck knows.
std::string format_of(const std::string& path);

}  // namespace tilecheck
#pragma GCC visibility pop
