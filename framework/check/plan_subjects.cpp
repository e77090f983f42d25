#include <algorithm>
#include <set>

#include "check/subject.h"
#include "core/files.h"
#include "core/text.h"
#include "device/registry.h"
#include "model/python_entry.h"

namespace tilecheck {
namespace {

constexpr const char* kDefaultRulesFile = "tilecheck.rules";

// `upper` wins wherever both have a setting.
ModelSettings overlaid(ModelSettings lower, const ModelSettings& upper) {
  if (!upper.devices.empty()) lower.devices = upper.devices;
  for (const auto& [key, value] : upper.options) lower.options[key] = value;
  for (const std::string& plugin : upper.plugins)
    if (std::ranges::count(lower.plugins, plugin) == 0) lower.plugins.push_back(plugin);
  return lower;
}

std::string name_of_model(const std::string& file) {
  const std::string entry = python_entry(file);
  return entry.empty() ? file_stem(file) : str_cat(file_stem(file), ".", entry);
}

void require_own_baselines(const std::vector<Subject>& subjects) {
  std::set<std::string> paths;
  for (const Subject& subject : subjects) {
    if (subject.baseline.empty())
      throw InputError({.where = "--accept", .what = "there is no baseline to write", .fix = "add --baseline FILE"});
    if (!paths.insert(subject.baseline).second)
      throw InputError({.where = "--accept",
                        .what = "two results would both be written to " + subject.baseline,
                        .fix = "give --baseline a folder (end it with /), and the files different names"});
  }
}

class GatePlanner {
 public:
  explicit GatePlanner(const GateJob& job) : job_(job), given_{.options = job.options, .plugins = job.plugins} {
    if (!job.device.empty()) given_.devices = {job.device};
  }

  std::vector<Subject> plan() {
    read_rules();
    for (const std::string& file : files_) add_subjects({name_of_model(file), file}, "");
    std::vector<std::string> names;
    for (const RulesFile& file : gate_files_)
      for (const GatedModel& model : file.models) {
        names.push_back(model.name);
        if (job_.only.empty() || glob_matches(job_.only, model.name)) add_subjects(model, file.baselines);
      }
    if (!job_.only.empty() && (subjects_.empty() || names.empty()))
      throw InputError(
          {.where = "--only", .what = "no section matches " + quote(job_.only), .fix = suggest(job_.only, names)});
    if (subjects_.empty())
      throw InputError({.what = "there is nothing to check", .fix = "name a FILE, or list models in tilecheck.rules"});
    if (job_.accept) require_own_baselines(subjects_);
    return std::move(subjects_);
  }

 private:
  // A rules file with no models adds its rules and settings to every subject.
  void read_rules() {
    std::vector<std::string> paths = job_.rules_files;
    for (const std::string& file : job_.files) (file_extension(file) == ".rules" ? paths : files_).push_back(file);
    if (files_.empty() && paths.empty() && file_exists(kDefaultRulesFile)) paths = {kDefaultRulesFile};
    for (const std::string& text : job_.rules) common_rules_.push_back(Rule::parse(text));
    for (const std::string& path : paths) {
      will_read(path);
      RulesFile file = read_rules_file(path);
      if (file.models.empty()) {
        common_rules_.insert(common_rules_.end(), file.rules.begin(), file.rules.end());
        given_ = overlaid(file.settings, given_);
      } else if (files_.empty()) {
        gate_files_.push_back(std::move(file));
      } else {
        throw InputError(
            {.what = "the rules file lists its own models, so it takes no FILE", .fix = "pick some with --only"});
      }
    }
  }

  // One for each device. `folder` holds the baselines of a gate file's models, and is empty for any other file.
  void add_subjects(const GatedModel& model, std::string folder) {
    const bool listed = !folder.empty();
    const std::string& named = job_.baseline;
    if (!named.empty() && (listed || is_folder(named) || named.ends_with('/'))) folder = named;
    if (folder.size() > 1 && folder.ends_with('/')) folder.pop_back();

    Subject subject{.file = model.file, .settings = overlaid(model.settings, given_), .rules = model.rules};
    subject.rules.insert(subject.rules.end(), common_rules_.begin(), common_rules_.end());
    const bool has_only_a_baseline = subject.rules.empty() && is_folder(folder);
    if (!named.empty() || has_only_a_baseline || std::ranges::any_of(subject.rules, &Rule::uses_baseline))
      subject.baseline_use = BaselineUse::kRequired;
    if (job_.accept) subject.baseline_use = BaselineUse::kAccept;
    will_read(subject.file);

    std::vector<std::string> devices = subject.settings.devices;
    if (devices.empty()) devices = {""};
    for (const std::string& device : devices) {
      subject.device = device;
      subject.name = str_cat(listed ? model.name : model.file, devices.size() > 1 ? " on " + device : "");
      const std::string device_part = file_name_part(device.empty() ? kDefaultDevice : device);
      subject.baseline =
          folder.empty() ? named : str_cat(folder, "/", file_name_part(model.name), ".", device_part, ".json");
      will_read(subject.baseline);
      subjects_.push_back(subject);
    }
  }

  void will_read(const std::string& path) const {
    if (job_.will_read && !path.empty()) job_.will_read(path);
  }

  const GateJob& job_;
  ModelSettings given_;
  std::vector<std::string> files_;
  std::vector<RulesFile> gate_files_;
  std::vector<Rule> common_rules_;
  std::vector<Subject> subjects_;
};

}  // namespace

RunModel Subject::run() const {
  if (settings.options.contains("repeat")) return RunModel::kYes;
  const auto is_on_time = [](const Rule& rule) { return rule.query.metric.starts_with("time."); };
  return std::ranges::any_of(rules, is_on_time) ? RunModel::kIfTimed : RunModel::kNo;
}

std::vector<Subject> plan_subjects(const GateJob& job) { return GatePlanner(job).plan(); }

}  // namespace tilecheck
