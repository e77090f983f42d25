// Without I/O tiles, the chip waits while the host streams. With them, the streams of the next inference and of the
// last run beside this one. The chip then waits for an exchange with those tiles, and for the host only if that is
// slower.
#include "device_sim/host_streams.h"

#include <algorithm>
#include <cmath>

#include "core/elements.h"

namespace tilecheck::sim {
namespace {

double host_link_cycles(const Machine& machine, const std::vector<Transfer>& transfers) {
  double bytes = 0;
  for (const Transfer& transfer : transfers) bytes += static_cast<double>(transfer.value->type.bytes().count());
  return bytes / machine.target.host_bytes_per_cycle;
}

// Gives each tensor room on the I/O tiles of its IPU for the whole run. Returns the cycles of the exchange with those.
double stage_on_io_tiles(Program& program, const std::vector<Transfer>& transfers) {
  const Machine& machine = program.plan.machine;
  std::vector<double> on_io_tiles(machine.ipus), on_compute_tiles(machine.ipus);  // Bytes on each tile.
  for (const Transfer& transfer : transfers) {
    if (transfer.to == BufferId::kNone && transfer.from.empty()) continue;
    const Value& value = *transfer.value;
    const TileRange home = program.plan[transfer.from.empty() ? transfer.to : transfer.from[0]].tiles;
    const int ipu = home.first / machine.tiles;
    const Bytes per_tile = bytes_of(value.type.dtype, divide_up(value.type.elements(), machine.io_tiles));
    const BufferId staged =
        program.add_buffer(value.name + "/stream", Category::kActivations,
                           {program.first_tile(ipu) + machine.compute_tiles(), machine.io_tiles}, per_tile, nullptr);
    program.plan[staged].first_step = 0;
    on_io_tiles[ipu] += static_cast<double>(per_tile.count());
    on_compute_tiles[ipu] += static_cast<double>(value.type.bytes().count()) / home.count;
  }
  const double most = std::max(std::ranges::max(on_io_tiles), std::ranges::max(on_compute_tiles));
  const Target& target = machine.target;
  return most == 0 ? 0 : target.sync_cycles + target.exchange_cycles + most / target.exchange_bytes_per_cycle;
}

}  // namespace

void add_host_streams(const Graph& graph, Program& program) {
  Plan& plan = program.plan;
  std::vector<Transfer> in, out;
  for (const auto& [name, value] : graph.outputs())
    out.push_back({value,
                   (program.is_placed(*value) ? plan.homes.at(value) : program.fetch(*value, nullptr, 0)).buffers,
                   BufferId::kNone});
  for (const Value* input : graph.inputs())
    if (program.is_placed(*input) && !input->is_weight() && input->type.elements() > 0)
      in.push_back({input, {}, plan.homes.at(input).buffers[0]});

  double cycles_in = host_link_cycles(plan.machine, in), cycles_out = host_link_cycles(plan.machine, out);
  if (const double streaming = cycles_in + cycles_out; plan.machine.io_tiles > 0 && streaming > 0) {
    double working = 0;
    for (const Step& step : plan.steps) working += static_cast<double>(step.cycles.count());
    const double unhidden_share = std::max(0.0, 1 - working / streaming);
    cycles_in = cycles_in * unhidden_share + stage_on_io_tiles(program, in);
    cycles_out = cycles_out * unhidden_share + stage_on_io_tiles(program, out);
  }
  Step& first = plan.steps.front();
  first.cycles = Cycles{static_cast<std::int64_t>(std::ceil(cycles_in))};
  first.transfers = std::move(in);
  program.add_step(StepKind::kHost, nullptr, "StreamOut", first.tiles, cycles_out, out);
}

}  // namespace tilecheck::sim
