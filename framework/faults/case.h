// A model with its inputs, in a form that is easy to edit. Its ops are those of the ONNX file, and not the parts that
// our importer writes them out as, because a fault may be in the whole.
#pragma once

#include <tilecheck/attributes.h>

#include <set>

namespace tilecheck::faults {

using Names = std::vector<std::string>;

struct Op {
  std::string type{}, domain{}, name{};
  Names inputs{}, outputs{};  // "" is one that is omitted.
  Attributes attributes{};
  std::string rest{};  // A serialized NodeProto with all else that it needs, such as its subgraphs.
  Names captures{};    // The outer tensors that those read.

  Names reads() const;  // Its inputs and captures, without the omitted.
};

struct Case {
  int opset = 0;
  std::vector<Op> ops{};  // In an order in which they can run.
  Tensors inputs{}, weights{};
  Names outputs{};
  std::set<std::string> overridable{};  // Weights that are listed as inputs too, which stops a compiler folding them.
  std::string header{};                 // A serialized ModelProto with its functions and other domains.
};

// What every tensor of a case comes to.
struct TrueValues {
  Tensors tensors{};
  std::set<std::string> constant{};  // Those that do not depend on the inputs' values.
};

// Whether a tensor that loses one reader and keeps another becomes an output. That stands in for the lost reader.
enum class SharedTensors : std::uint8_t { kStayInside, kBecomeOutputs };

// Only some of the ops. A tensor that they no longer compute is given its true value.
Case keep_ops(const Case& whole, const std::vector<bool>& kept, const TrueValues& values, SharedTensors shared);
// Without the ops, inputs and weights that no output needs.
Case without_dead_code(Case source);
// Sorted, with repeats.
Names op_types_of(const Case& source);
// Of its tensors, its ops and their types.
std::set<std::string> names_in(const Case& source);

}  // namespace tilecheck::faults
