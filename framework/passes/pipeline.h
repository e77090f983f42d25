// The passes in their order.
#pragma once

#include "passes/extensions.h"
#include "passes/passes.h"

namespace tilecheck {

struct PipelineOptions {
  std::map<std::string, bool> switches{};
  bool fp16 = false;
  PrecisionExemptions fp16_exempt{};
};

struct Pass {
  std::string name;
  std::string summary;
  bool enabled;
  std::function<Changes(Graph&)> run;
};

// Every pass and pattern, on or off. Throws InputError for a switch that names none. Both arguments must outlive them.
std::vector<Pass> pipeline(const PipelineOptions& options, const Extensions& extensions);

// Runs those that are on, and the verifier after each.
void run_pipeline(Graph& graph, const std::vector<Pass>& passes,
                  const std::function<void(const Pass&, Changes)>& after_pass);

}  // namespace tilecheck
