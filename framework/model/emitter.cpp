#include "model/emitter.h"

#include <algorithm>

#include "core/text.h"
#include "graph/bounds.h"
#include "kernels/known_values.h"

namespace tilecheck {

void infer_outputs(Node& node) {
  Types types = infer_types(node);
  const bool bounded = gives_bounded_results(node);
  for (std::size_t i = 0; i < types.size(); ++i) {
    Value& output = *node.outputs[i];
    output.type = std::move(types[i]);
    output.is_bounded = bounded && output.type.rank() > 0;
    output.constant = output.at_bound = nullptr;
  }
  derive_known_values(node);
}

Value* stand_in(Graph& graph, const Value* outer) {
  if (outer == nullptr) return nullptr;
  Value& value = graph.add_input(outer->name, outer->type);
  value.typed = outer->typed;
  value.constant = outer->constant;
  value.is_generated = outer->is_generated;
  value.is_bounded = outer->is_bounded;
  value.at_bound = outer->at_bound;
  return &value;
}

NodeInfo origin_of_parts(const NodeInfo& whole) {
  NodeInfo origin = whole;
  origin.whole = std::make_shared<NodeInfo>(whole);
  return origin;
}

Values write_out(const Node& whole, Graph& graph) {
  check_input_count(whole);
  if (!is(whole, kAnySizes) &&
      std::ranges::any_of(whole.inputs, [](const Value* input) { return input != nullptr && input->is_bounded; }))
    whole.unsupported("is not supported on a tensor whose size depends on data", "cut the model before this op");
  const NodeInfo origin = origin_of_parts(whole);
  Emitter emit(graph, origin);
  Values results = whole.def->compose(whole, emit);
  if (results.size() < whole.outputs.size()) Node{origin}.fail("has too many outputs");
  results.resize(whole.outputs.size());
  for (std::size_t i = 0; i < results.size(); ++i)
    if (whole.has_output(i) && results[i] == nullptr) whole.unsupported(str_cat("its output ", i, " is not supported"));
  return results;
}

Values Emitter::add_with_outputs(int outputs, const OpDef& def, Values inputs, Attributes attributes) {
  const std::string name = str_cat(origin_.name, "/", def.name);
  Node& node = graph_.add_node({.name = name,
                                .type = def.name,
                                .domain = def.domain,
                                .def = &def,
                                .opset = def.domain.empty() ? graph_.opset : def.since,
                                .attributes = std::move(attributes),
                                .sources = origin_.sources,
                                .module = origin_.module,
                                .location = origin_.location,
                                .whole = origin_.whole},
                               std::move(inputs), std::vector(outputs, name), before_);
  infer_outputs(node);
  return node.outputs;
}

Value* Emitter::constant(ConstantPtr value) {
  Value& weight = graph_.add_weight(origin_.name + "/constant", std::move(value));
  weight.is_generated = true;
  return &weight;
}

Value* Emitter::stack(std::vector<Value*> slices, std::int64_t axis) {
  const Node origin{origin_};
  if (slices.empty()) origin.unsupported("has nothing to stack, so its result has no shape");
  for (Value*& slice : slices) {
    if (!slice->typed) return slice;
    Shape shape = slice->type.shape;
    shape.insert(shape.begin() + origin.axis(axis, shape.size() + 1), 1);
    slice = slice->is_bounded ? unsqueeze(slice, {axis}) : reshape(slice, shape);
  }
  return op("Concat", std::move(slices), {{"axis", axis}});
}

}  // namespace tilecheck
