// A kernel computes one op on the host. It trusts the op's shape rule, and checks only what depends on data.
#pragma once

#include "graph/op_def.h"
#include "kernels/strided.h"

namespace tilecheck {

// One execution of a node.
class Call {
 public:
  // `inputs` may leave out constants, which are read when asked for. `memory` is kept from one call to the next.
  struct Memory {
    std::vector<Array> constants;
    std::shared_ptr<void> state;
    const std::function<void(Call&)>* kernel = nullptr;  // Looked up at the first call.
  };
  Call(const Node& called, std::vector<Array> inputs, Memory& memory)
      : node(called), inputs_(std::move(inputs)), memory_(memory) {}

  const Node& node;
  std::vector<Array> outputs;       // In any arithmetic type; the interpreter converts and rounds them.
  bool applied_activation = false;  // Otherwise the interpreter applies the node's.

  bool has(std::size_t i) const { return node.has_input(i); }
  const Array& in(std::size_t i);
  bool is_constant(std::size_t i) const { return node.inputs[i]->constant != nullptr; }
  // For a kernel that keeps its own copy of a constant: this one is not kept.
  Array in_once(std::size_t i);
  void release(std::size_t i) const;  // Once it has that copy, the constant need not stay in memory.
  double scalar(std::size_t i);
  Shape integers(std::size_t i) { return integers_of(in(i).to_tensor(DataType::kInt64)); }
  // An index into a dimension, which may count from its end, as one from its start. Throws if it is out of range.
  std::int64_t checked_index(std::int64_t index, std::int64_t size) const;
  const Shape& shape() const { return node.output().shape; }

  // Memory for an element-wise result: that of an input which nothing else holds, or new and laid out like the largest.
  Array result_like_inputs(DataType dtype);

  template <class State>
  State& state() {
    if (!memory_.state) memory_.state = std::make_shared<State>();
    return *static_cast<State*>(memory_.state.get());
  }

 private:
  std::vector<Array> inputs_;
  Memory& memory_;
};

using Kernel = std::function<void(Call&)>;

// A kernel with one output.
Kernel giving(std::function<Array(Call&)> compute);

// const KernelFamily kKernels({{"Relu", relu}, {"com.acme.Twice", twice}, ...});
// One kernel serves every version of an op; the node says which it has.
struct KernelFamily {
  explicit KernelFamily(std::vector<std::pair<std::string, Kernel>> kernels);
};

const Kernel* find_kernel(std::string_view type);

// Applies an activation to a float array, in place.
void activate(const Array& array, const Activation& activation);

}  // namespace tilecheck
