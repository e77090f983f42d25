// If and Loop. A body is kept as a graph of its own where its shapes are the same on every trip. Otherwise, and
// where constants decide the path, it is written out in place.
#include <algorithm>
#include <ranges>
#include <utility>

#include "core/text.h"
#include "graph/ops/control.h"
#include "model/emitter.h"
#include "model/onnx_importer.h"

namespace tilecheck {
namespace {

// Empty unless the value is one known number.
std::optional<bool> truth_of(const Value* value) {
  if (value == nullptr) return true;
  if (!value->typed || !value->constant || value->type.elements() != 1) return std::nullopt;
  return value->constant->get().values()[0] != 0;
}

bool bodies_are_typed(const NodeInfo& node) {
  return std::ranges::all_of(node.bodies, [](const auto& body) {
    return std::ranges::all_of(body->outputs(), [](const Output& output) { return output.value->typed; });
  });
}

// Whether a Loop has the same shapes on every trip, and a number of trips that does not depend on data.
bool is_regular(const Node& loop) {
  try {
    require_op_def("Loop").infer(loop);
    return trip_count(loop).has_value();
  } catch (const InputError&) {
    return false;  // If it cannot be unrolled either, adding it to the graph says why.
  }
}

}  // namespace

const onnx::GraphProto& body_of(const NodeSource& source, const std::string& name) {
  if (!source.attributes.contains(name) || !source.attributes.at(name)->has_g())
    Node{source.info}.fail("has no " + name);
  return source.attributes.at(name)->g();
}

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

// Outer values that the bodies read become the last inputs of the node, and of each body. Gives their names.
NameList Importer::capture(NodeSource& source, const Scope& scope) {
  NameList captured;
  NameViews seen;
  for (const auto& [part, attribute] : std::views::reverse(source.attributes)) {  // So the then-branch comes first.
    if (!attribute->has_g()) continue;
    for (const std::string_view name : dependencies_.free_names(attribute->g())) {
      Value* outer = scope.find(name);
      if (outer == nullptr || !seen.add(name).second) continue;
      captured.push_back(name);
      source.inputs.push_back(outer);
    }
  }
  return captured;
}

void Importer::attach_body(NodeSource& source, Scope& scope, const std::string& name, const NameList& captured,
                           const std::vector<std::optional<TensorType>>& own_inputs) {
  const onnx::GraphProto& proto = body_of(source, name);
  const auto body = std::make_shared<Graph>();
  body->name = clean_utf8(name);
  body->opset = scope.opset;
  Scope inner = scope.inner(*body, source.info, body->name);
  Values inputs;
  for (const auto& type : own_inputs)
    inputs.emplace_back(&body->add_input(inner.prefix + "input", type.value_or(TensorType{})))->typed =
        type.has_value();
  for (const std::string_view outer_name : captured) inner.values[outer_name] = stand_in(*body, scope.find(outer_name));
  const Values results = inline_graph(proto, std::move(inner), inputs);
  if (has_placeholders()) refuse_sequences(results, Node{source.info}.describe());
  for (Value* result : results) body->add_output(result->name, *result);
  source.info.bodies.push_back(body);
}

// Of an op that we cannot run, so that the ops inside it are still listed.
void Importer::attach_untyped_bodies(NodeSource& source, Scope& scope) {
  const NameList captured = capture(source, scope);
  for (const auto& [name, attribute] : source.attributes)
    if (attribute->has_g())
      attach_body(source, scope, name, captured, std::vector<std::optional<TensorType>>(attribute->g().input_size()));
}

// An exporter that does not know a size asks whether it is 1 before it squeezes it. If that is a size of a bounded
// tensor, the branches give different ranks. The one that is taken at the bounds is kept, and taking the other is an
// error.
void Importer::keep_branch_at_bound(NodeSource& source) {
  auto& bodies = source.info.bodies;
  const Value& condition = *source.inputs[0];
  if (!condition.at_bound || condition.type.elements() != 1 || bodies.size() != 2 || !bodies_are_typed(source.info))
    return;
  const auto rank_of = [](const Output& output) { return output.value->type.rank(); };
  if (std::ranges::equal(bodies[0]->outputs(), bodies[1]->outputs(), {}, rank_of, rank_of)) return;
  const std::size_t other = condition.at_bound->get().values()[0] != 0 ? 1 : 0;
  source.info.attributes["fault"] = "it gives results of another rank than were planned for";
  findings_.warn(str_cat("the ", kBranchNames[other], " of ", Node{source.info}.describe(),
                         " gives results of another rank, and is not counted"));
  bodies.erase(bodies.begin() + static_cast<int>(other));
}

Values Importer::import_if(NodeSource& source, Scope& scope) {
  if (source.inputs.size() != 1 || source.inputs[0] == nullptr) Node{source.info}.fail("needs one condition");
  if (const auto taken = truth_of(source.inputs[0])) {
    const std::string branch = kBranchNames[*taken ? 0 : 1];
    Values results = inline_graph(body_of(source, branch), scope.inner(scope.graph, source.info, branch), {});
    if (std::ssize(results) != source.proto.output_size())
      Node{source.info}.fail("its branch gives the wrong number of outputs");
    return results;
  }
  for (const char* name : kBranchNames) body_of(source, name);
  const NameList captured = capture(source, scope);
  std::array<Findings, 2> found;
  for (std::size_t i = 0; i < found.size(); ++i)
    found[i] = attempt(scope.path, [&] { attach_body(source, scope, kBranchNames[i], captured, {}); });

  // A model may choose its branch by an input that goes with the shapes, such as a sample rate. The other branch is
  // then an error only if it is taken.
  source.attributes.clear();
  for (std::size_t i = 0; i < found.size(); ++i) {
    if (!found[i].has_only_invalid_ops() || found[1 - i].problem_count() > 0) {
      findings_.adopt(found[i]);
      continue;
    }
    const std::string fault = str_cat(found[i].first_problem().where, ": ", found[i].first_problem().what);
    std::erase_if(source.info.bodies, [&](const auto& body) { return body->name == kBranchNames[i]; });
    source.info.attributes["fault"] = fault;
    findings_.warn(str_cat("the ", kBranchNames[i], " of ", Node{source.info}.describe(),
                           " cannot run on these shapes, and is not counted: ", fault));
  }
  keep_branch_at_bound(source);
  const bool whole = source.info.bodies.size() + source.info.attributes.count("fault") == kBranchNames.size();
  if (!whole || !bodies_are_typed(source.info)) source.inputs.push_back(untyped(scope, "branch"));
  return import_op(source, scope, &require_op_def("If"));
}

// Gives up as soon as it depends on data whether there is another trip.
std::optional<Values> Importer::unroll_loop(NodeSource& source, Scope& scope) {
  const Node node{source.info, source.inputs};
  if (node.has_input(0) && (!source.inputs[0]->constant || node.input(0).elements() != 1)) return std::nullopt;
  const std::int64_t most = node.has_input(0) ? integers_of(node.constant(0))[0] : INT64_MAX;
  const onnx::GraphProto& body = body_of(source, "body");
  const std::size_t carried = source.inputs.size() - 2, problems = findings_.problem_count();
  if (body.output_size() != source.proto.output_size() + 1 || body.output_size() <= static_cast<int>(carried))
    node.fail("its body gives the wrong number of outputs");

  const NodeInfo origin = origin_of_parts(source.info);
  Emitter emit(scope.graph, origin);
  Values state = source.inputs;
  if (!node.has_input(1)) state[1] = emit.scalar(DataType::kBool, 1);
  std::vector<Values> scanned(body.output_size() - 1 - carried);
  for (std::int64_t trip = 0; trip < most; ++trip) {
    const auto again = node.has_input(1) ? truth_of(state[1]) : true;
    if (!again || trip == kMostTripsUnrolled || findings_.problem_count() > problems) return std::nullopt;
    if (!*again) break;
    state[0] = emit.constant(make_constant(integer_scalar(trip)));
    Scope inner = scope.inner(scope.graph, origin, "body");
    inner.prefix += str_cat(trip, "/");
    const Values results = inline_graph(body, std::move(inner), state);
    std::copy_n(results.begin(), carried + 1, state.begin() + 1);
    for (std::size_t i = 0; i < scanned.size(); ++i) scanned[i].push_back(results[1 + carried + i]);
  }
  Values results(state.begin() + 2, state.end());
  for (const Values& slices : scanned) results.push_back(emit.stack(slices, 0));
  return findings_.problem_count() > problems ? std::nullopt : std::optional(results);
}

// Tried in a scratch graph, which sees the outer values through stand-ins.
bool Importer::can_unroll(const NodeSource& source, const Scope& scope, const NameList& captured) {
  Graph scratch;
  scratch.opset = scope.graph.opset;
  Scope trial{.graph = scratch, .opset = scope.opset, .versions = scope.versions, .arguments = scope.arguments};
  NodeSource copy = source;
  for (Value*& input : copy.inputs) input = stand_in(scratch, input);
  for (const std::string_view name : captured) trial.values[name] = stand_in(scratch, scope.find(name));
  bool unrolled = false;
  return attempt("", [&] { unrolled = unroll_loop(copy, trial).has_value(); }).problem_count() == 0 && unrolled;
}

Values Importer::import_loop(NodeSource& source, Scope& scope) {
  source.inputs.resize(std::max<std::size_t>(source.inputs.size(), 2));
  if (std::find(source.inputs.begin() + 2, source.inputs.end(), nullptr) != source.inputs.end())
    Node{source.info}.fail("a carried value is missing");

  body_of(source, "body");
  NodeSource kept = source;
  const NameList captured = capture(kept, scope);
  if (std::ranges::any_of(kept.inputs, [&](const Value* value) { return sequence_of(value) != nullptr; })) {
    if (const auto results = unroll_loop(source, scope)) return *results;
    refuse_sequences(kept.inputs, Node{source.info}.describe());
  }

  std::vector<std::optional<TensorType>> own_inputs{TensorType{DataType::kInt64, {}}, TensorType{DataType::kBool, {}}};
  for (std::size_t i = 2; i < source.inputs.size(); ++i) own_inputs.emplace_back(source.inputs[i]->type);
  const Findings in_body = attempt(scope.path, [&] { attach_body(kept, scope, "body", captured, own_inputs); });
  kept.attributes.clear();
  kept.info.attributes["carried"] = std::ssize(source.inputs) - 2;
  const bool typed = !kept.info.bodies.empty() && bodies_are_typed(kept.info);
  const bool regular = typed && in_body.problem_count() == 0 && is_regular(Node{kept.info, kept.inputs});
  if (!regular && can_unroll(source, scope, captured)) return unroll_loop(source, scope).value_or(Values{});
  findings_.adopt(in_body);
  if (!typed) kept.inputs.push_back(untyped(scope, "body"));
  return import_op(kept, scope, &require_op_def("Loop"));
}

}  // namespace tilecheck
