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
  if (!node.outputs.empty() && node.def != nullptr && node.def->sizes && node.understood()) {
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
std::int64_t new_parameters(const Node& node, std::unordered_set<const Constant*>& seen) {
  std::int64_t total = 0;
  for (std::size_t i = 0; i < node.inputs.size(); ++i) {
    if (!reads_input(node, i) || !node.inputs[i]->constant || node.input(i).rank() == 0) continue;
    const Node* producer = node.inputs[i]->producer;
    const bool stored = producer == nullptr ? !node.inputs[i]->is_generated
                                            : is(*producer, kFills) && producer->inputs[0]->producer == nullptr;
    if (stored && holds_parameters(node, i) && seen.insert(node.inputs[i]->constant.get()).second)
      total += parameters_in(node, i);
  }
  return total;
}

// Each once, in order; none if the op stands only for itself.
std::vector<std::string> distinct_sources(const Sources& all, const std::string& name) {
  if (std::ranges::all_of(all, [&](const std::string& source) { return source == name; })) return {};
  NameViews seen;
  std::vector<std::string> sources;
  for (const std::string& source : all)
    if (seen.add(source).second) sources.push_back(source);
  return sources;
}

TensorRecord tensor_record(const Value& value, std::string name, TensorRole role) {
  return {.name = std::move(name),
          .dtype = value.typed ? to_string(value.type.dtype) : "",
          .shape = value.type.shape,
          .role = role,
          .at_most = value.is_bounded};
}

class GraphRecorder {
 public:
  explicit GraphRecorder(const Graph& graph) : graph_(graph) {
    bool has_bodies = false;
    WeighedOps weighed = weighed_ops(graph, [&](const PlacedOp& op) { has_bodies |= !op.info->bodies.empty(); });
    placed_ = std::move(weighed.ops);
    work_ = std::move(weighed.work);
    reserve_maybe_huge(records_.tensors, std::max(placed_.size(), graph.value_ids()));
    if (has_bodies) tensor_names_.reserve(placed_.size());
    graph.for_each_value([&](const Value& value) {
      const TensorRole role = value.is_weight()           ? TensorRole::kWeight
                              : value.producer == nullptr ? TensorRole::kInput
                              : value.is_output()         ? TensorRole::kOutput
                                                          : TensorRole::kActivation;
      records_.tensors.push_back(tensor_record(value, value.name, role));
      if (has_bodies) tensor_names_.take(NameSet::Of::kTensor, value.name);
    });
  }

  GraphRecords run(bool with_locations) {
    OpNamer namer(placed_);
    reserve_maybe_huge(records_.ops, placed_.size());
    for (const PlacedOp& placed : placed_) {
      if (placed.node != nullptr && !placed.in_body) graph_.look_ahead(*placed.node);
      const OpCost& cost = work_[records_.ops.size()].cost;
      const bool at_most = work_[records_.ops.size()].at_most;
      const std::string name = namer.name(placed);
      OpRecord& op =
          records_.ops.emplace_back(OpRecord{.name = name,
                                             .type = placed.info->type,
                                             .sources = distinct_sources(placed.info->sources, name),
                                             .module = placed.info->module,
                                             .location = with_locations ? placed.info->location : "",
                                             .uncounted = cost.unknown,
                                             .parent = placed.parent ? records_.ops[*placed.parent].name : "",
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
      std::string name = stands_in ? name_of(node.inputs[node.inputs.size() - outer + (i - own)])
                                   : tensor_names_.take(NameSet::Of::kTensor, value.name);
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

  const Graph& graph_;
  std::vector<PlacedOp> placed_;
  std::vector<OpWork> work_;
  GraphRecords records_;
  NameSet tensor_names_;
  std::unordered_map<const Value*, std::string> body_names_;  // Of those that are recorded under another name.
};

}  // namespace

GraphRecords record_graph(const Graph& graph, bool with_locations) { return GraphRecorder(graph).run(with_locations); }

void describe_model(const Graph& graph, ReportData& report) {
  ModelRecord model{.name = graph.name, .parameters = 0, .macs = 0};
  std::unordered_set<const Constant*> seen;
  std::set<std::string_view> types;
  const auto [ops, work] = weighed_ops(graph, [&](const PlacedOp& op) {
    types.insert(op.info->type);
    if (op.node != nullptr) *model.parameters += new_parameters(*op.node, seen);
  });
  model.op_types.assign(types.begin(), types.end());
  std::vector<std::string> names;
  if (std::ranges::any_of(work, &OpWork::may_have_macs)) {
    OpNamer namer(ops);
    for (const PlacedOp& op : ops) names.push_back(namer.name(op));
  }
  for (std::size_t i = 0; i < ops.size(); ++i) {
    if (!work[i].may_have_macs) continue;
    const PlacedOp& op = ops[i];
    const OpCost& cost = work[i].cost;
    const std::int64_t macs = cost.unknown.empty() ? cost.macs : 0;
    model.ops.push_back({names[i], op.info->type, op.info->module, macs, op.parent ? names[*op.parent] : "",
                         std::string(op.branch), cost.unknown, work[i].at_most});
    if (op.parent) continue;
    if (!cost.unknown.empty()) report.incomplete.emplace("model.macs", Node{*op.info}.describe() + " " + cost.unknown);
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
