#include "device_sim/program.h"

#include <algorithm>
#include <climits>
#include <cmath>
#include <ranges>

#include "core/elements.h"
#include "core/text.h"

namespace tilecheck::sim {
namespace {

// Years of running. It keeps every sum of cycles within 64 bits.
constexpr double kMaxStepCycles = 1e16;
constexpr std::int64_t kMaxBufferBytes = std::int64_t{1} << 46;

}  // namespace

BufferId Program::add_buffer(std::string name, Category category, TileRange tiles, Bytes per_tile, const Node* op,
                             const Value* value) {
  if (per_tile.count() > kMaxBufferBytes / tiles.count)
    throw InputError({.what = quote(name) + " is too large to plan: it takes more than 64 TiB"});
  const bool streamed_in =
      value != nullptr && value->producer == nullptr && !is_placed(*value) && category == Category::kActivations;
  plan.buffers.push_back(
      {std::move(name), category, tiles, per_tile, op, value, streamed_in ? 0 : next_step(), next_step()});
  return BufferId{static_cast<int>(plan.buffers.size()) - 1};
}

std::vector<BufferId> Program::bundle(std::vector<BufferId> buffers) {
  std::ranges::sort(buffers);
  buffers.erase(std::unique(buffers.begin(), buffers.end()), buffers.end());
  if (buffers.size() <= 1) return buffers;
  int first = INT_MAX, end = 0;
  for (const BufferId id : buffers) {
    first = std::min(first, plan[id].tiles.first);
    end = std::max(end, plan[id].tiles.first + plan[id].tiles.count);
  }
  plan.buffers.push_back({.category = Category::kBundle, .tiles = {first, end - first}, .members = std::move(buffers)});
  return {BufferId{static_cast<int>(plan.buffers.size()) - 1}};
}

void Program::keep_bundles_live() {
  for (const Buffer& buffer : std::views::reverse(plan.buffers))
    for (const BufferId id : buffer.members) plan[id].last_step = std::max(plan[id].last_step, buffer.last_step);
}

std::pair<int, int> Program::ipus_of(BufferId id) const {
  const TileRange tiles = plan[id].tiles;
  return {tiles.first / plan.machine.tiles, (tiles.first + tiles.count - 1) / plan.machine.tiles};
}

void Program::use_in_next_step(const std::vector<BufferId>& buffers) {
  for (const BufferId id : buffers)
    if (id != BufferId::kNone) plan[id].last_step = next_step();
}

void Program::add_step(StepKind kind, const Node* op, const char* suffix, TileRange tiles, double cycles,
                       std::vector<Transfer> transfers) {
  const std::string name = op != nullptr ? str_cat(op->name, "/", suffix) : suffix;
  if (cycles > kMaxStepCycles)
    throw InputError({.what = quote(name) + " is too large to plan: it takes more than 10^16 cycles"});
  for (const Transfer& transfer : transfers) {
    use_in_next_step(transfer.from);
    use_in_next_step({transfer.to});
  }
  plan.steps.push_back(
      {kind, name, op, tiles, Cycles{static_cast<std::int64_t>(std::ceil(cycles))}, std::move(transfers)});
}

void Program::add_exchange(const Node& op, const char* suffix, TileRange tiles, std::int64_t passes, double cycles,
                           const std::function<std::vector<Transfer>()>& transfers) {
  const Target& target = plan.machine.target;
  add_step(StepKind::kSync, &op, "Sync", tiles, static_cast<double>(passes) * target.sync_cycles);
  add_step(StepKind::kExchange, &op, suffix, tiles,
           static_cast<double>(passes) * target.exchange_cycles + std::ceil(cycles), transfers());
}

// Ops with the same signature share their exchange code, as they do once a compiler has outlined them.
void Program::add_code(const Node& op, TileRange tiles, const std::string& signature, bool exchanges) {
  if (!plan.machine.counts_code) return;
  const auto buffer_for = [&](const std::string& key, std::string name, const Node* owner) -> Buffer& {
    const auto [entry, added] = code_.try_emplace(str_cat(tiles.first, " ", key));
    if (added) entry->second = add_buffer(std::move(name), Category::kCode, tiles, {}, owner);
    Buffer& buffer = plan[entry->second];
    buffer.tiles.count = std::max(buffer.tiles.count, tiles.count);
    return buffer;
  };
  const Target& target = plan.machine.target;
  buffer_for("type " + op.def->qualified_name(), op.type + " vertex code", &op).per_tile =
      Bytes{target.vertex_code_bytes};
  buffer_for(str_cat("control ", tiles.count), "control code", nullptr).per_tile += Bytes{target.control_code_bytes};
  if (exchanges)
    buffer_for("exchange " + signature, op.name + "/exchange code", &op).per_tile = Bytes{target.exchange_code_bytes};
}

TensorPlacement Program::new_home(const Value& value, const Node* op, int ipu, const std::optional<Grid>& grid) {
  const std::int64_t fewest = divide_up(plan.machine.target.least_bytes_per_tile * 8, element_bits(value.type.dtype));
  const std::int64_t per_tile = grid ? product(grid->piece)
                                     : std::max(divide_up(value.type.elements(), plan.machine.compute_tiles()),
                                                std::min(value.type.elements(), fewest));
  if (per_tile == 0) return {};
  TileRange tiles =
      grid ? grid->tiles() : TileRange{first_tile(ipu), static_cast<int>(divide_up(value.type.elements(), per_tile))};
  if (value.is_weight()) {  // They take turns round the chip, so that small ones do not pile up on the first tiles.
    int& cursor = weight_cursors_[ipu];
    cursor = std::min(cursor, plan.machine.compute_tiles() - tiles.count);
    tiles.first += cursor;
    cursor = (cursor + tiles.count) % plan.machine.compute_tiles();
  }
  return {{add_buffer(value.name, value.is_weight() ? Category::kWeights : Category::kActivations, tiles,
                      bytes_of(value.type.dtype, per_tile), op, &value)},
          grid};
}

const TensorPlacement& Program::place(const Value& value, const Node* op, int ipu, const std::optional<Grid>& grid) {
  TensorPlacement home = new_home(value, op, ipu, grid);
  return plan.homes[&value] = std::move(home);
}

const TensorPlacement* Program::find(const Value& value, int ipu) const {
  if (!is_placed(value)) return nullptr;
  const TensorPlacement& home = plan.homes.at(&value);
  if (std::ranges::all_of(home.buffers, [&](BufferId id) { return ipus_of(id) == std::pair(ipu, ipu); })) return &home;
  const auto copy = copies_.find({&value, ipu});
  return copy != copies_.end() ? &copy->second : nullptr;
}

const TensorPlacement& Program::fetch(const Value& value, const Node* reader, int ipu) {
  if (!is_placed(value)) return place(value, value.is_weight() ? reader : nullptr, ipu);
  if (const TensorPlacement* home = find(value, ipu)) return *home;
  const TensorPlacement& copy = copies_[{&value, ipu}] = new_home(value, reader, ipu, std::nullopt);
  if (value.is_weight() || copy.buffers.empty()) return copy;
  const std::vector<BufferId>& from = plan.homes.at(&value).buffers;
  int hops = 0;
  for (const BufferId id : from)
    hops = std::max({hops, std::abs(ipus_of(id).first - ipu), std::abs(ipus_of(id).second - ipu)});
  const Target& target = plan.machine.target;
  const double seconds =
      hops * target.link_sync_seconds + static_cast<double>(value.type.bytes().count()) / target.link_bytes_per_second;
  add_step(StepKind::kLink, reader, "Link", plan[copy.buffers[0]].tiles, target.sync_cycles + seconds * target.clock_hz,
           {{&value, from, copy.buffers[0]}});
  return copy;
}

}  // namespace tilecheck::sim
