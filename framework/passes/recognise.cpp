// Passes that find one op in the several that spell it out.
#include <algorithm>

#include "core/text.h"
#include "graph/ops/reduce.h"
#include "model/emitter.h"
#include "passes/passes.h"

namespace tilecheck {
namespace {

struct Spelling {
  Pattern pattern;
  const char* approximate;
};

// Gelu is x * (1 + curve) / 2, with its three factors multiplied in any order.
std::vector<Spelling> gelu_spellings() {
  std::vector<std::pair<std::string, const char*>> curves{{"Erf(Div(x, 1.41421356))", "none"},
                                                          {"Erf(Mul(x, 0.70710678))", "none"}};
  for (const char* cube : {"Pow(x, 3)", "Mul(x, Mul(x, x))"})
    curves.emplace_back(str_cat("Tanh(Mul(Add(x, Mul(", cube, ", 0.044715)), 0.79788456))"), "tanh");
  std::vector<Spelling> spellings;
  for (const auto& [curve, approximate] : curves)
    for (const char* product : {"Mul(Mul(x, @), 0.5)", "Mul(Mul(x, 0.5), @)", "Mul(x, Mul(@, 0.5))"})
      spellings.push_back({Pattern(replace_all(product, "@", str_cat("Add(", curve, ", 1)"))), approximate});
  return spellings;
}

void append(Changes& all, const Changes& more) { all.insert(all.end(), more.begin(), more.end()); }

// The first of the trailing dimensions that a mean reduces and keeps, if that is what it does.
std::optional<int> first_trailing_dim(const Node& mean) {
  const std::vector<bool> reduced = reduced_dims(mean);
  if (reduced.empty() || !reduced.back() || !std::ranges::is_sorted(reduced) ||
      mean.output().rank() != mean.input(0).rank())
    return std::nullopt;
  return static_cast<int>(std::ranges::count(reduced, false));
}

}  // namespace

Changes recognise_gelu(Graph& graph) {
  static const std::vector<Spelling> kSpellings = gelu_spellings();
  Changes changes;
  for (const Spelling& spelling : kSpellings)
    append(changes, rewrite_each(graph, spelling.pattern, [&](const Match& found) -> Value* {
             if (!found.is_self_contained() || found["x"].type != found.nodes[0]->output()) return nullptr;
             return Emitter(graph, *found.nodes[0]).op("Gelu", {&found["x"]}, {{"approximate", spelling.approximate}});
           }));
  return changes;
}

Changes recognise_layer_norm(Graph& graph) {
  Changes changes;
  for (const char* square : {"Pow(d, 2)", "Mul(d, d)"}) {
    const Pattern pattern(str_cat("Add(Mul(Div(d:Sub(x, m:ReduceMean(x, ...)), Sqrt(Add(v:ReduceMean(", square,
                                  ", ...), epsilon))), scale), bias)"));
    append(changes, rewrite_each(graph, pattern, [&](const Match& found) -> Value* {
             const auto axis = first_trailing_dim(found.node("m"));
             const auto epsilon = found["epsilon"].scalar();
             if (!axis || axis != first_trailing_dim(found.node("v")) || !epsilon || !found.is_self_contained())
               return nullptr;
             const Shape normalised(found["x"].type.shape.begin() + *axis, found["x"].type.shape.end());
             if (found["x"].type != found.nodes[0]->output() || found["scale"].type.shape != normalised ||
                 found["bias"].type.shape != normalised)
               return nullptr;
             return Emitter(graph, *found.nodes[0])
                 .op("LayerNormalization", {&found["x"], &found["scale"], &found["bias"]},
                     {{"axis", *axis}, {"epsilon", static_cast<float>(*epsilon)}});
           }));
  }
  return changes;
}

}  // namespace tilecheck
