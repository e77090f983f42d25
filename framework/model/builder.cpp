#include <tilecheck/builder.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "core/elements.h"
#include "core/random.h"
#include "core/text.h"
#include "graph/op_def.h"
#include "model/emitter.h"
#include "model/onnx_export.h"

namespace tilecheck {
namespace {

constexpr int kOldestBuilderOpset = 7;

// A composite stays whole in the model. Its parts are written out only to learn the types of its results.
void infer_from_parts(Node& node, int opset) {
  Graph scratch;
  scratch.opset = opset;
  Node whole{static_cast<const NodeInfo&>(node), {}, node.outputs};
  for (const Value* input : node.inputs) whole.inputs.push_back(stand_in(scratch, input));
  const Values results = write_out(whole, scratch);
  for (std::size_t i = 0; i < results.size(); ++i) {
    node.outputs[i]->type = results[i]->type;
    node.outputs[i]->constant = results[i]->constant;
    node.outputs[i]->is_bounded = results[i]->is_bounded;
  }
}

}  // namespace

struct Builder::State {
  Graph graph;
  std::map<std::string, Value*> values;
  std::set<std::string> outputs;

  void require_new(const std::string& name) const {
    if (name.empty() || values.contains(name))
      throw InputError(
          {.what = name.empty() ? "a tensor needs a name" : "there is already a tensor called " + quote(name),
           .fix = "choose another name"});
  }

  TensorRef remember(Value& value) {
    values[value.name] = &value;
    return {value.name, value.type};
  }

  Value* find(const TensorRef& tensor) const {
    if (tensor.name.empty()) return nullptr;
    if (!values.contains(tensor.name))
      throw InputError({.what = "the tensor " + quote(tensor.name) + " is not from this builder"});
    return values.at(tensor.name);
  }
};

Builder::Builder(std::string name, int opset) : state_(std::make_unique<State>()) {
  if (opset < kOldestBuilderOpset || opset > kNewestOpset)
    throw InputError({.what = str_cat("cannot build a model of opset ", opset),
                      .fix = str_cat("use one from ", kOldestBuilderOpset, " to ", kNewestOpset)});
  state_->graph.name = std::move(name);
  state_->graph.opset = opset;
}

Builder::Builder(Builder&&) noexcept = default;
Builder& Builder::operator=(Builder&&) noexcept = default;
Builder::~Builder() = default;

TensorRef Builder::input(const std::string& name, TensorType type) {
  state_->require_new(name);
  if (const auto problem = shape_problem(type.shape))
    throw InputError({.what = str_cat("input ", quote(name), " ", *problem)});
  return state_->remember(state_->graph.add_input(name, std::move(type)));
}

TensorRef Builder::weight(const std::string& name, TensorType type) {
  if (!is_floating(type.dtype)) return constant(name, Tensor::random(std::move(type), stable_hash(name)));
  const Tensor values = Tensor::random({DataType::kFloat32, type.shape}, stable_hash(name));
  const std::int64_t fan_in = type.rank() < 2 || values.elements() == 0 ? 1
                              : type.rank() == 2                        ? type.shape[0]
                                                                        : values.elements() / type.shape[0];
  const float scale = 1 / std::sqrt(static_cast<float>(fan_in));
  for (float& value : values.data<float>()) value *= scale;
  return constant(name, values.cast(type.dtype));
}

TensorRef Builder::constant(const std::string& name, const Tensor& values) {
  state_->require_new(name);
  if (!values.defined()) throw InputError({.what = "the constant " + quote(name) + " has no values"});
  return state_->remember(state_->graph.add_weight(name, make_constant(values)));
}

void Builder::output(const TensorRef& tensor, const std::string& name) {
  Value* value = state_->find(tensor);
  if (value == nullptr) throw InputError({.what = "an output must be a tensor of the model"});
  const std::string& given = name.empty() ? tensor.name : name;
  if (given != tensor.name) state_->require_new(given);
  if (!state_->outputs.insert(given).second) throw InputError({.what = quote(given) + " is an output already"});
  state_->graph.add_output(given, *value);
  state_->values[given] = value;
}

std::vector<TensorRef> Builder::op_with_outputs(int outputs, const std::string& type,
                                                const std::vector<TensorRef>& inputs, Attributes attributes,
                                                const std::string& name, Where where) {
  Graph& graph = state_->graph;
  const OpDef& def = require_op_def(type, graph.opset, Composites::kAllowed);
  if (def.domain.empty() && def.since > graph.opset)
    throw InputError({.what = str_cat(type, " needs opset ", def.since),
                      .fix = str_cat("build with Builder(name, ", def.since, ")")});
  if (!name.empty()) state_->require_new(name);
  std::vector<Value*> operands;
  for (const TensorRef& input : inputs) operands.push_back(state_->find(input));
  std::vector<std::string> names(std::max(outputs, 1));
  names[0] = name.empty() ? type : name;
  Node& node = graph.add_node({.name = name,
                               .type = def.name,
                               .domain = def.domain,
                               .def = &def,
                               .opset = def.domain.empty() ? graph.opset : def.since,
                               .attributes = std::move(attributes),
                               .location = str_cat(where.file_name(), ":", where.line())},
                              operands, names);
  try {
    if (def.is_composite() || (def.is_training && def.is_training(node))) {
      infer_from_parts(node, graph.opset);
    } else {
      infer_outputs(node);
    }
  } catch (const InputError&) {
    graph.remove(node);
    throw;
  }
  std::vector<TensorRef> results;
  for (Value* output : node.outputs) results.push_back(state_->remember(*output));
  return results;
}

TensorRef Builder::op(const std::string& type, const std::vector<TensorRef>& inputs, Attributes attributes,
                      const std::string& name, Where where) {
  return op_with_outputs(1, type, inputs, std::move(attributes), name, where)[0];
}

TensorRef Builder::add(const TensorRef& a, const TensorRef& b, const std::string& name, Where where) {
  return op("Add", {a, b}, {}, name, where);
}
TensorRef Builder::mul(const TensorRef& a, const TensorRef& b, const std::string& name, Where where) {
  return op("Mul", {a, b}, {}, name, where);
}
TensorRef Builder::matmul(const TensorRef& a, const TensorRef& b, const std::string& name, Where where) {
  return op("MatMul", {a, b}, {}, name, where);
}
TensorRef Builder::relu(const TensorRef& x, const std::string& name, Where where) {
  return op("Relu", {x}, {}, name, where);
}

TensorRef Builder::conv(const TensorRef& x, const TensorRef& weights, Attributes attributes, const std::string& name,
                        Where where) {
  return op("Conv", {x, weights}, std::move(attributes), name, where);
}

TensorRef Builder::reshape(const TensorRef& x, const Shape& shape, const std::string& name, Where where) {
  const TensorRef target =
      state_->remember(state_->graph.add_weight(x.name + "/shape", make_constant(integer_tensor(shape))));
  return op("Reshape", {x, target}, {}, name, where);
}

TensorRef Builder::transpose(const TensorRef& x, const Shape& perm, const std::string& name, Where where) {
  return op("Transpose", {x}, {{"perm", perm}}, name, where);
}

Model Builder::model() const {
  if (state_->graph.outputs().empty())
    throw InputError({.what = "the model has no output", .fix = "call output() on a tensor"});
  return Model::from_bytes(export_onnx(state_->graph));
}

}  // namespace tilecheck
