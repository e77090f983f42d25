// The files that trtexec writes of one engine: its layers, their times, the time of each inference, and its log.
#include <algorithm>

#include "core/files.h"
#include "core/format.h"
#include "core/name_table.h"
#include "core/text.h"
#include "import/tensorrt/layers.h"
#include "import/tensorrt/trtexec_log.h"

namespace tilecheck {
namespace {

enum class TensorRtFile : std::uint8_t { kLayers, kProfile, kTimes, kLog };

std::optional<TensorRtFile> tensorrt_file_kind(const FileStart& file) {
  if (file.may_be_log() && is_trtexec_log(file.text)) return TensorRtFile::kLog;
  if (file.text.starts_with('{') && trim(file.text.substr(1)).starts_with("\"Layers\"")) return TensorRtFile::kLayers;
  if (file.text.starts_with('{') && file.has_json_string("Layers") && file.has_json_string("Bindings"))
    return TensorRtFile::kLayers;
  if (file.text.starts_with('[') && file.has_json_string("averageMs")) return TensorRtFile::kProfile;
  if (file.text.starts_with('[') && file.has_json_string("computeMs")) return TensorRtFile::kTimes;
  return std::nullopt;
}

double seconds_in(const Field& milliseconds) {
  if (milliseconds.as_number() < 0) milliseconds.fail("is negative");
  return milliseconds.as_number() / 1e3;
}

class TensorRtReader {
 public:
  Report read(const SourceFiles& files) {
    for (const std::string& path : files.paths) sort_file(path);
    for (const std::string& path : files.unclaimed) refuse_if_lost(path);
    report_.data().only_own_op_types = true;
    read_json(TensorRtFile::kLayers, [&](const Field& root) { read_tensorrt_layers(root, report_); });
    read_json(TensorRtFile::kProfile, [&](const Field& root) { read_profile(root); });
    read_json(TensorRtFile::kTimes, [&](const Field& root) { read_times(root); });
    if (paths_.contains(TensorRtFile::kLog)) read_log(read_trtexec_log(TextFile(paths_.at(TensorRtFile::kLog))));
    add_run(files.name);
    return Report(std::move(report_.data()), files.name);
  }

 private:
  void sort_file(const std::string& path) {
    const TextFile file(path);
    const auto kind = tensorrt_file_kind({file.text(), trim(file.text())});
    if (!kind)
      throw InputError({path, "is none of the files that trtexec writes", "use --exportLayerInfo or --exportProfile"});
    if (const auto [other, is_new] = paths_.try_emplace(*kind, path); !is_new)
      throw InputError({path, "is of another engine than " + file_name(other->second), "name the files of one"});
  }

  // An export that is too short to recognise would leave its figures out unseen.
  static void refuse_if_lost(const std::string& path) {
    constexpr std::size_t kShortestExport = 80;
    if (file_extension(path) != ".json") return;
    const std::string start = read_file_start(path, kShortestExport);
    if (start.size() < kShortestExport && !trim(start).ends_with('}') && !trim(start).ends_with(']'))
      refuse_cut_file(path, "its end");
  }

  void read_json(TensorRtFile kind, const std::function<void(const Field&)>& read) const {
    if (!paths_.contains(kind)) return;
    const Tree tree = Tree::from_json(read_file(paths_.at(kind)), paths_.at(kind), NonFinite::kAsNull);
    read(tree.root());
  }

  void add_timed_layer(std::string_view name, double seconds, UniqueNames& names) {
    OpRecord layer = named_tensorrt_layer(name);
    layer.name = names.take(layer.name);
    run_.ops.push_back({layer.name, seconds});
    if (!paths_.contains(TensorRtFile::kLayers)) report_.add_op(std::move(layer));
  }

  void read_profile(const Field& entries) {
    UniqueNames names;
    for (const Field& entry : entries.items())
      if (entry.find("name") || entry.find("averageMs"))
        add_timed_layer(entry["name"].as_string(), seconds_in(entry["averageMs"]), names);
    if (run_.ops.empty()) entries.fail("times no layer");
  }

  void read_times(const Field& inferences) {
    for (const Field& inference : inferences.items()) run_.seconds.push_back(seconds_in(inference["computeMs"]));
    run_.inferences = std::max<std::int64_t>(std::ssize(run_.seconds), 1);
  }

  void read_log(TrtexecLog log) {
    ReportData& data = report_.data();
    if (log.times.empty() && log.memory.empty() && log.layers.empty() && paths_.size() == 1)
      throw InputError({paths_.at(TensorRtFile::kLog), "has no times and no sizes", "let trtexec run the engine"});
    data.device.hardware = log.hardware;
    if (!log.version.empty()) data.device.versions["tensorrt"] = log.version;
    if (!log.model.empty()) data.model = {.name = log.model};
    data.metrics = std::move(log.memory);
    if (run_.seconds.empty()) run_.metrics = std::move(log.times);
    if (UniqueNames names; run_.ops.empty())
      for (const OpTime& layer : log.layers) add_timed_layer(layer.op, layer.seconds, names);
    if (log.runs > 1) data.warnings.push_back(str_cat("the log has ", log.runs, " runs, and only the last is read"));
  }

  void add_run(const std::string& name) {
    if (run_.seconds.empty() && !run_.ops.empty() && !run_.metrics.contains("time.total"))
      for (const OpTime& layer : run_.ops) run_.metrics["time.total"] += layer.seconds;
    if (paths_.contains(TensorRtFile::kLayers) && !run_.ops.empty()) keep_times_of_listed_layers(name);
    if (!run_.seconds.empty() || !run_.metrics.empty()) report_.add_run(std::move(run_));
  }

  // Some versions time a whole region of which they list the kernels.
  void keep_times_of_listed_layers(const std::string& name) {
    NameViews listed;
    for (const OpRecord& op : report_.compilation().ops) listed.add(op.name);
    const std::size_t timed = run_.ops.size();
    const std::size_t unlisted = std::erase_if(run_.ops, [&](const OpTime& time) { return !listed.contains(time.op); });
    if (unlisted == 0) return;
    if (2 * unlisted > timed)
      throw InputError(
          {name, "most layers of the profile are not in the list of layers", "export both from one engine"});
    report_.set_metric("operators.count", static_cast<double>(timed));
    report_.data().warnings.push_back(
        str_cat("the profile times ", plural(static_cast<std::int64_t>(unlisted), "layer"), " that the list lacks"));
  }

  ReportBuilder report_{"tensorrt", Figures::kMeasured};
  std::map<TensorRtFile, std::string> paths_;
  RunRecord run_{.name = "trtexec"};
};

const ImporterRegistration kTensorRtImporter({
    .name = "tensorrt",
    .summary = "TensorRT's layers, profile and log, as trtexec writes them",
    .recognises = [](const FileStart& file) { return tensorrt_file_kind(file).has_value(); },
    .read = [](const SourceFiles& files, const OpenOptions& /*options*/) { return TensorRtReader().read(files); },
    .combines_files = true,
    .joins_parts = true,
});

}  // namespace
}  // namespace tilecheck
