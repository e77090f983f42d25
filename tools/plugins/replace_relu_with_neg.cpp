// An example pattern. It changes what the model computes, so that its effect is easy to see.
#include <tilecheck/plugin.h>

TILECHECK_PLUGIN(registry) {
  registry.add_pattern(
      {.name = "ReplaceReluWithNeg", .match = "Relu(x)", .rewrite = [](tilecheck::plugin::Rewriter& found) {
         return found.add_op("Neg", {found["x"]});
       }});
}
