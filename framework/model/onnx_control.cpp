// If, Loop and Scan. A body is kept as a graph of its own where its shapes are the same on every trip. Otherwise, and
// where constants decide the path, it is written out in place.
#include <algorithm>
#include <utility>

#include "core/text.h"
#include "graph/ops/control.h"
#include "model/emitter.h"
#include "model/onnx_importer.h"

namespace tilecheck {
namespace {

constexpr std::int64_t kMostTripsUnrolled = 4096;

const onnx::GraphProto& body_of(const NodeSource& source, const std::string& name) {
  if (!source.attributes.contains(name) || !source.attributes.at(name)->has_g())
    Node{source.info}.fail("has no " + name);
  return source.attributes.at(name)->g();
}

// Empty unless the value is one known number.
std::optional<bool> truth_of(const Value* value) {
  if (value == nullptr) return true;
  if (!value->typed || !value->constant || value->type.elements() != 1) return std::nullopt;
  return value->constant->get().values()[0] != 0;
}

}  // namespace

Values Importer::inline_graph(const onnx::GraphProto& graph, Scope scope, const Values& inputs) {
  if (graph.input_size() != std::ssize(inputs))
    throw InputError({.what = str_cat("the graph", scope.path, " takes ", graph.input_size(), " inputs, but is given ",
                                      inputs.size())});
  for (int i = 0; i < graph.input_size(); ++i) scope.values[graph.input(i).name()] = inputs[i];
  import_weights(graph, scope);
  import_nodes(graph.node(), scope);
  Values results;
  for (const auto& output : graph.output()) {
    Value* value = require_value(scope, output.name(), "the output");
    results.push_back(value != nullptr ? value : untyped(scope, output.name()));
  }
  return results;
}

// Outer values that a body reads become the last inputs of the node, and of each body.
void Importer::attach_bodies(NodeSource& source, Scope& scope, const std::vector<std::string>& names,
                             const Types& own_inputs) {
  std::vector<std::string> captured;
  for (const std::string& name : names) add_free_names(body_of(source, name), captured);
  std::erase_if(captured, [&](const std::string& name) { return scope.find(name) == nullptr; });
  for (const std::string& name : captured) source.inputs.push_back(scope.find(name));
  refuse_sequences(source.inputs, Node{source.info}.describe());
  for (const std::string& name : names) {
    const onnx::GraphProto& proto = body_of(source, name);
    const auto body = std::make_shared<Graph>();
    body->name = name;
    body->opset = scope.opset;
    Scope inner = scope.inner(*body, source.info, name);
    Values inputs;
    for (const TensorType& type : own_inputs) inputs.push_back(&body->add_input(inner.prefix + "input", type));
    for (const std::string& outer_name : captured) {
      const Value& outer = *scope.find(outer_name);
      Value& stand_in = *(inner.values[outer_name] = &body->add_input(outer.name, outer.type));
      stand_in.typed = outer.typed;
      stand_in.constant = outer.constant;
    }
    for (Value* result : inline_graph(proto, std::move(inner), inputs)) {
      refuse_sequences({result}, Node{source.info}.describe());
      body->add_output(result->name, *result);
    }
    source.info.bodies.push_back(body);
  }
}

namespace {

bool bodies_are_typed(const NodeInfo& node) {
  return std::ranges::all_of(node.bodies, [](const auto& body) {
    return std::ranges::all_of(body->outputs(), [](const Output& output) { return output.value->typed; });
  });
}

}  // namespace

Values Importer::import_if(NodeSource& source, Scope& scope) {
  if (source.inputs.size() != 1 || source.inputs[0] == nullptr) Node{source.info}.fail("needs one condition");
  if (const auto taken = truth_of(source.inputs[0])) {
    const std::string branch = *taken ? "then_branch" : "else_branch";
    Values results = inline_graph(body_of(source, branch), scope.inner(scope.graph, source.info, branch), {});
    if (std::ssize(results) != source.proto.output_size())
      Node{source.info}.fail("its branch gives the wrong number of outputs");
    return results;
  }
  attach_bodies(source, scope, {"then_branch", "else_branch"}, {});
  if (!bodies_are_typed(source.info)) source.inputs.push_back(untyped(scope, "branch"));
  return import_op(source, scope, find_op_def("If"));
}

Values Importer::keep_loop(NodeSource& source, Scope& scope) {
  Types own_inputs{{DataType::kInt64, {}}, {DataType::kBool, {}}};
  for (std::size_t i = 2; i < source.inputs.size(); ++i) own_inputs.push_back(source.inputs[i]->type);
  source.info.attributes["carried"] = std::ssize(source.inputs) - 2;
  attach_bodies(source, scope, {"body"}, own_inputs);
  source.attributes.clear();
  if (!bodies_are_typed(source.info)) source.inputs.push_back(untyped(scope, "body"));
  return import_op(source, scope, find_op_def("Loop"));
}

// Gives up as soon as it depends on data whether there is another trip.
std::optional<Values> Importer::unroll_loop(NodeSource& source, Scope& scope) {
  const Node node{source.info, source.inputs};
  if (node.has_input(0) && (!source.inputs[0]->constant || node.input(0).elements() != 1)) return std::nullopt;
  const std::int64_t most = node.has_input(0) ? integers_of(node.constant(0))[0] : INT64_MAX;
  const onnx::GraphProto& body = body_of(source, "body");
  const std::size_t carried = source.inputs.size() - 2, problems = problems_.size();
  if (body.output_size() != source.proto.output_size() + 1 || body.output_size() <= static_cast<int>(carried))
    node.fail("its body gives the wrong number of outputs");

  Emitter emit(scope.graph, source.info);
  Values state = source.inputs;
  if (!node.has_input(1)) state[1] = emit.scalar(DataType::kBool, 1);
  std::vector<Values> scanned(body.output_size() - 1 - carried);
  for (std::int64_t trip = 0; trip < most; ++trip) {
    const auto again = node.has_input(1) ? truth_of(state[1]) : true;
    if (!again || trip == kMostTripsUnrolled || problems_.size() > problems) return std::nullopt;
    if (!*again) break;
    state[0] = emit.constant(make_constant(integer_scalar(trip)));
    Scope inner = scope.inner(scope.graph, source.info, "body");
    inner.prefix += str_cat(trip, "/");
    const Values results = inline_graph(body, std::move(inner), state);
    std::copy_n(results.begin(), carried + 1, state.begin() + 1);
    for (std::size_t i = 0; i < scanned.size(); ++i) scanned[i].push_back(results[1 + carried + i]);
  }
  Values results(state.begin() + 2, state.end());
  for (const Values& slices : scanned) results.push_back(emit.stack(slices, 0));
  return problems_.size() > problems ? std::nullopt : std::optional(results);
}

Values Importer::import_loop(NodeSource& source, Scope& scope) {
  source.inputs.resize(std::max<std::size_t>(source.inputs.size(), 2));
  if (std::find(source.inputs.begin() + 2, source.inputs.end(), nullptr) != source.inputs.end())
    Node{source.info}.fail("a carried value is missing");

  std::vector<std::string> captured;
  add_free_names(body_of(source, "body"), captured);
  Values read = source.inputs;
  for (const std::string& name : captured) read.push_back(scope.find(name));
  if (std::ranges::any_of(read, [&](const Value* value) { return sequence_of(value) != nullptr; })) {
    if (const auto results = unroll_loop(source, scope)) return *results;
    refuse_sequences(read, Node{source.info}.describe());
  }

  // Both ways are tried in a scratch graph, which sees the outer values through stand-ins.
  const auto works = [&](const std::function<bool(NodeSource&, Scope&)>& attempt) {
    Graph scratch;
    scratch.opset = scope.graph.opset;
    Scope trial{.graph = scratch, .opset = scope.opset, .arguments = scope.arguments};
    const auto stand_in = [&](const Value* outer) {
      Value* value = outer == nullptr ? nullptr : &scratch.add_input(outer->name, outer->type);
      if (value != nullptr) value->typed = outer->typed, value->constant = outer->constant;
      return value;
    };
    NodeSource copy = source;
    std::ranges::transform(source.inputs, copy.inputs.begin(), stand_in);
    for (const std::string& name : captured) trial.values[name] = stand_in(scope.find(name));
    const auto saved = std::tuple(std::exchange(problems_, {}), unsupported_, depth_);
    bool worked = false;
    try {
      worked = attempt(copy, trial) && problems_.empty();
    } catch (const ImportLimitError&) {
      throw;
    } catch (const InputError&) {
      worked = false;  // The real attempt below says why.
    }
    std::tie(problems_, unsupported_, depth_) = saved;
    return worked;
  };
  const bool keeps = works([&](NodeSource& copy, Scope& trial) {
    const Values results = keep_loop(copy, trial);
    return !results.empty() && results[0]->typed && trip_count(*results[0]->producer).has_value();
  });
  if (!keeps && works([&](NodeSource& copy, Scope& trial) { return unroll_loop(copy, trial).has_value(); }))
    return unroll_loop(source, scope).value_or(Values{});
  return keep_loop(source, scope);
}

Values Importer::unroll_scan(NodeSource& source, Scope& scope) {
  read_attributes(source);
  const Node node{source.info, source.inputs};
  const onnx::GraphProto& body = body_of(source, "body");
  const std::int64_t sequences = node.integer("num_scan_inputs"), carried = std::ssize(source.inputs) - sequences;
  node.require(sequences > 0 && carried >= 0 && body.output_size() >= carried &&
                   body.output_size() == source.proto.output_size(),
               "its inputs and outputs do not match its body");
  const auto setting = [&](const char* name, std::int64_t i) {
    return i < std::ssize(node.integers(name)) ? node.integers(name)[i] : 0;
  };
  const auto axis_of = [&](std::int64_t i) {
    return node.axis(setting("scan_input_axes", i), node.shape(carried + i).size());
  };
  const std::int64_t trips = node.shape(carried)[axis_of(0)];
  if (trips > kMostTripsUnrolled)
    node.fail(str_cat("scans more than ", kMostTripsUnrolled, " steps"), "write it as a Loop");

  Emitter emit(scope.graph, source.info);
  Values state = source.inputs;
  std::vector<Values> scanned(body.output_size() - carried);
  for (std::int64_t trip = 0; trip < trips; ++trip) {
    for (std::int64_t i = 0; i < sequences; ++i) {
      node.require(node.shape(carried + i)[axis_of(i)] == trips, "the sequences differ in length");
      Value* index = emit.constant(
          make_constant(integer_scalar(setting("scan_input_directions", i) == 0 ? trip : trips - 1 - trip)));
      state[carried + i] = emit.op("Gather", {source.inputs[carried + i], index}, {{"axis", axis_of(i)}});
    }
    Scope inner = scope.inner(scope.graph, source.info, "body");
    inner.prefix += str_cat(trip, "/");
    const Values results = inline_graph(body, std::move(inner), state);
    std::copy_n(results.begin(), carried, state.begin());
    for (std::size_t i = 0; i < scanned.size(); ++i) scanned[i].push_back(results[carried + i]);
  }
  state.resize(carried);
  for (std::int64_t i = 0; i < std::ssize(scanned); ++i) {
    if (setting("scan_output_directions", i) != 0) std::ranges::reverse(scanned[i]);
    state.push_back(emit.stack(scanned[i], setting("scan_output_axes", i)));
  }
  return state;
}

}  // namespace tilecheck
