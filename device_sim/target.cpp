#include "device_sim/target.h"

#include <tilecheck/error.h>

#include <algorithm>
#include <variant>

#include "core/elements.h"
#include "core/files.h"
#include "core/format.h"
#include "core/text.h"
#include "core/tree.h"

namespace tilecheck::sim {
namespace {

constexpr int kTargetFileVersion = 1;
constexpr std::int64_t kMaxTargetFileBytes = 1 << 20;

struct Setting {
  const char* key;
  std::variant<std::int64_t Target::*, double Target::*> member;
  double least, most;
};

const std::vector<Setting>& settings() {
  static const std::vector<Setting> kSettings{
      {"tiles", &Target::tiles, 1, 65536},
      {"bytesPerTile", &Target::bytes_per_tile, 1, 1e12},
      {"clockHz", &Target::clock_hz, 1e3, 1e12},
      {"alignment", &Target::alignment, 1, 65536},
      {"leastBytesPerTile", &Target::least_bytes_per_tile, 1, 1e9},
      {"matrixRowBytes", &Target::matrix_row_bytes, 4, 65536},
      {"matrixColumns", &Target::matrix_columns, 1, 65536},
      {"matrixColumnsMixed", &Target::matrix_columns_mixed, 1, 65536},
      {"matrixIntegerBytes", &Target::matrix_integer_bytes, 1, 2},
      {"workers", &Target::workers, 1, 65536},
      {"matrixLoadCycles", &Target::matrix_load_cycles, 0, 1e6},
      {"vectorBytes", &Target::vector_bytes, 1, 65536},
      {"vectorMacBytes", &Target::vector_mac_bytes, 0.01, 65536},
      {"cyclesPerFurtherFlop", &Target::cycles_per_further_flop, 0.01, 100},
      {"vertexCycles", &Target::vertex_cycles, 0, 1e6},
      {"productCycles", &Target::product_cycles, 0, 1e6},
      {"passCycles", &Target::pass_cycles, 0, 1e6},
      {"unrollCyclesPerByte", &Target::unroll_cycles_per_byte, 0, 100},
      {"outputCyclesPerElement", &Target::output_cycles_per_element, 0, 100},
      {"cyclesPerTemporaryByte", &Target::cycles_per_temporary_byte, 0, 100},
      {"reduceCycles", &Target::reduce_cycles, 0, 1e6},
      {"reduceCyclesPerByte", &Target::reduce_cycles_per_byte, 0, 100},
      {"syncCycles", &Target::sync_cycles, 0, 1e6},
      {"exchangeCycles", &Target::exchange_cycles, 0, 1e6},
      {"exchangeBytesPerCycle", &Target::exchange_bytes_per_cycle, 0.01, 1e6},
      {"hostBytesPerCycle", &Target::host_bytes_per_cycle, 0.01, 1e6},
      {"linkBytesPerSecond", &Target::link_bytes_per_second, 1e6, 1e15},
      {"linkSyncSeconds", &Target::link_sync_seconds, 0, 1},
      {"vertexCodeBytes", &Target::vertex_code_bytes, 0, 1e9},
      {"exchangeCodeBytes", &Target::exchange_code_bytes, 0, 1e9},
      {"controlCodeBytes", &Target::control_code_bytes, 0, 1e9},
  };
  return kSettings;
}

std::vector<std::string> built_in_names() {
  std::vector<std::string> names;
  for (const Target& target : built_in_targets()) names.push_back(target.name);
  return names;
}

std::optional<Target> built_in(std::string_view name) {
  for (const Target& target : built_in_targets())
    if (equals_ignoring_case(target.name, name)) return target;
  return std::nullopt;
}

}  // namespace

std::vector<Target> built_in_targets() {
  return {{.name = "ipu1", .tiles = 1216, .bytes_per_tile = 262144, .clock_hz = 1.6e9, .matrix_columns = 8},
          {},
          {.name = "ipu21", .clock_hz = 1.5e9}};
}

Target parse_target(std::string_view json, const std::string& origin) {
  const Tree tree = Tree::from_json(json, origin);
  const Field root = tree.root();
  std::vector<std::string> keys{"version", "name", "base"};
  for (const Setting& setting : settings()) keys.emplace_back(setting.key);
  root.allow_only(keys);
  if (root["version"].as_integer() != kTargetFileVersion)
    root["version"].fail(str_cat("this tilecheck reads target files of version ", kTargetFileVersion),
                         "upgrade tilecheck");
  const auto base = root.find("base");
  if (base && !built_in(base->as_string()))
    base->fail("unknown target " + quote(base->as_string()), suggest(base->as_string(), built_in_names()));
  Target target = base ? *built_in(base->as_string()) : Target{};
  target.name = root["name"].as_string();
  if (target.name.empty() || built_in(target.name))
    root["name"].fail("the target needs a name of its own", "snapshots and histories are kept by that name");
  for (const Setting& setting : settings()) {
    const auto field = root.find(setting.key);
    if (!field) continue;
    if (field->as_number() < setting.least || field->as_number() > setting.most)
      field->fail(str_cat("expected a number from ", format_number(setting.least), " to ", format_number(setting.most),
                          ", found ", field->as_number()));
    if (const auto* whole = std::get_if<std::int64_t Target::*>(&setting.member)) {
      target.*(*whole) = field->as_integer();
    } else {
      target.*std::get<double Target::*>(setting.member) = field->as_number();
    }
  }
  return target;
}

Target find_target(const std::string& name_or_path) {
  if (const auto target = built_in(name_or_path)) return *target;
  if (!file_exists(name_or_path))
    throw InputError({.what = quote(name_or_path) + " is neither a target nor a target file",
                      .fix = suggest(name_or_path, built_in_names())});
  return parse_target(read_file(name_or_path, kMaxTargetFileBytes), name_or_path);
}

Machine machine_for(const Options& options) {
  const Target target = find_target(options.ipu_version);
  if (options.tiles_per_ipu > target.tiles)
    throw InputError({.what = str_cat(target.name, " has ", plural(target.tiles, "tile"), ", not ",
                                      format_count(options.tiles_per_ipu)),
                      .fix = "use fewer, or describe a larger chip in a target file"});
  const int tiles = options.tiles_per_ipu > 0 ? options.tiles_per_ipu : static_cast<int>(target.tiles);
  if (options.num_io_tiles >= tiles)
    throw InputError({.where = "option numIOTiles",
                      .what = str_cat("it leaves none of the ", plural(tiles, "tile"), " to compute"),
                      .fix = "use fewer"});
  return {target,
          options.num_ipus,
          tiles,
          options.partials_type == Partials::kHalf,
          options.available_memory_proportion,
          options.compile_ipu_code,
          options.num_io_tiles};
}

bool Machine::widens(DataType type) const {
  return !is_floating(type) && element_size(type) == 1 && target.matrix_integer_bytes > 1;
}

std::int64_t Machine::matrix_element_size(DataType type) const {
  if (!is_floating(type) && element_size(type) == 1) return target.matrix_integer_bytes;
  return type == DataType::kFloat32 ? 4 : element_size(type) <= 2 ? 2 : 0;
}

std::int64_t Machine::partial_size(DataType type) const {
  return half_partials && is_narrow_float(type) ? 2 : std::max<std::int64_t>(4, element_size(type));
}

std::int64_t Machine::matrix_columns(DataType type) const {
  return partial_size(type) > element_size(type) ? target.matrix_columns_mixed : target.matrix_columns;
}

// A row takes twice the element size in cycles, and no fewer than four.
double Machine::peak_flops_per_tile(DataType type) const {
  const auto size = static_cast<double>(matrix_element_size(type)), stored = static_cast<double>(element_size(type));
  const double vector =
      std::max(target.vector_bytes / std::min(1.0, target.cycles_per_further_flop), 2 * target.vector_mac_bytes) /
      stored;
  const auto columns = static_cast<double>(std::max(target.matrix_columns, target.matrix_columns_mixed));
  return std::max(
      vector, size == 0 ? 0 : static_cast<double>(target.matrix_row_bytes) * columns / (size * std::max(size, 2.0)));
}

TargetRecord record_of(const Machine& machine) {
  TargetRecord record{machine.target.name, machine.ipus, machine.tiles, Bytes{machine.target.bytes_per_tile},
                      machine.target.clock_hz};
  for (const DataType type : {DataType::kFloat32, DataType::kFloat16, DataType::kBFloat16})
    record.peak_flops_per_cycle[to_string(type)] = machine.tiles * machine.peak_flops_per_tile(type);
  record.exchange_bytes_per_cycle = machine.tiles * machine.target.exchange_bytes_per_cycle;
  return record;
}

}  // namespace tilecheck::sim
