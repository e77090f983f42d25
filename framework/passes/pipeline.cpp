#include "passes/pipeline.h"

#include <tilecheck/interrupt.h>

#include <algorithm>

#include "core/text.h"
#include "graph/verify_graph.h"
#include "passes/passes.h"

namespace tilecheck {

std::vector<Pass> pipeline(const PipelineOptions& options, const Extensions& extensions) {
  std::vector<Pass> passes{
      {"deadCode", "removes ops whose results nothing reads", true, remove_dead_code},
      {"constantFolding", "turns ops on constants into weights", true, fold_constants},
      {"simplifyViews", "removes and merges transposes, reshapes and casts", true, simplify_views},
      // After views are merged, so that equal chains have become equal ops.
      {"commonSubexpressions", "merges ops that compute the same", true, merge_common_subexpressions},
  };
  // Before any fusion, so that patterns see the ops that the model has.
  for (const plugin::PatternSpec& pattern : extensions.patterns())
    passes.push_back({pattern.name, "from a plug-in: rewrites " + pattern.match, pattern.enabled_by_default,
                      [&](Graph& graph) { return extensions.apply(pattern, graph); }});
  passes.insert(
      passes.end(),
      {
          {"recogniseGelu", "finds Gelu in the ops that spell it out", true, recognise_gelu},
          {"recogniseLayerNorm", "finds LayerNormalization likewise", true, recognise_layer_norm},
          {"foldBatchNorm", "folds batch normalisation into the convolution before it", true, fold_batch_norm},
          {"fuseQuantised", "moves DequantizeLinear and QuantizeLinear into the op between them", true, fuse_quantised},
          {"delayWeightOps", "widens or views a weight just before it is read", true, delay_ops_on_weights},
          // After weights are folded, which should happen in full precision; before fusion, so that exempt ops stay
          // apart.
          {"precision", "computes in float16, with precision=fp16", options.fp16,
           [&](Graph& graph) { return lower_precision(graph, options.fp16_exempt); }},
          {"fuseBias", "moves the addition of a bias into a product", true, fuse_bias},
          {"fuseActivation", "moves an activation into the op before it", true, fuse_activation},
          // Last: any later rewrite could give an overwritten value a new reader.
          {"inPlace", "lets element-wise ops write over their inputs", true, reuse_in_place},
      });

  std::vector<std::string> names;
  for (const Pass& pass : passes) {
    if (std::ranges::count(names, pass.name) > 0)
      throw InputError({.what = "a pattern has the name of the pass " + quote(pass.name), .fix = "rename it"});
    names.push_back(pass.name);
  }
  for (const auto& [name, enabled] : options.switches) {
    const auto pass = std::ranges::find(passes, name, &Pass::name);
    if (pass == passes.end())
      throw InputError(
          {.what = "there is no pass or pattern " + quote(name),
           .fix = "the nearest is " + quote(nearest(name, names)) + "; a plug-in's patterns need the plug-in"});
    pass->enabled = enabled;
  }
  for (const std::string& type : options.fp16_exempt.types)
    require_op_def(
        find_op_def(kOnnxRuntimeDomain, type) != nullptr ? qualified_op_name(kOnnxRuntimeDomain, type) : type,
        kNewestOpset, Composites::kAllowed);
  return passes;
}

void run_pipeline(Graph& graph, const std::vector<Pass>& passes,
                  const std::function<void(const Pass&, Changes)>& after_pass) {
  for (const Pass& pass : passes) {
    if (!pass.enabled) continue;
    InterruptScope::stop_if_asked();
    const std::size_t nodes_before = graph.nodes().size();
    Changes changes = pass.run(graph);
    if (changes.empty() && graph.nodes().size() != nodes_before)
      throw InternalError("pass " + quote(pass.name) + " changed the graph without saying so");
    if (const auto fault = changes.empty() ? std::nullopt : graph_fault(graph))
      throw CompileError({.what = str_cat("pass ", quote(pass.name), " broke the graph: ", *fault),
                          .fix = str_cat("switch it off with passes.", pass.name, "=false")});
    after_pass(pass, std::move(changes));
  }
}

}  // namespace tilecheck
