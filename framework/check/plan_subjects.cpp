#include <algorithm>
#include <filesystem>
#include <set>
#include <utility>

#include "check/subject.h"
#include "check/subject_files.h"
#include "check/sweep.h"
#include "core/files.h"
#include "core/text.h"
#include "device/registry.h"
#include "model/python_entry.h"
#include "report/output_metrics.h"

namespace tilecheck {
namespace {

constexpr const char* kDefaultRulesFile = "tilecheck.rules";
constexpr const char* kRuleFlag = "--expect";

bool has_reference(const ComparisonFiles& files) { return !files.expected.empty() || !files.reference.empty(); }
bool is_on_outputs(const Rule& rule) { return is_output_metric(rule.query.metric); }
bool is_on_accuracy(const Rule& rule) { return is_accuracy_metric(rule.query.metric); }

// `upper` wins wherever both have a setting.
ModelSettings overlaid(ModelSettings lower, const ModelSettings& upper) {
  if (!upper.devices.empty()) lower.devices = upper.devices;
  for (const auto& [key, value] : upper.options) lower.options[key] = value;
  for (const std::string& plugin : upper.plugins)
    if (std::ranges::count(lower.plugins, plugin) == 0) lower.plugins.push_back(plugin);
  const ComparisonFiles& given = upper.comparison;
  const bool gives_inputs = !given.inputs.folder.empty() || !given.inputs.files.empty();
  const InputFiles inputs = gives_inputs ? given.inputs : lower.comparison.inputs;
  if (has_reference(given)) lower.comparison = given;
  lower.comparison.inputs = inputs;
  return lower;
}

// "data/{sequence}" is "data/16" where that dimension is 16.
ComparisonFiles at_sizes(ComparisonFiles files, const ModelVariant& variant) {
  for (std::string* path : {&files.inputs.folder, &files.expected})
    for (const auto& [name, size] : variant.sizes) *path = replace_all(*path, "{" + name + "}", str_cat(size));
  return files;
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
  explicit GatePlanner(const GateJob& job)
      : job_(job), given_{.options = job.options, .plugins = job.plugins, .comparison = job.comparison} {
    if (!job.device.empty()) given_.devices = {job.device};
  }

  std::vector<Subject> plan() {
    read_rules();
    for (const std::string& file : files_) add_subjects({name_of_model(file), file}, nullptr);
    std::vector<std::string> names;
    for (const RulesFile& file : gate_files_)
      for (const GatedModel& model : file.models) {
        names.push_back(model.name);
        if (job_.only.empty() || glob_matches(job_.only, model.name)) add_subjects(model, &file);
      }
    if (!job_.only.empty() && (subjects_.empty() || names.empty()))
      throw InputError(
          {.where = "--only", .what = "no section matches " + quote(job_.only), .fix = suggest(job_.only, names)});
    if (subjects_.empty())
      throw InputError({.what = "there is nothing to check", .fix = "name a FILE, or list models in tilecheck.rules"});
    require_scopes_to_apply();
    require_references_to_be_used();
    warn_of_unused_settings();
    if (job_.only.empty()) std::ranges::for_each(gate_files_, [&](const RulesFile& file) { warn_of_orphans(file); });
    if (job_.accept) require_own_baselines(subjects_);
    return std::move(subjects_);
  }

 private:
  // A rules file with no models adds its rules and settings to every subject.
  void read_rules() {
    std::vector<std::string> paths = job_.rules_files;
    for (const std::string& file : job_.files) (file_extension(file) == ".rules" ? paths : files_).push_back(file);
    if (files_.empty() && paths.empty() && file_exists(kDefaultRulesFile)) paths = {kDefaultRulesFile};
    for (const std::string& text : job_.rules) common_rules_.push_back(ScopedRule::parse(text));
    for (const std::string& path : paths) {
      will_read(path);
      RulesFile file = read_rules_file(path);
      for (const std::string& warning : file.warnings) warn(warning);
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

  std::vector<std::string> all_files() const {
    std::vector<std::string> files = files_;
    for (const RulesFile& file : gate_files_)
      for (const GatedModel& model : file.models) files.push_back(model.file);
    return files;
  }

  bool some_model_has(const std::string& dim) {
    return std::ranges::any_of(all_files(), [&](const std::string& file) {
      return known_.dimensions(file) && std::ranges::count(*known_.dimensions(file), dim) > 0;
    });
  }

  bool compiles_nothing() {
    if (!compiles_nothing_) {
      const auto is_result = [&](const std::string& file) { return known_.is_result(file); };
      const bool baseline_is_model = !python_entry(job_.baseline).empty() || known_.is_model(job_.baseline);
      compiles_nothing_ = std::ranges::all_of(all_files(), is_result) && !baseline_is_model;
    }
    return *compiles_nothing_;
  }

  // Those that the model lacks, and that are there for another model or for a formula. Any other is a mistake, which
  // compiling points out.
  std::set<std::string> ignored_dimensions(const GatedModel& model, const OptionTexts& options) {
    const std::set<std::string> in_formulas = dimensions_in_formulas(options);
    std::set<std::string> ignored;
    for (const auto& option : options) {
      if (!option.first.starts_with("dim.")) continue;
      const std::string dim = option.first.substr(option.first.find('.') + 1);
      const auto& own = known_.dimensions(model.file);
      if (!own || std::ranges::count(*own, dim) > 0) continue;
      if (in_formulas.contains(dim) || (!model.own_dims.contains(dim) && some_model_has(dim))) ignored.insert(dim);
    }
    return ignored;
  }

  // A result or an executable is of the device that made it.
  std::string device_of(const GatedModel& model, const std::string& asked) {
    const std::string& made_by = known_.device(model.file);
    if (!made_by.empty() && !asked.starts_with(made_by + ":")) return made_by;
    return asked.empty() ? kDefaultDevice : asked;
  }

  // A result cannot be made again on another device or at other sizes. Common settings may be meant for the models.
  void require_result_to_suit(const GatedModel& model, const std::string& device, const ModelVariant& variant) {
    if (!known_.is_result(model.file)) return;
    if (!variant.labels.empty() && (!model.own_dims.empty() || compiles_nothing()))
      throw InputError({model.file, "is not a model, so it cannot be checked at several sizes", "name the model"});
    if (device.empty() || device.starts_with("driver:") || !(model.has_own_devices || compiles_nothing())) return;
    if (const std::string made_by = device_of(model, device); made_by != device)
      throw InputError({model.file, str_cat("holds the figures of ", made_by, ", not of ", device),
                        "name the model, or drop the device"});
  }

  std::vector<Rule> rules_for(const GatedModel& model, const std::string& device, const ModelVariant& variant) {
    std::vector<Rule> rules;
    for (const std::vector<ScopedRule>* list : {&model.rules, &std::as_const(common_rules_)})
      for (const ScopedRule& scoped : *list) {
        const bool applies = scoped.applies_to(scoped.devices.empty() ? "" : device_of(model, device), variant.sizes);
        if (applies) rules.push_back(scoped.rule);
        const std::string name = str_cat(scoped.rule.where.empty() ? kRuleFlag : scoped.rule.where, ": ", scoped.scope);
        if (scoped.is_scoped()) scopes_[name] |= applies;
        for (const auto& [dim, size] : scoped.dims)
          if (scoped.dims.count(dim) > 1)
            scopes_[str_cat(name, ", at ", dim, "=", size)] |= applies && variant.sizes.at(dim) == size;
      }
    return rules;
  }

  BaselineUse baseline_use(const Subject& subject, bool keeps_baselines) const {
    if (job_.accept) return BaselineUse::kAccept;
    const bool has_only_a_baseline = subject.rules.empty() && keeps_baselines;
    return !job_.baseline.empty() || has_only_a_baseline || std::ranges::any_of(subject.rules, &Rule::uses_baseline)
               ? BaselineUse::kRequired
               : BaselineUse::kIfThere;
  }

  // One for each variant and device. `gate` is the file that lists the model, if one does.
  void add_subjects(const GatedModel& model, const RulesFile* gate) {
    const bool listed = gate != nullptr;
    std::string folder = listed ? gate->baselines : "";
    const std::string& named = job_.baseline;
    if (!named.empty() && (listed || is_folder(named) || named.ends_with('/'))) folder = named;
    if (folder.size() > 1 && folder.ends_with('/')) folder.pop_back();
    will_read(model.file);
    ModelSettings settings = overlaid(model.settings, given_);
    if (settings.devices.empty()) settings.devices = {""};
    will_read(settings.comparison.reference);

    for (const ModelVariant& variant : sweep(settings.options, ignored_dimensions(model, settings.options)))
      for (const std::string& device : settings.devices) {
        require_result_to_suit(model, device, variant);
        Subject subject{
            .file = model.file, .device = device, .settings = settings, .rules = rules_for(model, device, variant)};
        subject.settings.options = variant.options;
        subject.settings.comparison = at_sizes(settings.comparison, variant);
        subject.name = str_cat(listed ? model.name : model.file, variant.labels.empty() ? "" : " at ",
                               join(variant.labels, ", "), settings.devices.size() > 1 ? " on " + device : "");
        std::vector<std::string> parts{file_name_part(model.name)};
        for (const std::string& label : variant.labels) parts.push_back(file_name_part(replace_all(label, "=", "-")));
        parts.push_back(file_name_part(device.empty() ? kDefaultDevice : device));
        subject.baseline = folder.empty() ? named : str_cat(folder, "/", join(parts, "."), ".json");
        subject.baseline_use = baseline_use(subject, is_folder(folder) || (listed && gate->names_baselines));
        will_read(subject.baseline);
        if (has_reference(settings.comparison))
          references_[settings.comparison.reference + settings.comparison.expected] |=
              std::ranges::any_of(subject.rules, is_on_outputs);
        subjects_.push_back(std::move(subject));
      }
  }

  // The command line may narrow a gate to a part for which some rules of its file were not written.
  void require_scopes_to_apply() const {
    const bool sets_sizes =
        std::ranges::any_of(job_.options, [](const auto& each) { return each.first.starts_with("dim."); });
    const bool is_narrowed = !job_.only.empty() || !job_.device.empty() || sets_sizes || gate_files_.empty();
    const bool has_no_rule = std::ranges::all_of(subjects_, [](const Subject& each) { return each.rules.empty(); });
    for (const auto& [scope, has_applied] : scopes_) {
      if (has_applied) continue;
      if (!is_narrowed || has_no_rule || scope.starts_with(kRuleFlag))
        throw InputError(
            {scope, "nothing is checked there, so the rule would never be judged", "correct the device or the size"});
      warn(scope + ": nothing is checked there, so the rule was not judged");
    }
  }

  // With only a rule on outputs.nonfinite, a reference still helps to find where an overflow begins.
  void require_references_to_be_used() const {
    for (const auto& [reference, is_used] : references_)
      if (!is_used && (job_.only.empty() || has_reference(job_.comparison)))
        throw InputError(
            {reference, "no rule compares the outputs with this reference", "add one, such as accuracy.cosine > 0.99"});
    for (const Subject& subject : subjects_)
      if (has_reference(subject.settings.comparison) && std::ranges::none_of(subject.rules, is_on_accuracy))
        warn(subject.name + ": no rule compares its outputs with their reference");
  }

  void warn_of_unused_settings() {
    const auto has_settings = [](const Subject& each) {
      return !each.settings.options.empty() || !each.settings.plugins.empty();
    };
    if (std::ranges::any_of(subjects_, has_settings) && compiles_nothing())
      warn("nothing here is a model, so the sizes, options and plug-ins that were given change no figure");
  }

  // They are left behind when a section is renamed.
  void warn_of_orphans(const RulesFile& gate) const {
    std::error_code no_folder;
    std::set<std::string> orphans;
    for (const auto& entry : std::filesystem::directory_iterator(gate.baselines, no_folder)) {
      const std::string name = entry.path().filename();
      const auto owns_it = [&](const GatedModel& model) { return name.starts_with(file_name_part(model.name) + "."); };
      if (file_extension(name) == ".json" && std::ranges::none_of(gate.models, owns_it)) orphans.insert(name);
    }
    if (!orphans.empty())
      warn(str_cat(gate.baselines, " has ", plural(std::ssize(orphans), "baseline"), " of no section, such as ",
                   *orphans.begin()));
  }

  void warn(const std::string& warning) const {
    if (job_.warn) job_.warn(warning);
  }

  void will_read(const std::string& path) const {
    if (job_.will_read && !path.empty()) job_.will_read(path);
  }

  const GateJob& job_;
  ModelSettings given_;
  std::vector<std::string> files_;
  std::vector<RulesFile> gate_files_;
  std::vector<ScopedRule> common_rules_;
  std::map<std::string, bool> scopes_;      // Whether each rule that has one, and each size in a list, has applied.
  std::map<std::string, bool> references_;  // Whether each is compared with by some rule.
  SubjectFiles known_;
  std::optional<bool> compiles_nothing_;
  std::vector<Subject> subjects_;
};

}  // namespace

RunModel Subject::run() const {
  if (settings.options.contains("repeat")) return RunModel::kYes;
  const auto is_on_time = [](const Rule& rule) { return rule.query.metric.starts_with("time."); };
  return std::ranges::any_of(rules, is_on_time) ? RunModel::kIfTimed : RunModel::kNo;
}

std::optional<ComparisonFiles> Subject::comparison() const {
  const ComparisonFiles& files = settings.comparison;
  if (has_reference(files) && std::ranges::any_of(rules, is_on_outputs)) return files;
  const bool times_its_inputs = run() != RunModel::kNo && (!files.inputs.folder.empty() || !files.inputs.files.empty());
  const auto counts_nonfinite = [](const Rule& rule) { return rule.query.metric == "outputs.nonfinite"; };
  if (times_its_inputs || std::ranges::any_of(rules, counts_nonfinite)) return ComparisonFiles{files.inputs};
  return std::nullopt;
}

std::vector<Subject> plan_subjects(const GateJob& job) { return GatePlanner(job).plan(); }

}  // namespace tilecheck
