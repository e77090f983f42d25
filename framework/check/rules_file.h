// A rules file: rules, one to a line, and for a pull-request gate also the models and devices to apply them to.
#pragma once

#include "check/rule.h"
#include "check/sectioned_text.h"

namespace tilecheck {

// How to compile and run a model. The names are those of the command line's flags. Paths are ready to open.
struct ModelSettings {
  std::vector<std::string> devices, dims, shapes, options, plugins;
  std::string target, precision;
  std::optional<std::int64_t> ipus, tiles, threads, warmup, repeat;
};

// A "[name]" section, with the file's common settings and rules already merged in.
struct GatedModel {
  std::string name;
  std::string file;
  ModelSettings settings;
  std::vector<Rule> rules;
};

struct RulesFile {
  std::vector<Rule> rules;  // Before the first section.
  ModelSettings settings;
  std::string baselines;  // The folder of the models' baselines.
  std::vector<GatedModel> models;
};

// `path` names the file in errors, and relative paths in it start from its folder.
RulesFile parse_rules_file(std::string_view text, const std::string& path);
RulesFile read_rules_file(const std::string& path);

}  // namespace tilecheck
