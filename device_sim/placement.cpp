// Addresses. Buffers are placed in the order in which they become live, each in the smallest hole that takes it.
#include <algorithm>
#include <set>

#include "device_sim/plan.h"

namespace tilecheck::sim {
namespace {

// The buffers that are live on one tile. Few are at any one time, so a sorted list is the quickest structure.
class Heap {
 public:
  Bytes allocate(Bytes size, int first_step, int last_step) {
    std::erase_if(blocks_, [&](const Block& block) { return block.last_step < first_step; });
    auto place = blocks_.end();
    Bytes address = blocks_.empty() ? Bytes{} : blocks_.back().end, smallest{INT64_MAX}, hole_start;
    for (auto block = blocks_.begin(); block != blocks_.end(); hole_start = block++->end) {
      const Bytes hole = block->begin - hole_start;
      if (hole < size || hole >= smallest) continue;
      smallest = hole;
      address = hole_start;
      place = block;
    }
    blocks_.insert(place, {address, address + size, last_step});
    return address;
  }

 private:
  struct Block {
    Bytes begin, end;
    int last_step;
  };
  std::vector<Block> blocks_;
};

}  // namespace

void place_buffers(Plan& plan) {
  std::vector<BufferId> order;
  std::set<int> edges{0, plan.machine.ipus * plan.machine.tiles};
  for (int i = 0; i < std::ssize(plan.buffers); ++i) {
    const Buffer& buffer = plan.buffers[i];
    if (buffer.always_live()) continue;
    order.push_back(BufferId{i});
    edges.insert({buffer.tiles.first, buffer.tiles.first + buffer.tiles.count});
  }
  // Of those that start together, the longest lived go lowest, so that the others leave one hole and not several.
  std::ranges::sort(order, {}, [&](BufferId id) { return std::tuple(plan[id].first_step, -plan[id].last_step, id); });

  plan.runs.clear();
  for (auto edge = edges.begin(); std::next(edge) != edges.end(); ++edge) {
    TileRun& run = plan.runs.emplace_back(TileRun{{*edge, *std::next(edge) - *edge}});
    Heap heap;
    for (const BufferId id : order) {
      const Buffer& buffer = plan[id];
      if (!buffer.tiles.contains(run.tiles.first)) continue;
      const Bytes size{round_up(buffer.per_tile.count(), plan.machine.target.alignment)};
      const Bytes address = heap.allocate(size, buffer.first_step, buffer.last_step);
      run.addresses.emplace_back(id, address);
      run.extent = std::max(run.extent, address + size);
    }
  }
}

}  // namespace tilecheck::sim
