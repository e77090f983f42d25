// ONNX to our IR, with every shape inferred. Debian's ONNX library stops at opset 17, so it only parses.
#pragma once

#include <tilecheck/model.h>

#include "graph/graph.h"

namespace tilecheck {

struct ImportOptions {
  std::map<std::string, std::int64_t> dims{};
  std::map<std::string, Shape> shapes{};
  std::vector<std::string> extra_outputs{};
  std::vector<const OpDef*> custom_ops{};
  bool tolerate_unknown_ops = false;  // They stay in the graph without a definition.
  Tensors initializers{};
  std::map<std::string, std::int64_t> bounds{};
};

struct Imported {
  Graph graph;
  std::vector<std::string> warnings;
  // Set if the shapes that were bound leave every output empty. Such a model does no work, and so would meet every
  // budget: whoever compiles it must throw this. One empty input, such as a KV cache, is ordinary.
  std::optional<Problem> empty_binding{};
  std::string unbounded{};  // If some tensor can be larger than its type says: which, and what to do.
};

// Local functions are inlined, and so is an If whose condition is constant. Ops that no output needs may be anything.
// Throws one CompileError that lists every
// problem once; it is an UnsupportedError if anything in the model is unsupported.
Imported import_onnx(const Model& model, const ImportOptions& options);

// The names that a model declares as inputs: those to be fed, and those that are weights as well.
struct DeclaredInputs {
  std::vector<std::string> fed, stored;
  std::vector<std::string> dims;  // The names of the inputs' open dimensions.
};
DeclaredInputs declared_inputs(const Model& model);

bool looks_like_onnx(std::string_view start);

}  // namespace tilecheck
