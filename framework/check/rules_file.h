// A rules file: rules, one to a line, and for a pull-request gate also the models and devices to apply them to.
#pragma once

#include <tilecheck/inputs.h>

#include <map>
#include <set>

#include "check/scoped_rule.h"
#include "check/sectioned_text.h"

namespace tilecheck {

// How to compile and run a model. Paths are ready to open.
struct ModelSettings {
  std::vector<std::string> devices{};
  std::map<std::string, std::string> options{};  // As Options::set() takes them.
  std::vector<std::string> plugins{};
  ComparisonFiles comparison{};
};

// A "[name]" section, with the file's common settings and rules already merged in.
struct GatedModel {
  std::string name;
  std::string file;
  ModelSettings settings;
  std::vector<ScopedRule> rules;
  std::set<std::string> own_dims{};  // Those that the section itself binds.
  bool has_own_devices = false;
};

struct RulesFile {
  std::vector<ScopedRule> rules;  // Before the first section.
  ModelSettings settings;
  std::string baselines;  // The folder of the models' baselines.
  bool names_baselines = false;
  std::vector<GatedModel> models;
  std::vector<std::string> warnings;
};

// `path` names the file in errors, and relative paths in it start from its folder.
RulesFile parse_rules_file(std::string_view text, const std::string& path);
RulesFile read_rules_file(const std::string& path);

}  // namespace tilecheck
