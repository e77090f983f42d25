// Which IPU runs each op.
#include <algorithm>
#include <numeric>
#include <unordered_set>

#include "core/text.h"
#include "device_sim/plan.h"
#include "report/ops.h"

namespace tilecheck::sim {
namespace {

// By its name or, after "module=", by its module.
bool answers_to_placement(const NodeInfo& node, const std::string& glob) {
  constexpr std::string_view kModule = "module=";
  if (glob.starts_with(kModule)) return in_module(node.module, std::string_view(glob).substr(kModule.size()));
  const auto names = [&](const std::string& name) { return glob_matches(glob, name); };
  return names(node.name) || std::ranges::any_of(node.sources, names) ||
         (node.whole && answers_to_placement(*node.whole, glob));
}

// An op that no glob names stays on the IPU of the op before it. Where several name it, the longest glob wins.
std::vector<int> as_assigned(const Graph& graph, int ipus, const std::map<std::string, int>& ipu_of_ops) {
  std::vector<int> assigned;
  std::map<std::string, int> unused = ipu_of_ops;
  for (const Node& node : graph.nodes()) {
    int ipu = assigned.empty() ? 0 : assigned.back();
    std::size_t longest = 0;
    for (const auto& [glob, wanted] : ipu_of_ops) {
      if (wanted >= ipus)
        throw InputError({.where = "option ipu." + glob,
                          .what = str_cat("there is no IPU ", wanted),
                          .fix = str_cat("use --ipus ", wanted + 1)});
      if (!answers_to_placement(node, glob)) continue;
      unused.erase(glob);
      if (glob.size() >= longest) {
        ipu = wanted;
        longest = glob.size();
      }
    }
    assigned.push_back(ipu);
  }
  if (!unused.empty())
    throw InputError({.where = "option ipu." + unused.begin()->first,
                      .what = "no op has such a name or module",
                      .fix = "`tilecheck show --format csv` lists the ops"});
  return assigned;
}

struct Demand {
  Bytes weights, working;
};

// Fills each IPU in turn with ops whose weights, plus the largest working set among them, stay within the limit.
std::vector<int> fill_up_to(const std::vector<Demand>& demands, Bytes limit) {
  std::vector<int> assigned;
  Demand held;
  int ipu = 0;
  for (const Demand& demand : demands) {
    held = {held.weights + demand.weights, std::max(held.working, demand.working)};
    if (held.weights + held.working > limit && !assigned.empty()) {
      held = demand;
      ++ipu;
    }
    assigned.push_back(ipu);
  }
  return assigned;
}

// Consecutive stages, cut so that the fullest is as empty as can be.
std::vector<int> balanced(const Graph& graph, int ipus) {
  std::vector<Demand> demands;
  std::unordered_set<const Value*> counted;
  Bytes low, high;
  for (const Node& node : graph.nodes()) {
    Demand& demand = demands.emplace_back();
    for (std::size_t i = 0; i < node.inputs.size() && !is(node, kView); ++i) {
      if (!reads_input(node, i)) continue;
      const bool stays = node.inputs[i]->is_weight() && counted.insert(node.inputs[i]).second;
      (stays ? demand.weights : demand.working) += node.input(i).bytes();
    }
    if (!is(node, kView)) demand.working += node.output().bytes();
    high += demand.weights + demand.working;
  }
  while (low < high) {
    const Bytes middle{std::midpoint(low.count(), high.count())};
    if (fill_up_to(demands, middle).back() < ipus) {
      high = middle;
    } else {
      low = middle + Bytes{1};
    }
  }
  return fill_up_to(demands, high);
}

}  // namespace

std::vector<int> assign_ipus(const Graph& graph, int ipus, const std::map<std::string, int>& ipu_of_ops) {
  if (!ipu_of_ops.empty()) return as_assigned(graph, ipus, ipu_of_ops);
  return ipus == 1 ? std::vector<int>(graph.nodes().size()) : balanced(graph, ipus);
}

}  // namespace tilecheck::sim
