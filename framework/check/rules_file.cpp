#include "check/rules_file.h"

#include <tilecheck/error.h>

#include <algorithm>
#include <map>
#include <utility>

#include "core/assignment.h"
#include "core/files.h"
#include "core/text.h"
#include "core/text_file.h"

namespace tilecheck {
namespace {

constexpr int kRulesVersion = 1;

// Settings may be given once, several times, or several times as NAME=VALUE. Their names are those of the flags.
const std::map<std::string, std::string> kOptionOfSetting{
    {"target", "ipuVersion"}, {"precision", "precision"}, {"ipus", "numIPUs"}, {"tiles", "tilesPerIPU"},
    {"threads", "threads"},   {"warmup", "warmup"},       {"repeat", "repeat"}};
const std::map<std::string, std::vector<std::string> ModelSettings::*> kLists{{"device", &ModelSettings::devices},
                                                                              {"plugin", &ModelSettings::plugins}};
const std::map<std::string, std::string> kPrefixOfAssignment{
    {"dim", "dim."}, {"shape", "shape."}, {"bound", "bound."}, {"option", ""}};

[[noreturn]] void fail(const TextLine& line, std::string what, std::string fix) {
  throw InputError({.where = line.where, .what = std::move(what), .fix = std::move(fix)});
}

[[noreturn]] void refuse_key(const TextLine& line, const std::string& key, bool in_section) {
  std::vector<std::string> keys =
      in_section ? std::vector<std::string>{"model"} : std::vector<std::string>{"version", "baselines"};
  keys.insert(keys.end(), {"inputs", "expected", "reference"});
  for (const auto& entry : kLists) keys.push_back(entry.first);
  for (const auto& entry : kPrefixOfAssignment) keys.push_back(entry.first);
  for (const auto& entry : kOptionOfSetting) keys.push_back(entry.first);
  if (key == "model") fail(line, "a model needs a heading", "put a line such as [resnet50] above it");
  fail(line, str_cat("unknown setting ", quote(key), in_section ? " in a model's section" : ""),
       suggest(key, keys) + " (a rule compares with ==)");
}

std::string unquoted(std::string_view text) {
  const bool quoted = text.size() >= 2 && text.front() == '"' && text.find('"', 1) == text.size() - 1;
  return std::string(quoted ? text.substr(1, text.size() - 2) : text);
}

class Reader {
 public:
  explicit Reader(const std::string& path) : folder_(parent_folder(path)) { file_.baselines = located("baselines"); }

  RulesFile read(const std::vector<TextSection>& sections) {
    GatedModel common = read_section(sections.front(), {});
    for (std::size_t i = 1; i < sections.size(); ++i) {
      const TextLine& heading = sections[i].heading;
      if (std::ranges::any_of(file_.models,
                              [&](const GatedModel& m) { return equals_ignoring_case(m.name, heading.text); }))
        fail(heading, "there is already a section " + quote(heading.text), "give each section its own name");
      file_.models.push_back(read_section(sections[i], common));
      if (file_.models.back().file.empty())
        fail(heading, quote(heading.text) + " names no model", "add a line such as model = models/resnet50.onnx");
    }
    file_.rules = std::move(common.rules);
    file_.settings = std::move(common.settings);
    return std::move(file_);
  }

 private:
  std::string located(const std::string& path) const {
    const std::string portable = replace_all(path, "\\", "/");
    return portable.starts_with('/') || folder_ == "." ? portable : folder_ + "/" + portable;
  }

  GatedModel read_section(const TextSection& section, GatedModel model) {
    model.name = section.heading.text;
    const std::vector<std::string> common_devices = std::exchange(model.settings.devices, {});
    std::vector<std::string> seen;
    for (const TextLine& line : section.lines) {
      const auto setting = parse_setting(without_comment(line.text));
      if (!setting) {
        model.rules.push_back(ScopedRule::parse(line.text, line.where));
        continue;
      }
      const bool may_repeat = kLists.contains(setting->key) || kPrefixOfAssignment.contains(setting->key);
      if (!may_repeat && std::ranges::count(seen, setting->key) > 0)
        fail(line, quote(setting->key) + " is set twice", "keep one, or start another [section]");
      seen.push_back(setting->key);
      if (std::ranges::count(seen, "expected") > 0 && std::ranges::count(seen, "reference") > 0)
        fail(line, "there are both expected outputs and a reference model", "keep one");
      apply(line, setting->key, unquoted(setting->value), model);
    }
    model.has_own_devices = !model.settings.devices.empty();
    if (model.settings.devices.empty()) model.settings.devices = common_devices;
    return model;
  }

  void apply(const TextLine& line, const std::string& key, std::string value, GatedModel& model) {
    const bool in_section = !model.name.empty();
    if (value.empty()) fail(line, quote(key) + " has no value", "give it one, or delete the line");
    if (key == "plugin" || (key == "target" && file_exists(located(value)))) value = located(value);
    if (key == "model" && in_section) {
      model.file = located(value);
    } else if (key == "version" && !in_section) {
      require_version(line, value, kRulesVersion);
    } else if (key == "baselines" && !in_section) {
      file_.baselines = located(value);
      file_.names_baselines = true;
    } else if (key == "inputs") {
      model.settings.comparison.inputs.folder = located(value);
    } else if (key == "expected" || key == "reference") {
      // Either takes the place of both in the common settings.
      model.settings.comparison.expected = key == "expected" ? located(value) : "";
      model.settings.comparison.reference = key == "reference" ? located(value) : "";
    } else if (kLists.contains(key)) {
      std::vector<std::string>& list = model.settings.*kLists.at(key);
      if (std::ranges::count(list, value) == 0) list.push_back(value);
    } else if (kPrefixOfAssignment.contains(key)) {
      const std::size_t equals = end_of_option_name(value);
      if (equals == std::string::npos || equals == 0) fail(line, "expected NAME=VALUE, found " + quote(value), "");
      model.settings.options[kPrefixOfAssignment.at(key) + value.substr(0, equals)] = value.substr(equals + 1);
      if (!assigned_.emplace(model.name, key, value.substr(0, equals)).second)
        file_.warnings.push_back(str_cat(line.where, ": ", describe_repeat(key, value.substr(0, equals))));
      if (key == "dim" && in_section) model.own_dims.insert(value.substr(0, equals));
    } else if (kOptionOfSetting.contains(key)) {
      const bool is_number = key != "target" && key != "precision";
      if (is_number && !parse_integer(value))
        fail(line, str_cat(key, " must be a whole number, not ", quote(value)), "");
      model.settings.options[kOptionOfSetting.at(key)] = value;
    } else {
      refuse_key(line, key, in_section);
    }
  }

  std::string folder_;
  RulesFile file_;
  std::set<std::tuple<std::string, std::string, std::string>> assigned_;  // The section, the setting and the name.
};

}  // namespace

RulesFile parse_rules_file(std::string_view text, const std::string& path) {
  RulesFile file = Reader(path).read(split_sections(normalise_text(text), path));
  if (file.rules.empty() && file.models.empty())
    throw InputError({.where = path, .what = "holds no rules", .fix = "add one, such as memory.max_tile <= 560 KiB"});
  return file;
}

RulesFile read_rules_file(const std::string& path) {
  return parse_rules_file(read_file(path, kMaxTextFileBytes), path);
}

}  // namespace tilecheck
