#include "cli/poprt_flags.h"

#include <tilecheck/error.h>

#include <algorithm>

#include "cli/compile_flags.h"
#include "core/format.h"
#include "core/text.h"

namespace tilecheck::cli {
namespace {

using Words = std::vector<std::string>;

// PopRT has these. They would change the result, and tilecheck does not model them.
constexpr std::string_view kUnmodelledFlags =
    "--convert_version --pack_args --max_tensor_size --config_yaml --custom_pass_config --custom_shape_inference "
    "--show --check "
    "--checkpoints --batch_size --batch_axis --serialize_matmul --serialize_matmul_add";
constexpr std::string_view kUnmodelledOptions =
    "stream_buffering_depth rearrange_anchors_on_host group_host_sync enable_prefetch_datastreams "
    "enable_fast_reduce "
    "use_128bit_conv_unit_load enable_engine_caching cache_path enable_outlining outline_threshold constant_weights "
    "virtual_graph_mode custom_transform_applier_settings";

[[noreturn]] void refuse(const char* kind, const std::string& name, std::string_view unmodelled, const Words& known) {
  if (std::ranges::count(split(unmodelled, ' '), name) > 0)
    throw InputError({.what = str_cat("PopRT's ", kind, " ", name, " is not modelled by tilecheck"), .fix = "drop it"});
  throw InputError({.what = str_cat("the ", kind, " ", quote(name),
                                    " is unknown, or is one of PopRT's that tilecheck does not model"),
                    .fix = suggest(name, known)});
}

Words listed(const Words& words) {
  Words items;
  for (const std::string& word : words)
    for (const std::string_view item : split(word, ','))
      if (!trim(item).empty()) items.emplace_back(trim(item));
  return items;
}

// "Name", "Name:1" or "Name:0". PopRT reads any other suffix as off; here that is an error.
void switch_patterns(Options& options, const std::string& text) {
  for (const std::string& item : listed({text})) {
    const std::size_t colon = item.find(':');
    const std::string name = item.substr(0, colon);
    options.set("passes." + (name == "InPlace" ? "inPlace" : name),
                colon == std::string::npos ? "true" : item.substr(colon + 1));
  }
}

void read_compiler_options(PoprtJob& job, const Words& words) {
  const std::map<std::string, std::string> keys{
      {"partials_type", "partialsType"},      {"available_memory_proportion", "availableMemoryProportion"},
      {"batches_per_step", "batchesPerStep"}, {"num_ipus", "numIPUs"},
      {"num_io_tiles", "numIOTiles"},         {"ipu_version", "ipuVersion"}};
  Words known{"custom_patterns", "serialize_ir", "serialized_ir_dest"};
  for (const auto& entry : keys) known.push_back(entry.first);
  std::map<std::string, std::string> given;
  for (const std::string& word : words) {
    const auto [name, value] = split_assignment("--compiler_options", word);
    if (std::ranges::count(known, name) == 0) refuse("compiler option", name, kUnmodelledOptions, known);
    if (keys.contains(name)) job.options.set(keys.at(name), value);
    if (name == "custom_patterns") switch_patterns(job.options, value);
    given[name] = value;
  }
  if (!given.contains("serialize_ir")) return;
  const auto wanted = parse_bool(given["serialize_ir"]);
  if (!wanted)
    throw InputError(
        {.where = "serialize_ir", .what = "expected True or False, found " + quote(given["serialize_ir"])});
  if (*wanted && given["serialized_ir_dest"].empty())
    throw InputError({.what = "serialize_ir needs serialized_ir_dest=FILE"});
  if (*wanted) job.ir_path = given["serialized_ir_dest"];
}

void read_shapes(PoprtJob& job, const Words& words) {
  for (const std::string& word : words) {
    const auto [name, shape] = split_assignment("--input_shape", word);
    job.options.set("shape." + name, shape);
  }
}

void read_precision(PoprtJob& job, const Words& words) {
  if (words[0].starts_with("fp8"))
    throw InputError(
        {.what = "PopRT's precision " + words[0] + " is not modelled by tilecheck", .fix = "use fp32 or fp16"});
  job.options.set("precision", words[0]);
}

enum class Takes { kNothing, kOne, kSeveral };

struct PoprtFlag {
  std::string name;
  Takes takes;
  std::string help;
  std::function<void(PoprtJob&, const Words&)> apply;
};

auto switch_passes(bool enabled) {
  return [enabled](PoprtJob& job, const Words& words) {
    for (const std::string& name : listed(words)) job.options.passes[name] = enabled;
  };
}

const std::vector<PoprtFlag>& poprt_flags() {
  static const std::vector<PoprtFlag> kFlags{
      {"--input_model", Takes::kOne, "the ONNX file (also -i)",
       [](PoprtJob& job, const Words& w) { job.input_model = w[0]; }},
      {"--output_model", Takes::kOne, "the name of the optimised ONNX file",
       [](PoprtJob& job, const Words& w) { job.output_model = w[0]; }},
      {"--output_dir", Takes::kOne, "where files go; by default here",
       [](PoprtJob& job, const Words& w) { job.output_dir = w[0]; }},
      {"--export_popef", Takes::kNothing, "also write executable.popef, in tilecheck's own format",
       [](PoprtJob& job, const Words&) { job.export_popef = true; }},
      {"--ipu_version", Takes::kOne, "ipu1, ipu2 or ipu21",
       [](PoprtJob& job, const Words& w) { job.options.set("ipuVersion", w[0]); }},
      {"--input_shape", Takes::kSeveral, "NAME=1,256 for each input with open dimensions", read_shapes},
      {"--precision", Takes::kOne, "fp32 or fp16", read_precision},
      {"--fp16_skip_op_types", Takes::kSeveral, "op types that stay in fp32",
       [](PoprtJob& job, const Words& w) { job.options.fp16_skip_op_types = listed(w); }},
      {"--passes", Takes::kSeveral, "passes to switch on", switch_passes(true)},
      {"--skip_passes", Takes::kSeveral, "passes to switch off", switch_passes(false)},
      {"--list_all_passes", Takes::kNothing, "list the passes and patterns",
       [](PoprtJob& job, const Words&) { job.list_passes = true; }},
      {"--run", Takes::kNothing, "run once on seeded random inputs",
       [](PoprtJob& job, const Words&) { job.run = true; }},
      {"--batches_per_step", Takes::kOne, "as the compiler option",
       [](PoprtJob& job, const Words& w) { job.options.set("batchesPerStep", w[0]); }},
      {"--custom_library_so_paths", Takes::kSeveral, "tilecheck plug-ins",
       [](PoprtJob& job, const Words& w) { job.options.plugins = w; }},
      {"--compiler_options", Takes::kSeveral,
       "KEY=VALUE of custom_patterns, serialize_ir, serialized_ir_dest, partials_type, available_memory_proportion, "
       "batches_per_step, num_ipus, num_io_tiles, ipu_version",
       read_compiler_options},
      {"--help", Takes::kNothing, "print this (also -h)", [](PoprtJob& job, const Words&) { job.help = true; }},
  };
  return kFlags;
}

}  // namespace

PoprtJob parse_poprt_flags(const std::vector<std::string>& arguments) {
  PoprtJob job{.options = {.partials_type = Partials::kHalf, .suggest_fixes = true}};  // PopRT's default partials.
  Words known;
  for (const PoprtFlag& flag : poprt_flags()) known.push_back(flag.name);
  for (auto word = arguments.begin(); word != arguments.end();) {
    const std::size_t equals = word->find('=');
    const std::string name = *word == "-i" ? "--input_model" : *word == "-h" ? "--help" : word->substr(0, equals);
    Words values;
    if (equals != std::string::npos) values.push_back(word->substr(equals + 1));
    for (++word; word != arguments.end() && !word->starts_with('-'); ++word) values.push_back(*word);
    const auto flag = std::ranges::find(poprt_flags(), name, &PoprtFlag::name);
    if (flag == poprt_flags().end()) refuse("flag", name, kUnmodelledFlags, known);
    if (values.empty() != (flag->takes == Takes::kNothing) || (flag->takes == Takes::kOne && values.size() > 1))
      throw InputError({.where = name,
                        .what = str_cat("takes ", flag->takes == Takes::kNothing ? "no value"
                                                  : flag->takes == Takes::kOne   ? "one value"
                                                                                 : "one value or more")});
    flag->apply(job, values);
  }
  return job;
}

std::string poprt_help() {
  std::vector<std::vector<std::string>> rows;
  for (const PoprtFlag& flag : poprt_flags()) rows.push_back({flag.name, flag.help});
  return "Convert and compile a model for the simulated IPU, with PopRT's flags.\n\nOptions:\n" +
         format_table(rows, "ll");
}

}  // namespace tilecheck::cli
