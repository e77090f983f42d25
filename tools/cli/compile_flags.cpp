#include "cli/compile_flags.h"

#include <tilecheck/error.h>

#include <set>

#include "core/assignment.h"
#include "core/text.h"

namespace tilecheck::cli {

Flag format_flag(std::string& format) {
  std::vector<std::string> names;
  for (const FileFormat& known : file_formats()) names.push_back(known.name);
  return {"--format-in", &format, "Read files in this format, whatever they look like: " + join(names, ", "), "NAME"};
}

std::vector<Flag> CompileFlags::after(std::vector<Flag> own) {
  own.insert(own.end(),
             {format_flag(format),
              {"--device", &device,
               "ipu-model (the default), driver:COMMAND, or another that `tilecheck devices` lists", "DEVICE"},
              {"--dim", &dims, "Bind an open dimension, to a number or as in total=sequence+past", "NAME=N"},
              {"--shape", &shapes, "Give an input's whole shape", "INPUT=1x3x224x224"},
              {"--bound", &bounds, "Bound a size that depends on data", "TENSOR=N"},
              {"--target", &target, "ipu1, ipu2 (the default), ipu21 or a target file", "TARGET"},
              {"--ipus", &ipus, "Split the model over this many IPUs", "N"},
              {"--tiles", &tiles, "Use this many tiles of each IPU", "N"},
              {"--precision", &precision, "fp16, or fp32 to keep the stored types", "TYPE"},
              {"--plugin", &plugins, "Load patterns and custom ops", "LIB.so"},
              {"--option", &options, "Set any other option", "KEY=VALUE"}});
  return own;
}

std::vector<Flag> CompileFlags::with_run_flags_after(std::vector<Flag> own) {
  own.insert(own.end(), {{"--threads", &threads, "Host threads to compute with", "N"},
                         {"--warmup", &warmup, "Untimed inferences before the timed ones", "N"},
                         {"--repeat", &repeat, "Timed inferences", "N"}});
  return after(std::move(own));
}

std::pair<std::string, std::string> split_assignment(const std::string& flag, const std::string& text) {
  const std::size_t equals = end_of_option_name(text);
  if (equals == std::string::npos || equals == 0)
    throw InputError({.where = flag, .what = "expected NAME=VALUE, found " + quote(text)});
  return {text.substr(0, equals), text.substr(equals + 1)};
}

std::map<std::string, std::string> CompileFlags::settings() const {
  std::map<std::string, std::string> result;
  for (const auto& [flag, prefix, texts] : {std::tuple{"--option", "", &options},
                                            {"--dim", "dim.", &dims},
                                            {"--shape", "shape.", &shapes},
                                            {"--bound", "bound.", &bounds}}) {
    for (const std::string& text : *texts) {
      const auto [name, value] = split_assignment(flag, text);
      result[prefix + name] = value;
    }
  }
  if (!target.empty()) result["ipuVersion"] = target;
  if (!precision.empty()) result["precision"] = precision;
  for (const auto& [key, number] : {std::pair{"numIPUs", ipus},
                                    {"tilesPerIPU", tiles},
                                    {"threads", threads},
                                    {"warmup", warmup},
                                    {"repeat", repeat}})
    if (number) result[key] = str_cat(*number);
  return result;
}

void CompileFlags::warn_of_repeats() const {
  for (const auto& [setting, texts] : {std::pair{"dim", &dims}, {"shape", &shapes}}) {
    std::set<std::string> names;
    for (const std::string& text : *texts)
      if (const std::string name = split_assignment(setting, text).first; !names.insert(name).second)
        warn(describe_repeat(setting, name));
  }
}

std::vector<std::pair<std::string, std::string>> CompileFlags::dim_formulas() const {
  const std::map<std::string, std::string> last = settings();
  std::vector<std::pair<std::string, std::string>> formulas;
  for (const std::string& text : dims)
    if (auto dim = split_assignment("--dim", text);
        !parse_integer(dim.second) && last.at("dim." + dim.first) == dim.second)
      formulas.push_back(std::move(dim));
  return formulas;
}

Options CompileFlags::to_options() const {
  Options result{.plugins = plugins};
  const auto formulas = dim_formulas();
  std::map<std::string, std::string> plain = settings();
  for (const auto& formula : formulas) plain.erase("dim." + formula.first);
  for (const auto& [key, value] : plain) result.set(key, value);
  for (const auto& [name, formula] : formulas) result.set("dim." + name, formula);
  return result;
}

OpenOptions CompileFlags::to_open_options() const {
  return {.format = format,
          .device = device,
          .options = to_options(),
          .run = repeat ? RunModel::kYes : RunModel::kNo,
          .warn = warn};
}

}  // namespace tilecheck::cli
