#include "faults/generator/grower.h"

#include <algorithm>
#include <cmath>

#include "core/text.h"
#include "faults/reference.h"
#include "faults/undefined.h"
#include "report/ops.h"

namespace tilecheck::faults {
namespace {

constexpr int kGuessesForAnOp = 24;
// Every op that is newer than ONNX's library and says no opset of its own is in this one.
constexpr int kOpsetOfNewerOps = 21;

// For an op that ONNX's library does not know.
Signature signature_from(const OpDef& def) {
  Signature signature;
  for (int i = 0; i < std::min(def.max_inputs, def.min_inputs + 1); ++i) {
    const bool is_integer = std::ranges::count(def.roles.statics, i) + std::ranges::count(def.roles.indices, i) > 0;
    signature.inputs.push_back(
        {.type_variable = is_integer ? "" : "T",
         .types = is_integer ? std::vector{DataType::kInt64} : std::vector{DataType::kFloat32, DataType::kInt32},
         .is_optional = i >= def.min_inputs});
  }
  // The others may be there for old opsets only.
  for (const std::string& name : def.attributes)
    if (!def.is(kElementwise) || name != "axis") signature.attributes.push_back({name});
  return signature;
}

bool is_moderate(const Tensor& tensor, DataType stored) {
  constexpr int kMostRank = 6;
  const double limit = stored == DataType::kFloat16 ? 200 : 1e4;
  return tensor.defined() && tensor.elements() > 0 && tensor.elements() <= kMostGeneratedElements &&
         tensor.type().rank() <= kMostRank &&
         !any_element(Array::from(tensor), [&](double x) { return std::abs(x) > limit; });
}

// The op's shape rule alone, which refuses most guesses at a fraction of what a whole model costs.
bool suits_shape_rule(const Op& op, const OpDef& def, int opset, const std::vector<const Tensor*>& inputs) {
  std::list<Value> values;
  Node node{{.type = op.type, .domain = op.domain, .def = &def, .opset = opset, .attributes = op.attributes}};
  for (const Tensor* input : inputs)
    node.inputs.push_back(
        input == nullptr ? nullptr : &values.emplace_back(Value{"", input->type(), true, make_constant(*input)}));
  while (node.outputs.size() < op.outputs.size()) node.outputs.push_back(&values.emplace_back());
  return std::ranges::all_of(infer_types(node),
                             [](const TensorType& type) { return type.elements() <= kMostGeneratedElements; });
}

}  // namespace

std::vector<Candidate> candidate_ops(int opset, const Loader& loader, bool is_own_device) {
  std::vector<const OpDef*> defs = loader.extensions().ops();
  std::erase_if(defs, [](const OpDef* def) { return !def->custom_kernel; });
  for (const OpDef* newest : all_op_defs())
    defs.push_back(find_op_def(newest->domain, newest->name, newest->domain.empty() ? opset : 1));
  std::vector<Candidate> candidates;
  for (const OpDef* def : defs) {
    if (def->since > opset || def->control || def->is(kRandom)) continue;
    const bool is_onnx = def->domain.empty();
    std::optional<Signature> signature;
    if (is_onnx && has_onnx_schema(def->name)) {
      if (is_standard_op_type(def->name)) signature = onnx_signature(def->name, opset);
    } else if (is_onnx ? opset >= kOpsetOfNewerOps && (is_own_device || is_standard_op_type(def->name))
                       : is_own_device) {
      signature = signature_from(*def);
    }
    if (!signature || signature->inputs.empty()) continue;
    for (Parameter& parameter : signature->inputs)
      std::erase_if(parameter.types, [](DataType type) { return std::ranges::count(kGeneratedTypes, type) == 0; });
    candidates.push_back({def, *std::move(signature)});
  }
  return candidates;
}

Grower::Grower(Case start, const Loader& loader, Dice& dice)
    : case_(std::move(start)), loader_(loader), dice_(dice), values_(case_.inputs) {
  values_.insert(case_.weights.begin(), case_.weights.end());
}

std::string Grower::add_input(const Tensor& value) {
  Attempt attempt;
  const std::string name = place(value, false, attempt);
  case_.inputs[name] = values_[name] = value;
  return name;
}

std::string Grower::place(Tensor value, bool is_constant, Attempt& attempt) {
  std::string name = str_cat(is_constant ? "w" : "x", values_.size() + attempt.inputs.size() + attempt.weights.size());
  while (values_.contains(name)) name += "_";
  (is_constant ? attempt.weights : attempt.inputs)[name] = std::move(value);
  return name;
}

const Tensor& Grower::value_of(const std::string& name, const Attempt& attempt) const {
  return attempt.inputs.contains(name)    ? attempt.inputs.at(name)
         : attempt.weights.contains(name) ? attempt.weights.at(name)
                                          : values_.at(name);
}

std::optional<Grower::Attempt> Grower::guess(const Candidate& candidate, const std::vector<Wish>& wishes) {
  const auto& [def, signature] = candidate;
  const std::size_t listed = signature.inputs.size();
  if (wishes.size() > listed && !signature.repeats_last_input) return std::nullopt;
  const auto parameter_at = [&](std::size_t i) -> const Parameter& {
    return signature.inputs[std::min(i, listed - 1)];
  };
  std::map<std::string, DataType> bound;
  for (std::size_t i = 0; i < wishes.size(); ++i) {
    if (wishes[i].tensor.empty()) continue;
    const DataType dtype = values_.at(wishes[i].tensor).dtype();
    if (std::ranges::count(parameter_at(i).types, dtype) == 0 ||
        bound.try_emplace(parameter_at(i).type_variable, dtype).first->second != dtype)
      return std::nullopt;
  }
  const auto main = std::ranges::find_if(wishes, [](const Wish& wish) { return !wish.tensor.empty(); });
  const TensorType& main_type = values_.at(main->tensor).type();
  const int outputs = dice_.percent(50) ? 1 : static_cast<int>(dice_.between(1, std::min(signature.most_outputs, 3)));
  Guesses guesses(*def, main_type, main - wishes.begin(), outputs, dice_);

  Attempt attempt{{.type = def->name, .domain = def->domain, .attributes = guesses.attributes(signature.attributes)}};
  const std::size_t count = signature.repeats_last_input ? listed + dice_.one_of({0, 1, 1, 1, 2}) : listed;
  Shape previous;
  for (std::size_t i = 0; i < std::max(count, wishes.size()); ++i) {
    const Parameter& parameter = parameter_at(i);
    const Wish wish = i < wishes.size() ? wishes[i] : Wish{};
    std::string& name = attempt.op.inputs.emplace_back(wish.tensor);
    if (name.empty() && parameter.is_optional && !wish.number && dice_.percent(40)) continue;
    if (parameter.types.empty()) return std::nullopt;
    if (name.empty() && std::ranges::count(def->roles.statics, i) > 0) {
      const std::optional<Tensor> value = guesses.static_input(parameter);
      if (!value) continue;
      name = place(*value, true, attempt);
    } else if (name.empty()) {
      const bool can_match = std::ranges::count(parameter.types, main_type.dtype) > 0 && dice_.percent(80);
      const DataType drawn = can_match ? main_type.dtype : dice_.one_of(parameter.types);
      const DataType dtype = bound.try_emplace(parameter.type_variable, drawn).first->second;
      // A number in a pattern is a scalar, which a near miss gives dimensions.
      const Tensor value = wish.number ? Tensor({dtype, Shape(dice_.percent(75) ? 0 : dice_.between(1, 5), 1)},
                                                std::vector{*wish.number})
                                       : guesses.data_input(i, parameter, dtype, previous);
      Names alike;
      for (const auto& [other, tensor] : values_)
        if (tensor.type() == value.type()) alike.push_back(other);
      const bool is_shared = !wish.number && !alike.empty() && dice_.percent(30);
      name = is_shared ? dice_.one_of(alike) : place(value, wish.number || dice_.percent(75), attempt);
    }
    previous = value_of(name, attempt).shape();
  }
  while (attempt.op.inputs.back().empty()) attempt.op.inputs.pop_back();
  attempt.op.name = str_cat("op", values_.size());
  for (int i = 0; i < outputs; ++i)
    attempt.op.outputs.push_back(str_cat("t", values_.size(), i == 0 ? "" : str_cat("_", i)));
  Case newer{.opset = case_.opset};
  respell(attempt.op, newer);
  attempt.weights.merge(newer.weights);
  return attempt;
}

const Op* Grower::add(const Candidate& candidate, const std::vector<Wish>& wishes) {
  for (int i = 0; i < kGuessesForAnOp; ++i) {
    std::optional<Attempt> attempt = guess(candidate, wishes);
    if (!attempt) return nullptr;
    if (adopt(*std::move(attempt), candidate.def)) return &case_.ops.back();
  }
  return nullptr;
}

bool Grower::add_exactly(const Op& op) {
  return std::ranges::all_of(op.reads(), [&](const std::string& name) { return values_.contains(name); }) &&
         adopt({op}, nullptr);
}

bool Grower::adopt(Attempt attempt, const OpDef* def) {
  const Op& op = attempt.op;
  if (std::ranges::any_of(op.outputs, [&](const std::string& name) { return values_.contains(name); })) return false;
  Case alone{.opset = case_.opset, .ops = {op}, .outputs = op.outputs, .header = case_.header};
  std::erase(alone.outputs, "");
  std::vector<const Tensor*> operands;
  for (const std::string& name : op.inputs) operands.push_back(name.empty() ? nullptr : &value_of(name, attempt));
  for (const std::string& name : op.reads())
    (case_.weights.contains(name) || attempt.weights.contains(name) ? alone.weights : alone.inputs)[name] =
        value_of(name, attempt);
  Tensors results;
  try {
    if (def != nullptr && !def->is_composite() && !suits_shape_rule(op, *def, case_.opset, operands)) return false;
    const Specimen specimen = loader_.load(std::move(alone));
    const auto& outputs = specimen.graph->outputs();
    const auto is_unsuitable = [](const Output& output) {
      return output.value->is_bounded || output.value->type.elements() > kMostGeneratedElements ||
             std::ranges::count(kGeneratedTypes, output.value->type.dtype) == 0;
    };
    if (std::ranges::any_of(outputs, is_unsuitable) || !is_valid_onnx(specimen)) return false;
    const Evaluation evaluation = evaluate_exactly(*specimen.graph, specimen.inputs_in_order(), Precision::kAsStored);
    for (std::size_t i = 0; i < outputs.size(); ++i) {
      if (!is_moderate(evaluation.outputs[i], outputs[i].value->type.dtype)) return false;
      results[outputs[i].name] = evaluation.outputs[i].cast(outputs[i].value->type.dtype);
    }
  } catch (const InputError&) {
    return false;
  }
  for (const Tensors* added : {&attempt.inputs, &attempt.weights, &results})
    values_.insert(added->begin(), added->end());
  case_.inputs.merge(attempt.inputs);
  case_.weights.merge(attempt.weights);
  if (!op.outputs.front().empty()) results_.push_back(op.outputs.front());
  case_.ops.push_back(std::move(attempt.op));
  return true;
}

Case Grower::finish() {
  std::set<std::string> read{""};
  for (const Op& op : case_.ops)
    for (const std::string& name : op.reads()) read.insert(name);
  for (const Op& op : case_.ops)
    for (const std::string& name : op.outputs)
      if (!name.empty() && (!read.contains(name) || dice_.percent(7))) case_.outputs.push_back(name);
  return without_dead_code(case_);
}

}  // namespace tilecheck::faults
