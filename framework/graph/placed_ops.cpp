#include "graph/placed_ops.h"

#include <algorithm>
#include <unordered_map>

#include "core/text.h"
#include "core/work.h"
#include "graph/bounds.h"

namespace tilecheck {
namespace {

class OpPlacer {
 public:
  explicit OpPlacer(const PlacedOpVisitor& visit) : visit_(visit) {}

  std::vector<PlacedOp> run(const Graph& graph) {
    reserve_maybe_huge(ops_, graph.nodes().size());
    add_graph(graph, {.repeats = 1});
    return std::move(ops_);
  }

 private:
  struct Place {
    std::optional<std::size_t> parent{};
    std::string_view branch{};
    std::optional<std::int64_t> repeats{};
    bool in_body = false;
  };
  using Wholes = std::unordered_map<const NodeInfo*, std::size_t>;

  std::size_t add(const NodeInfo& info, const Node* node, const Place& place) {
    ops_.push_back({&info, node, place.in_body, place.parent, place.branch, place.repeats});
    if (visit_) visit_(ops_.back());
    return ops_.size() - 1;
  }

  // An op that was written out is listed just before the first of its parts that passes have left.
  Place place_of(const NodeInfo& info, const Place& of_graph, Wholes& wholes) {
    const NodeInfo* whole = info.whole.get();
    if (whole == nullptr) return of_graph;
    if (!wholes.contains(whole)) {
      const Place outer = place_of(*whole, of_graph, wholes);
      wholes[whole] = add(*whole, nullptr, outer);
    }
    return {.parent = wholes[whole], .repeats = of_graph.repeats, .in_body = of_graph.in_body};
  }

  void add_graph(const Graph& graph, const Place& place) {
    Wholes wholes;
    for (const Node& node : graph.nodes()) {
      graph.look_ahead(node);
      const Place own = place_of(node, place, wholes);
      const std::size_t index = add(node, &node, own);
      if (node.bodies.empty()) continue;
      const bool branches = node.def != nullptr && node.def->control && node.def->control->branches;
      const auto trips = branches ? 1 : node.understood() ? node.def->control->trips(node) : std::nullopt;
      const auto repeats = trips && place.repeats ? std::optional(work::times(*trips, *place.repeats)) : std::nullopt;
      for (const auto& body : node.bodies)
        add_graph(*body, {index, branches ? std::string_view(body->name) : "", repeats, true});
    }
  }

  const PlacedOpVisitor& visit_;
  std::vector<PlacedOp> ops_;
};

OpCost repeated_cost(const Node& node, std::optional<std::int64_t> repeats) {
  OpCost once = cost_of(node);
  if (!once.unknown.empty() || repeats == 1) return once;
  if (!repeats) return {.unknown = "is in a loop that runs a number of times that is not known"};
  const OpCost all{Flops{work::times(once.flops.count(), *repeats)}, work::times(once.macs, *repeats),
                   Bytes{work::times(once.bytes->count(), *repeats)}};
  if (std::max(all.flops.count(), all.bytes->count()) > INT64_MAX / 8)
    node.unsupported(str_cat("is too large: it runs ", *repeats, " times"));
  return all;
}

// The sums over an op's children, by branch.
using BranchCosts = std::map<std::string_view, OpCost>;

void add_child(BranchCosts& sums, const PlacedOp& child, const OpCost& cost) {
  OpCost& sum = sums.try_emplace(child.branch, OpCost{.bytes = Bytes{}}).first->second;
  if (!cost.unknown.empty()) {
    sum.unknown = str_cat("holds op ", quote(child.info->name), " (", child.info->type, "), which ", cost.unknown);
    return;
  }
  if (std::max(sum.flops.count(), sum.bytes->count()) > INT64_MAX / 8)
    Node{*child.info}.unsupported("the ops round it are too large: they take more than 2^60 FLOPs or bytes");
  sum.flops += cost.flops;
  sum.macs += cost.macs;
  *sum.bytes += *cost.bytes;
}

OpCost dearest_of(const BranchCosts& sums) {
  OpCost most{.bytes = Bytes{}};
  for (const auto& [branch, sum] : sums) {
    if (!sum.unknown.empty()) return {.unknown = sum.unknown};
    most = {std::max(most.flops, sum.flops), std::max(most.macs, sum.macs), std::max(most.bytes, sum.bytes)};
  }
  return most;
}

// Asking its definition would walk its bodies again, once for each level of nesting.
bool costs_what_it_holds(const PlacedOp& op) {
  if (op.node == nullptr) return true;
  return !op.node->bodies.empty() && op.node->understood() && op.repeats && op.node->def->control->trips(*op.node);
}

bool keeps_its_name(const PlacedOp& op) { return op.node != nullptr && !op.in_body; }

// Its cost stays empty if it is that of the ops that it holds.
OpWork own_work(const PlacedOp& op) {
  if (op.node == nullptr) return {};
  return {.cost = costs_what_it_holds(op) ? OpCost{} : repeated_cost(*op.node, op.repeats),
          .at_most = has_bounded_work(*op.node)};
}

// What is known of an op once its node has left the cache.
struct OpFacts {
  bool is_sum;  // Of the ops that it holds.
  bool may_multiply;
  bool is_bounded;  // Itself, and not only an op that it holds.
};

}  // namespace

std::vector<PlacedOp> placed_ops(const Graph& graph, const PlacedOpVisitor& visit) {
  return OpPlacer(visit).run(graph);
}

OpNamer::OpNamer(const std::vector<PlacedOp>& ops) {
  if (std::ranges::all_of(ops, keeps_its_name)) return;
  taken_.reserve(ops.size());
  for (const PlacedOp& op : ops)
    if (keeps_its_name(op)) taken_.take(NameSet::Of::kOp, op.info->name);
}

std::string OpNamer::name(const PlacedOp& op) {
  return keeps_its_name(op) ? op.info->name : taken_.take(NameSet::Of::kOp, op.info->name);
}

WeighedOps weighed_ops(const Graph& graph, const PlacedOpVisitor& visit) {
  std::vector<OpWork> work;
  reserve_maybe_huge(work, graph.nodes().size());
  std::vector<OpFacts> facts;
  std::vector<PlacedOp> ops = placed_ops(graph, [&](const PlacedOp& op) {
    work.push_back(own_work(op));
    const bool may_multiply = op.node != nullptr && (op.node->def == nullptr || is(*op.node, kMultiplies));
    facts.push_back({costs_what_it_holds(op), may_multiply, work.back().at_most});
    if (visit) visit(op);
  });
  std::map<std::size_t, BranchCosts> open;  // Of the parents that are still to come.
  for (std::size_t i = ops.size(); i-- > 0;) {
    OpCost& cost = work[i].cost;
    if (facts[i].is_sum) cost = dearest_of(open[i]);
    open.erase(i);
    work[i].may_have_macs |= facts[i].may_multiply && (cost.macs > 0 || !cost.unknown.empty() || facts[i].is_bounded);
    const auto parent = ops[i].parent;
    if (!parent) continue;
    add_child(open[*parent], ops[i], cost);
    work[*parent].at_most |= work[i].at_most;
    work[*parent].may_have_macs |= work[i].may_have_macs;
  }
  return {std::move(ops), std::move(work)};
}

}  // namespace tilecheck
