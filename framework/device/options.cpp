#include <tilecheck/error.h>
#include <tilecheck/options.h>

#include <algorithm>
#include <utility>

#include "core/elements.h"
#include "core/format.h"
#include "core/text.h"
#include "device/dimensions.h"
#include "device/option_checks.h"
#include "kernels/interpreter.h"

namespace tilecheck {
namespace {

constexpr int kMaxIpus = 64, kMaxTiles = 1 << 16, kMaxRepeats = 1'000'000;

// One option's text, on its way in or out. An error here gains the key later.
struct Text {
  std::string_view text;

  [[noreturn]] void fail(const std::string& expected) const {
    throw InputError({.what = str_cat("expected ", expected, ", found ", quote(text))});
  }

  std::int64_t integer(std::int64_t least, std::int64_t most) const {
    const auto value = parse_integer(text);
    if (!value || *value < least || *value > most)
      fail(str_cat("a whole number from ", least, " to ", format_count(most)));
    return *value;
  }
  bool flag() const {
    const auto value = parse_bool(text);
    if (!value) fail("true or false");
    return *value;
  }
  Shape shape() const {
    Shape dims;
    const std::string plain = replace_all(replace_all(replace_all(to_lower(text), ",", "x"), "[", ""), "]", "");
    for (const std::string_view part : trim(plain).empty() ? std::vector<std::string_view>{} : split(plain, 'x')) {
      if (parse_integer(part).value_or(-1) < 0) fail("a shape such as 1x3x224x224");
      dims.push_back(*parse_integer(part));
    }
    return dims;
  }
};

std::string text_of(bool value) { return value ? "true" : "false"; }
std::string text_of(const std::optional<bool>& value) { return value ? text_of(*value) : ""; }

struct Key {
  std::string name;
  std::function<void(Options&, Text)> read;
  std::function<std::string(Options&)> write;
};

template <class Get>
Key flag_key(const char* name, Get get) {
  return {name, [get](Options& o, Text text) { get(o) = text.flag(); }, [get](Options& o) { return text_of(get(o)); }};
}

Key integer_key(const char* name, int Options::* member, int least, int most) {
  return {name, [=](Options& o, Text text) { o.*member = static_cast<int>(text.integer(least, most)); },
          [=](Options& o) { return str_cat(o.*member); }};
}

void read_precision(Options& options, Text text) {
  const std::string word = to_lower(text.text);
  const bool half = word == "fp16" || word == "float16" || word == "half";
  if (!half && word != "fp32" && word != "float32" && word != "stored")
    text.fail("fp16, or fp32 to keep the stored types");
  options.precision = half ? Precision::kFloat16 : Precision::kAsStored;
}

void read_partials(Options& options, Text text) {
  if (!equals_ignoring_case(text.text, "half") && !equals_ignoring_case(text.text, "float")) text.fail("float or half");
  options.partials_type = equals_ignoring_case(text.text, "half") ? Partials::kHalf : Partials::kFloat;
}

void read_proportion(Options& options, Text text) {
  options.available_memory_proportion = parse_number(text.text).value_or(0);
  if (!(options.available_memory_proportion > 0 && options.available_memory_proportion <= 1))
    text.fail("a number above 0 and at most 1");
}

Key list_key(const char* name, std::vector<std::string> Options::* member) {
  const auto read = [member](Options& options, Text text) {
    (options.*member).clear();
    for (const std::string_view item : split(text.text, ','))
      if (!trim(item).empty()) (options.*member).emplace_back(trim(item));
  };
  return {name, read, [member](Options& options) { return join(options.*member, ","); }};
}

const std::vector<Key>& keys() {
  static const std::vector<Key> kKeys{
      {"ipuVersion", [](Options& o, Text text) { o.ipu_version = text.text; },
       [](Options& o) { return o.ipu_version; }},
      integer_key("numIPUs", &Options::num_ipus, 1, kMaxIpus),
      integer_key("tilesPerIPU", &Options::tiles_per_ipu, 1, kMaxTiles),
      integer_key("numIOTiles", &Options::num_io_tiles, 0, kMaxTiles),
      flag_key("compileIPUCode", [](Options& o) -> auto& { return o.compile_ipu_code; }),
      flag_key("compileEngine", [](Options& o) -> auto& { return o.compile_engine; }),
      {"precision", read_precision, [](Options& o) { return o.precision == Precision::kFloat16 ? "fp16" : "fp32"; }},
      list_key("fp16SkipOpTypes", &Options::fp16_skip_op_types),
      list_key("fp16SkipOps", &Options::fp16_skip_ops),
      {"partialsType", read_partials, [](Options& o) { return o.partials_type == Partials::kHalf ? "half" : "float"; }},
      {"availableMemoryProportion", read_proportion, [](Options& o) { return str_cat(o.available_memory_proportion); }},
      flag_key("suggestFixes", [](Options& o) -> auto& { return o.suggest_fixes; }),
      integer_key("batchesPerStep", &Options::batches_per_step, 1, kMaxRepeats),
      integer_key("threads", &Options::threads, 1, kMaxThreads),
      {"warmup", [](Options& o, Text text) { o.warmup = static_cast<int>(text.integer(0, kMaxRepeats)); },
       [](Options& o) { return o.warmup ? str_cat(*o.warmup) : ""; }},
      integer_key("repeat", &Options::repeat, 1, kMaxRepeats),
      {"autoReport.directory", [](Options& o, Text text) { o.auto_report.directory = text.text; },
       [](Options& o) { return o.auto_report.directory; }},
      flag_key("autoReport.all", [](Options& o) -> auto& { return o.auto_report.all; }),
      flag_key("autoReport.outputGraphProfile", [](Options& o) -> auto& { return o.auto_report.output_graph_profile; }),
      flag_key("autoReport.outputExecutionProfile",
               [](Options& o) -> auto& { return o.auto_report.output_execution_profile; }),
      flag_key("autoReport.outputSerializedGraph",
               [](Options& o) -> auto& { return o.auto_report.output_serialized_graph; }),
      flag_key("debug.instrument", [](Options& o) -> auto& { return o.debug.instrument; }),
      flag_key("debug.retainDebugInformation", [](Options& o) -> auto& { return o.debug.retain_debug_information; }),
      flag_key("debug.retainPassIr", [](Options& o) -> auto& { return o.debug.retain_pass_ir; }),
  };
  return kKeys;
}

// Keys that end in a name of the user's, such as passes.NAME. False if this is none of them.
bool read_named(Options& options, std::string_view key, Text text) {
  const std::size_t dot = key.find('.');
  if (dot == std::string_view::npos || dot + 1 == key.size()) return false;
  const std::string_view group = key.substr(0, dot);
  const std::string name(key.substr(dot + 1));
  if (group == "passes") {
    options.passes[name] = text.flag();
  } else if (group == "dim") {
    options.dims[name] = work_out_dimension(text.text, options.dims);
  } else if (group == "bound") {
    options.bounds[name] = text.integer(1, kMaxTensorElements);
  } else if (group == "shape") {
    options.shapes[name] = text.shape();
  } else if (group == "ipu") {
    options.ipu_of_ops[name] = static_cast<int>(text.integer(0, kMaxIpus - 1));
  } else if (group == "driver") {
    options.driver[name] = text.text;
  } else {
    return false;
  }
  return true;
}

}  // namespace

Options& Options::set(std::string_view key, std::string_view value) {
  key = trim(key);
  const auto found = std::ranges::find(keys(), key, &Key::name);
  try {
    if (found != keys().end()) {
      found->read(*this, {trim(value)});
      return *this;
    }
    if (read_named(*this, key, {trim(value)})) return *this;
  } catch (const InputError& error) {
    throw InputError({.where = str_cat("option ", key), .what = error.problem().what});
  }
  const std::string name(key.substr(std::min(key.size(), key.find('.') + 1)));
  std::vector<std::string> known;
  for (const Key& each : keys()) known.push_back(each.name);
  for (const char* group : {"passes.", "dim.", "shape.", "bound.", "ipu.", "driver."})
    known.push_back(group + (key.find('.') == std::string_view::npos || name.empty() ? "NAME" : name));
  throw InputError({.what = "unknown option " + quote(key), .fix = suggest(key, known)});
}

std::map<std::string, std::string> Options::changed() const {
  std::map<std::string, std::string> texts;
  Options copy = *this, defaults;
  for (const Key& key : keys())
    if (key.write(copy) != key.write(defaults)) texts[key.name] = key.write(copy);
  for (const auto& [name, enabled] : passes) texts["passes." + name] = text_of(enabled);
  for (const auto& [name, size] : dims) texts["dim." + name] = str_cat(size);
  for (const auto& [name, shape] : shapes) texts["shape." + name] = join(shape, "x");
  for (const auto& [name, most] : bounds) texts["bound." + name] = str_cat(most);
  for (const auto& [glob, ipu] : ipu_of_ops) texts["ipu." + glob] = str_cat(ipu);
  for (const auto& [name, value] : driver) texts["driver." + name] = value;
  return texts;
}

void check_options(const Options& options) {
  Options scratch;
  for (const auto& [key, value] : options.changed()) scratch.set(key, value);
  for (const Anchor& anchor : options.anchors) {
    const auto refuse = [&](std::string what) {
      throw InputError({.where = "anchor " + quote(anchor.tensor), .what = std::move(what)});
    };
    if (std::ranges::count(options.anchors, anchor.tensor, &Anchor::tensor) > 1) refuse("is given twice");
    if (anchor.kind != AnchorKind::kEveryN && anchor.period != 0) refuse("only EveryN takes a period");
    if (anchor.kind == AnchorKind::kEveryN && (anchor.period < 1 || options.batches_per_step % anchor.period != 0))
      refuse(str_cat("the period must be a factor of the ", options.batches_per_step, " batches per step, and is ",
                     anchor.period));
  }
}

std::map<std::string, std::string> compile_options(const Options& options) {
  std::map<std::string, std::string> texts = options.changed();
  std::erase_if(texts, [](const auto& entry) {
    const std::string& key = entry.first;
    return key.starts_with("autoReport.") || key == "suggestFixes" || key == "threads" || key == "warmup" ||
           key == "repeat";
  });
  return texts;
}

}  // namespace tilecheck
