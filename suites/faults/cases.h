// Short ways to write a case, and a device that lies about its results.
#pragma once

#include <tilecheck/faults.h>

#include "core/files.h"
#include "faults/comparison.h"
#include "support/models.h"

namespace tilecheck::suite {

inline faults::Op op(std::string type, faults::Names inputs, std::string output, Attributes attributes = {}) {
  return {.type = std::move(type),
          .inputs = std::move(inputs),
          .outputs = {std::move(output)},
          .attributes = std::move(attributes)};
}

// Its output is the last op's.
inline faults::Case case_of(std::vector<faults::Op> ops, Tensors inputs, Tensors weights = {}) {
  faults::Names outputs = ops.back().outputs;
  return {17, std::move(ops), std::move(inputs), std::move(weights), std::move(outputs)};
}

inline const faults::Loader& plain_loader() {
  static const faults::Loader kLoader({});
  return kLoader;
}

inline Model model_of(faults::Case source) { return plain_loader().load(std::move(source)).model; }
inline std::string wrong_rewrites() { return build_path("plugins/wrong_rewrites.so"); }

}  // namespace tilecheck::suite
