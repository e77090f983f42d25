#include "graph/placed_ops.h"

#include <algorithm>

#include "core/text.h"
#include "core/work.h"

namespace tilecheck {
namespace {

class OpPlacer {
 public:
  std::vector<PlacedOp> run(const Graph& graph) {
    const auto nests = [](const Node& node) { return node.whole || !node.bodies.empty(); };
    if (std::ranges::any_of(graph.nodes(), nests))
      for (const Node& node : graph.nodes()) names_.take(node.name);
    ops_.reserve(graph.nodes().size());
    add_graph(graph, {.repeats = 1});
    return std::move(ops_);
  }

 private:
  struct Place {
    std::optional<std::size_t> parent{};
    std::string_view branch{};
    std::optional<std::int64_t> repeats{};
  };
  using Wholes = std::unordered_map<const NodeInfo*, std::size_t>;

  std::size_t add(const NodeInfo& info, const Node* node, std::string name, const Place& place) {
    ops_.push_back({&info, node, std::move(name), place.parent, place.branch, place.repeats});
    return ops_.size() - 1;
  }

  // An op that was written out is listed just before the first of its parts that passes have left.
  Place place_of(const NodeInfo& info, const Place& of_graph, Wholes& wholes) {
    const NodeInfo* whole = info.whole.get();
    if (whole == nullptr) return of_graph;
    if (!wholes.contains(whole)) {
      const Place outer = place_of(*whole, of_graph, wholes);
      wholes[whole] = add(*whole, nullptr, names_.take(whole->name), outer);
    }
    return {.parent = wholes[whole], .repeats = of_graph.repeats};
  }

  void add_graph(const Graph& graph, const Place& place) {
    Wholes wholes;
    for (const Node& node : graph.nodes()) {
      const Place own = place_of(node, place, wholes);
      const std::size_t index = add(node, &node, place.parent ? names_.take(node.name) : node.name, own);
      if (node.bodies.empty()) continue;
      const bool branches = node.def != nullptr && node.def->control && node.def->control->branches;
      const auto trips = branches ? 1 : node.understood() ? node.def->control->trips(node) : std::nullopt;
      const auto repeats = trips && place.repeats ? std::optional(work::times(*trips, *place.repeats)) : std::nullopt;
      for (const auto& body : node.bodies)
        add_graph(*body, {index, branches ? std::string_view(body->name) : "", repeats});
    }
  }

  std::vector<PlacedOp> ops_;
  NameSet names_;
};

OpCost repeated_cost(const Node& node, std::optional<std::int64_t> repeats) {
  const OpCost once = cost_of(node);
  if (!once.unknown.empty() || repeats == 1) return once;
  if (!repeats) return {.unknown = "is in a loop that runs a number of times that is not known"};
  const OpCost all{Flops{work::times(once.flops.count(), *repeats)}, work::times(once.macs, *repeats),
                   Bytes{work::times(once.bytes->count(), *repeats)}};
  if (std::max(all.flops.count(), all.bytes->count()) > INT64_MAX / 8)
    node.unsupported(str_cat("is too large: it runs ", *repeats, " times"));
  return all;
}

}  // namespace

std::vector<PlacedOp> placed_ops(const Graph& graph) { return OpPlacer().run(graph); }

std::vector<OpCost> placed_costs(const std::vector<PlacedOp>& ops) {
  std::vector<OpCost> costs(ops.size(), {.bytes = Bytes{}});
  for (std::size_t i = ops.size(); i-- > 0;) {
    const PlacedOp& op = ops[i];
    if (op.node != nullptr) costs[i] = repeated_cost(*op.node, op.repeats);
    if (!op.parent || ops[*op.parent].node != nullptr) continue;
    OpCost& whole = costs[*op.parent];
    if (!costs[i].unknown.empty()) {
      whole.unknown = str_cat("holds op ", quote(op.name), " (", op.info->type, "), which ", costs[i].unknown);
      continue;
    }
    if (std::max(whole.flops.count(), whole.bytes->count()) > INT64_MAX / 8)
      Node{*ops[*op.parent].info}.unsupported("is too large: it takes more than 2^60 FLOPs or bytes");
    whole.flops += costs[i].flops;
    whole.macs += costs[i].macs;
    *whole.bytes += *costs[i].bytes;
  }
  return costs;
}

}  // namespace tilecheck
