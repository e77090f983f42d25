#include "model/growth.h"

#include <algorithm>
#include <functional>
#include <unordered_map>

#include "core/random.h"
#include "core/text.h"
#include "graph/bounds.h"
#include "model/emitter.h"

namespace tilecheck {
namespace {

// Each round makes three trials, and a trial asks the rule of every node whose sizes vary.
constexpr std::int64_t kRulesAsked = 15'000, kFewestRounds = 3, kMostRounds = 256;

bool varies(const Value* value) { return value->is_bounded || value->at_bound; }

// The greatest size that an op's data can decide, or the greatest value that the user allows.
std::int64_t greatest_size(const Node& source) {
  if (bounds_its_values(source)) return source.integer(kBoundAttribute);
  std::int64_t greatest = 0;
  for (const std::int64_t size : source.output().shape) greatest = std::max(greatest, size);
  return within_bound(source, greatest);
}

class Trials {
 public:
  explicit Trials(const Graph& graph) { collect(graph); }

  // Round 0 tries 0 and one below the bounds, round 1 tries 1 and two below, and so on. Each also tries a mixture.
  std::optional<Problem> run() {
    if (nodes_.empty()) return std::nullopt;
    const std::int64_t rounds = std::clamp(kRulesAsked / (3 * std::ssize(nodes_)), kFewestRounds, kMostRounds);
    for (std::int64_t round = 0; round < rounds; ++round) {
      const Choice small = [=](std::int64_t most) { return std::min(round, most); };
      const Choice large = [=](std::int64_t most) { return std::max<std::int64_t>(0, most - 1 - round); };
      const Choice mixed = [this](std::int64_t most) { return any_size(most); };
      for (const Choice& choose : {small, large, mixed})
        if (auto problem = try_sizes(choose)) return problem;
    }
    return std::nullopt;
  }

 private:
  using Choice = std::function<std::int64_t(std::int64_t most)>;

  // A body's nodes come before the op that holds them.
  void collect(const Graph& graph) {
    for (const Node& node : graph.nodes()) {
      if (!node.understood()) continue;
      for (const auto& body : node.bodies) {
        const std::size_t captured = node.inputs.size() - node.def->control->own_inputs(node);
        for (std::size_t i = 1; i <= captured; ++i)
          outer_[body->inputs()[body->inputs().size() - i]] = &original(node.inputs[node.inputs.size() - i]);
        collect(*body);
      }
      if (std::ranges::any_of(node.outputs, varies)) nodes_.push_back(&node);
    }
  }

  Value& original(Value* value) const {
    const auto found = outer_.find(value);
    return found == outer_.end() ? *value : *found->second;
  }

  Value& in_trial(Value* value) {
    const auto found = tried_.find(&original(value));
    return found == tried_.end() ? *value : found->second;
  }

  // The two ends are as likely as all that lies between them.
  std::int64_t any_size(std::int64_t most) {
    const std::uint64_t kind = random_.next() % 4;
    if (kind < 2) return kind == 0 ? 0 : most;
    return static_cast<std::int64_t>(random_.next() % (static_cast<std::uint64_t>(most) + 1));
  }

  std::optional<Problem> try_sizes(const Choice& choose) {
    tried_.clear();
    for (const Node* node : nodes_) {
      for (const Value* output : node->outputs) tried_[output] = Value{output->name, output->type};
      node->def->control ? take_branch(*node, choose) : infer(*node, choose);
      for (Value* planned : node->outputs)
        if (const Value& tried = in_trial(planned); tried.typed && tried.type.elements() > planned->type.elements())
          return describe_growth(*planned, tried);
    }
    return std::nullopt;
  }

  void take_branch(const Node& node, const Choice& choose) {
    const Graph& branch = *node.bodies[choose(std::ssize(node.bodies) - 1)];
    for (std::size_t i = 0; i < node.outputs.size(); ++i) {
      const Value& result = in_trial(branch.outputs()[i].value);
      tried_[node.outputs[i]] = {.name = result.name, .type = result.type, .typed = result.typed, .is_bounded = true};
    }
  }

  // Sizes that an op refuses cannot occur in a run that succeeds. Its results are then left without a type.
  void infer(const Node& planned, const Choice& choose) {
    Node node{static_cast<const NodeInfo&>(planned)};
    for (Value* input : planned.inputs) node.inputs.push_back(input == nullptr ? nullptr : &in_trial(input));
    for (Value* output : planned.outputs) node.outputs.push_back(&in_trial(output));
    if (takes_bound(planned)) node.attributes[kBoundAttribute] = choose(greatest_size(planned));
    bool made = std::ranges::all_of(node.inputs, [](const Value* input) { return input == nullptr || input->typed; });
    try {
      if (made) infer_outputs(node);
    } catch (const InputError&) {
      made = false;
    }
    for (Value* output : node.outputs) output->typed = made;
  }

  bool has_risen(Value* number) {
    if (number == nullptr || !number->at_bound || !in_trial(number).at_bound) return false;
    const std::vector<double> planned = number->at_bound->get().values(),
                              tried = in_trial(number).at_bound->get().values();
    return planned.size() == tried.size() && !std::ranges::equal(tried, planned, std::less_equal());
  }

  // The op's own result if that takes a bound, and otherwise the one number that is above its planned value.
  const Value* tensor_to_bound(const Node& node) {
    if (node.def->sized_by_data) return node.outputs[0];
    for (const Node* user = &node; user != nullptr;) {
      const auto risen = std::ranges::find_if(user->inputs, [this](Value* input) { return has_risen(input); });
      if (risen == user->inputs.end()) break;
      const Value& number = original(*risen);
      if (number.type.elements() == 1) return &number;
      user = number.producer;
    }
    return nullptr;
  }

  Problem describe_growth(const Value& planned, const Value& tried) {
    const Value* cause = tensor_to_bound(*planned.producer);
    return {.what = str_cat("the tensor ", quote(planned.name), " is counted as ", planned.type, ", but can be ",
                            tried.type, " when sizes that depend on data are below their bounds"),
            .fix = cause != nullptr ? str_cat("give it a bound of its own with --bound ", cause->name, "=N")
                                    : "cut the model before that tensor"};
  }

  std::vector<const Node*> nodes_;                  // Those whose results vary, in the order in which they run.
  std::unordered_map<const Value*, Value*> outer_;  // What a body's input stands for.
  std::unordered_map<const Value*, Value> tried_;
  Random random_{1};
};

}  // namespace

std::optional<Problem> find_growing_tensor(const Graph& graph) { return Trials(graph).run(); }

}  // namespace tilecheck
