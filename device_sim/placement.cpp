// Addresses. Buffers are placed in the order in which they become live, each in the smallest hole that takes it.
#include <algorithm>
#include <queue>
#include <set>

#include "device_sim/plan.h"

namespace tilecheck::sim {
namespace {

// The memory of one tile. Each allocation takes logarithmic time, however many buffers are live.
class Heap {
 public:
  Bytes allocate(Bytes size, int first_step, int last_step) {
    for (; !live_.empty() && live_.top().last_step < first_step; live_.pop())
      release(live_.top().begin, live_.top().end);
    if (size == Bytes{}) return {};
    Bytes address = top_;
    if (const auto hole = holes_by_size_.lower_bound({size, Bytes{}}); hole != holes_by_size_.end()) {
      address = hole->second;
      const Bytes end = remove_hole(holes_.find(address));
      if (address + size < end) add_hole(address + size, end);
    } else {
      top_ += size;
    }
    live_.push({last_step, address, address + size});
    return address;
  }

 private:
  struct Block {
    int last_step;
    Bytes begin, end;
    auto operator<=>(const Block&) const = default;
  };
  using Holes = std::map<Bytes, Bytes>;  // From where each begins to where it ends.

  void add_hole(Bytes begin, Bytes end) {
    holes_.emplace(begin, end);
    holes_by_size_.emplace(end - begin, begin);
  }

  // Gives its end.
  Bytes remove_hole(Holes::iterator hole) {
    const auto [begin, end] = *hole;
    holes_by_size_.erase({end - begin, begin});
    holes_.erase(hole);
    return end;
  }

  void release(Bytes begin, Bytes end) {
    if (const auto above = holes_.find(end); above != holes_.end()) end = remove_hole(above);
    if (const auto next = holes_.lower_bound(begin); next != holes_.begin() && std::prev(next)->second == begin) {
      begin = std::prev(next)->first;
      remove_hole(std::prev(next));
    }
    if (end == top_) {
      top_ = begin;
    } else {
      add_hole(begin, end);
    }
  }

  std::priority_queue<Block, std::vector<Block>, std::greater<>> live_;  // The one that ends first is on top.
  Holes holes_;
  std::set<std::pair<Bytes, Bytes>> holes_by_size_;  // Size and address.
  Bytes top_;                                        // The end of the highest live buffer.
};

}  // namespace

void place_buffers(Plan& plan) {
  std::vector<BufferId> order;
  std::set<int> edges{0, plan.machine.ipus * plan.machine.tiles};
  for (int i = 0; i < std::ssize(plan.buffers); ++i) {
    const Buffer& buffer = plan.buffers[i];
    if (buffer.always_live() || buffer.is_bundle()) continue;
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
