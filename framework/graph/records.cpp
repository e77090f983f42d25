#include "graph/records.h"

#include <algorithm>
#include <set>
#include <unordered_map>
#include <unordered_set>

#include "core/elements.h"
#include "core/text.h"
#include "core/tree_writer.h"
#include "graph/bounds.h"
#include "graph/placed_ops.h"

namespace tilecheck {
namespace {

Parameters parameters_of(const Node& node) {
  Parameters parameters;
  if (!node.outputs.empty() && node.understood() && node.def->sizes) {
    parameters = node.def->sizes(node);
  } else {
    for (const auto& [name, attribute] : node.attributes) parameters[name] = attribute_text(attribute);
  }
  if (node.activation) parameters["activation"] = node.activation.op_type();
  if (node.in_place >= 0) parameters["in_place"] = str_cat(node.in_place);
  return parameters;
}

// The element type that an op computes on: its result's, unless that is an index or a truth value, or is made of
// quantised operands.
DataType working_type(const Node& node) {
  const DataType result = node.output().dtype;
  const bool follows_input =
      result == DataType::kBool || is(node, kRanks) || is(node, kMultiplies) || is(node, kQuantisedForm);
  return node.has_input(0) && follows_input ? node.input(0).dtype : result;
}

// Floats, and the integers that stand for them once quantised; not scales, zero points, indices or masks.
bool holds_parameters(const Node& node, std::size_t i) {
  const TensorType& type = node.input(i);
  if (has_role(node, i, &InputRoles::parameters)) return true;
  if (has_role(node, i, &InputRoles::scales)) return false;
  if (const DataType dtype = native_type(type.dtype); dtype == DataType::kInt8 || dtype == DataType::kUInt8)
    return type.rank() >= 2;
  return is_floating(type.dtype);
}

std::int64_t parameters_in(const Node& node, std::size_t i) {
  const bool may_pack = node.understood() && node.def->packed_parameters;
  return (may_pack ? node.def->packed_parameters(node, i) : std::nullopt).value_or(node.input(i).elements());
}

// Of stored tensors. Scalars, and what is computed from shapes or from other weights, do not count.
void count_parameters(const Graph& graph, std::unordered_set<const Constant*>& seen, std::int64_t& total) {
  for (const Node& node : graph.nodes()) {
    for (const auto& body : node.bodies) count_parameters(*body, seen, total);

    for (std::size_t i = 0; i < node.inputs.size(); ++i) {
      if (!reads_input(node, i) || !node.inputs[i]->constant || node.input(i).rank() == 0) continue;
      const Node* producer = node.inputs[i]->producer;
      const bool stored = producer == nullptr ? !node.inputs[i]->is_generated
                                              : is(*producer, kFills) && producer->inputs[0]->producer == nullptr;
      if (stored && holds_parameters(node, i) && seen.insert(node.inputs[i]->constant.get()).second)
        total += parameters_in(node, i);
    }
  }
}

// Each once, in order; none if the op stands only for itself.
std::vector<std::string> distinct_sources(const Sources& all, const std::string& name) {
  if (std::ranges::all_of(all, [&](const std::string& source) { return source == name; })) return {};
  NameViews seen;
  std::vector<std::string> sources;
  for (const std::string& source : all)
    if (seen.insert(source).second) sources.push_back(source);
  return sources;
}

TensorRecord tensor_record(const Value& value, std::string name, TensorRole role) {
  return {.name = std::move(name),
          .dtype = value.typed ? to_string(value.type.dtype) : "",
          .shape = value.type.shape,
          .role = role,
          .at_most = value.is_bounded};
}

// The ops whose figures are upper bounds: those that work on bounded tensors, and the ops that hold those.
std::vector<bool> bounded_ops(const std::vector<PlacedOp>& ops) {
  std::vector<bool> flags(ops.size());
  for (std::size_t i = ops.size(); i-- > 0;) {
    if (ops[i].node != nullptr && has_bounded_work(*ops[i].node)) flags[i] = true;
    if (flags[i] && ops[i].parent) flags[*ops[i].parent] = true;
  }
  return flags;
}

class GraphRecorder {
 public:
  explicit GraphRecorder(const Graph& graph) : placed_(placed_ops(graph)), names_(placed_names(placed_)) {
    const std::vector<Value*> values = graph.values();
    const bool has_bodies = std::ranges::any_of(graph.nodes(), [](const Node& node) { return !node.bodies.empty(); });
    records_.tensors.reserve(values.size());
    for (const Value* value : values) {
      const TensorRole role = value->is_weight()           ? TensorRole::kWeight
                              : value->producer == nullptr ? TensorRole::kInput
                              : value->is_output()         ? TensorRole::kOutput
                                                           : TensorRole::kActivation;
      records_.tensors.push_back(tensor_record(*value, value->name, role));
      if (has_bodies) tensor_names_.take(value->name);
    }
  }

  GraphRecords run(bool with_locations) {
    const std::vector<OpCost> costs = placed_costs(placed_);
    const std::vector<bool> bounded = bounded_ops(placed_);
    records_.ops.reserve(placed_.size());
    for (const PlacedOp& placed : placed_) {
      const OpCost& cost = costs[records_.ops.size()];
      const std::string& name = names_[records_.ops.size()];
      const bool at_most = bounded[records_.ops.size()];
      OpRecord& op = records_.ops.emplace_back(OpRecord{.name = name,
                                                        .type = placed.info->type,
                                                        .sources = distinct_sources(placed.info->sources, name),
                                                        .module = placed.info->module,
                                                        .location = with_locations ? placed.info->location : "",
                                                        .uncounted = cost.unknown,
                                                        .parent = placed.parent ? names_[*placed.parent] : "",
                                                        .branch = std::string(placed.branch),
                                                        .domain = placed.info->domain,
                                                        .at_most = at_most});
      if (cost.unknown.empty()) {
        op.flops = cost.flops;
        op.bytes = cost.bytes;
      }
      if (placed.node != nullptr) {
        describe_node(*placed.node, op);
      } else {
        op.parameters = parameters_of(Node{*placed.info});
      }
    }
    connect_wholes();
    return std::move(records_);
  }

 private:
  const std::string& name_of(const Value* value) const {
    const auto found = body_names_.find(value);
    return found == body_names_.end() ? value->name : found->second;
  }

  void describe_node(const Node& node, OpRecord& op) {
    op.parameters = parameters_of(node);
    op.inputs.reserve(node.inputs.size());
    for (const Value* input : node.inputs) op.inputs.push_back(input != nullptr ? name_of(input) : "");
    for (const Value* output : node.outputs) op.outputs.push_back(name_of(output));
    if (node.understood()) op.dtype = to_string(working_type(node));
    if (takes_bound(node)) note_bound(node);
    for (const auto& body : node.bodies) add_tensors(node, *body);
  }

  void note_bound(const Node& node) {
    if (bounds_its_values(node)) {
      records_.bounds[name_of(node.inputs[0])] = str_cat(node.integer(kBoundAttribute));
    } else {
      records_.bounds[name_of(node.outputs[0])] = to_string(node.output());
    }
  }

  // An input that stands for an outer value has that one's name. The others get names that no tensor has yet.
  void add_tensors(const Node& node, const Graph& body) {
    const std::size_t outer = node.understood() ? node.inputs.size() - node.def->control->own_inputs(node) : 0;
    const std::size_t own = body.inputs().size() - outer;
    const std::vector<Value*> values = body.values();  // Its inputs come first.
    for (std::size_t i = 0; i < values.size(); ++i) {
      const Value& value = *values[i];
      const bool stands_in = i >= own && i < own + outer;
      std::string name =
          stands_in ? name_of(node.inputs[node.inputs.size() - outer + (i - own)]) : tensor_names_.take(value.name);
      if (!stands_in)
        records_.tensors.push_back(
            tensor_record(value, name, value.is_weight() ? TensorRole::kWeight : TensorRole::kActivation));
      if (name != value.name) body_names_[&value] = std::move(name);
    }
  }

  static bool is_part_of(const Node* node, const NodeInfo* whole) {
    for (const NodeInfo* each = node; each != nullptr; each = each->whole.get())
      if (each == whole) return true;
    return false;
  }

  // An op that was written out reads what its parts read from outside it, apart from weights, and gives what they make
  // for others.
  void connect_wholes() {
    std::unordered_map<std::size_t, std::unordered_set<const Value*>> read;
    for (const PlacedOp& part : placed_) {
      if (part.node == nullptr) continue;
      for (auto above = part.parent; above && placed_[*above].node == nullptr; above = placed_[*above].parent) {
        const NodeInfo* whole = placed_[*above].info;
        OpRecord& op = records_.ops[*above];
        for (const Value* input : part.node->inputs)
          if (input != nullptr && !input->is_weight() && !is_part_of(input->producer, whole) &&
              read[*above].insert(input).second)
            op.inputs.push_back(name_of(input));
        const auto is_outside = [&](const Use& use) { return !is_part_of(use.node, whole); };
        for (const Value* output : part.node->outputs) {
          if (!output->is_output() && std::ranges::none_of(output->users, is_outside)) continue;
          op.outputs.push_back(name_of(output));
          if (output->typed) op.dtype = to_string(output->type.dtype);
        }
      }
    }
  }

  std::vector<PlacedOp> placed_;
  std::vector<std::string> names_;
  GraphRecords records_;
  NameSet tensor_names_;
  std::unordered_map<const Value*, std::string> body_names_;  // Of those that are recorded under another name.
};

// An op that cannot multiply matrices adds no MACs, whatever its shapes are. One that holds others is as they are.
std::vector<bool> may_have_macs(const std::vector<PlacedOp>& ops, const std::vector<OpCost>& costs) {
  std::vector<bool> flags(ops.size());
  for (std::size_t i = ops.size(); i-- > 0;) {
    const Node* node = ops[i].node;
    if (node != nullptr && (node->def == nullptr || is(*node, kMultiplies)))
      flags[i] = flags[i] || costs[i].macs > 0 || !costs[i].unknown.empty() || has_bounded_work(*node);
    if (flags[i] && ops[i].parent) flags[*ops[i].parent] = true;
  }
  return flags;
}

}  // namespace

GraphRecords record_graph(const Graph& graph, bool with_locations) { return GraphRecorder(graph).run(with_locations); }

void describe_model(const Graph& graph, ReportData& report) {
  ModelRecord model{.name = graph.name, .parameters = 0, .macs = 0};
  std::unordered_set<const Constant*> seen;
  count_parameters(graph, seen, *model.parameters);
  const std::vector<PlacedOp> ops = placed_ops(graph);
  const std::vector<OpCost> costs = placed_costs(ops);
  const std::vector<bool> listed = may_have_macs(ops, costs), bounded = bounded_ops(ops);
  const auto names = std::ranges::count(listed, true) > 0 ? placed_names(ops) : std::vector<std::string>{};
  std::set<std::string_view> types;
  for (const PlacedOp& op : ops) types.insert(op.info->type);
  model.op_types.assign(types.begin(), types.end());
  for (std::size_t i = 0; i < ops.size(); ++i) {
    if (!listed[i]) continue;
    const PlacedOp& op = ops[i];
    const std::int64_t macs = costs[i].unknown.empty() ? costs[i].macs : 0;
    model.ops.push_back({names[i], op.info->type, op.info->module, macs, op.parent ? names[*op.parent] : "",
                         std::string(op.branch), costs[i].unknown, bounded[i]});
    if (op.parent) continue;
    if (!costs[i].unknown.empty())
      report.incomplete.emplace("model.macs", Node{*op.info}.describe() + " " + costs[i].unknown);
    if (*model.macs > INT64_MAX / 8) Node{*op.info}.unsupported("the model is too large: it takes more than 2^60 MACs");
    *model.macs += macs;
  }
  if (report.incomplete.contains("model.macs")) model.macs.reset();
  report.model = std::move(model);
}

std::string ir_json(const std::string& graph_name, const std::vector<OpRecord>& ops,
                    const std::vector<TensorRecord>& tensors) {
  std::unordered_map<std::string_view, const TensorRecord*> by_name;
  for (const TensorRecord& tensor : tensors) by_name[tensor.name] = &tensor;
  TreeWriter out(TreeFormat::kJson);
  const auto write_tensors = [&](const char* key, const std::vector<std::string>& names) {
    out.key(key).begin_array();
    for (std::size_t i = 0; i < names.size(); ++i) {
      if (names[i].empty()) continue;
      out.begin_object().field("name", names[i]);
      if (const auto found = by_name.find(names[i]); found != by_name.end()) {
        const auto dtype = parse_data_type(found->second->dtype);
        out.field("shape", "[" + join(found->second->shape, " ") + "]");
        out.field("type", dtype ? onnx_type_name(onnx_code(*dtype)) : found->second->dtype);
      }
      out.field("index", str_cat(i)).end();
    }
    out.end();
  };
  out.begin_object().key(graph_name).begin_array();
  for (const OpRecord& op : ops) {
    out.begin_object().field("type", op.type).field("name", op.name);
    if (!op.parent.empty()) out.field("parent", op.parent);
    write_tensors("inputs", op.inputs);
    write_tensors("outputs", op.outputs);
    out.key("attributes").begin_object();
    for (const auto& [name, text] : op.parameters) out.field(name, text);
    out.end().end();
  }
  return out.end().end().take();
}

}  // namespace tilecheck
