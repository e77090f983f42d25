#include "model/emitter.h"

#include "core/text.h"
#include "kernels/interpreter.h"

namespace tilecheck {

void infer_outputs(Node& node) {
  Types types = infer_types(node);
  for (std::size_t i = 0; i < types.size(); ++i) {
    node.outputs[i]->type = std::move(types[i]);
    node.outputs[i]->constant = nullptr;
  }
  derive_constants(node);
}

NodeInfo origin_of_parts(const NodeInfo& whole) {
  NodeInfo origin = whole;
  origin.whole = std::make_shared<const NodeInfo>(whole);
  return origin;
}

Value* Emitter::add(const OpDef& def, std::vector<Value*> inputs, Attributes attributes) {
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
                               std::move(inputs), {name}, before_);
  infer_outputs(node);
  return node.outputs[0];
}

Value* Emitter::constant(ConstantPtr value) { return &graph_.add_weight(origin_.name + "/constant", std::move(value)); }

Value* Emitter::stack(std::vector<Value*> slices, std::int64_t axis) {
  const Node origin{origin_};
  if (slices.empty()) origin.unsupported("has nothing to stack, so its result has no shape");
  for (Value*& slice : slices) {
    if (!slice->typed) return slice;
    Shape shape = slice->type.shape;
    shape.insert(shape.begin() + origin.axis(axis, shape.size() + 1), 1);
    slice = reshape(slice, shape);
  }
  return op("Concat", std::move(slices), {{"axis", axis}});
}

}  // namespace tilecheck
