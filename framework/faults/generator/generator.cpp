#include "faults/generator/generator.h"

#include <algorithm>
#include <utility>

#include "core/text.h"
#include "faults/edits.h"
#include "faults/generator/idioms.h"

namespace tilecheck::faults {
namespace {

constexpr int kTriesForAnOp = 6, kTriesForAModel = 200;

// Adds random ops and idioms to one model.
class Author {
 public:
  Author(Grower& grower, const std::vector<Candidate>& candidates, Dice& dice)
      : grower_(grower), candidates_(candidates), dice_(dice) {}

  // These give the result's name, or "" if nothing suited.
  std::string add_any_op(const std::string& input) {
    for (int i = 0; i < kTriesForAnOp; ++i)
      if (std::string result = add_op(any_candidate(), {{input}}); !result.empty()) return result;
    return "";
  }

  std::string add_idiom(const Pattern& idiom, const std::string& input) {
    named_.clear();
    head_ = input;
    return add_term(idiom.root());
  }

  std::string add_op(const Candidate* candidate, std::vector<Wish> wishes) {
    if (candidate == nullptr) return "";
    // The tensor may serve as well, or better, at another input.
    const std::size_t inputs = candidate->signature.inputs.size();
    if (wishes.size() == 1 && inputs > 1 && candidate->def->is(kElementwise) && dice_.percent(15))
      wishes.insert(wishes.begin(), Wish{});
    if (wishes.size() == 2 && candidate->def->is(kElementwise) && dice_.percent(12)) std::swap(wishes[0], wishes[1]);
    const Op* op = grower_.add(*candidate, wishes);
    last_inputs_ = op == nullptr ? Names{} : op->inputs;
    return op == nullptr ? "" : op->outputs.front();
  }

  const Candidate* find(const std::string& type) {
    if (type == kAnyOp) return any_candidate();
    const auto found =
        std::ranges::find_if(candidates_, [&](const Candidate& each) { return each.def->qualified_name() == type; });
    return found == candidates_.end() ? nullptr : &*found;
  }

 private:
  // Half of the time, one that optimisers care about.
  const Candidate* any_candidate() {
    if (dice_.percent(50)) return &candidates_[dice_.below(candidates_.size())];
    return find(dice_.one_of(common_idioms()[dice_.below(common_idioms().size())].op_types()));
  }

  Wish wish_for(const Pattern::Term& term) {
    if (term.number)
      return {.number = dice_.percent(88) ? *term.number : dice_.one_of({-*term.number, *term.number + 1, 0.5})};
    if (term.types.empty()) return {named_.contains(term.name) && dice_.percent(94) ? named_.at(term.name) : ""};
    const std::string result = add_term(term);
    if (result.empty() || dice_.percent(94)) return {result};
    return {add_any_op(result)};
  }

  std::string add_term(const Pattern::Term& term) {
    std::vector<Wish> wishes;
    for (const Pattern::Term& input : term.inputs) {
      wishes.push_back(wish_for(input));
      if (!input.types.empty() && wishes.back().tensor.empty()) return "";
    }
    if (std::ranges::all_of(wishes, &std::string::empty, &Wish::tensor)) {
      const auto open = std::ranges::find_if(wishes, [](const Wish& wish) { return !wish.number; });
      (open == wishes.end() ? wishes.emplace_back() : *open).tensor = head_;
    }
    std::string result;
    for (int i = 0; i < kTriesForAnOp && result.empty(); ++i)
      result = add_op(dice_.percent(3) ? any_candidate() : find(dice_.one_of(term.types)), wishes);
    for (std::size_t i = 0; i < std::min(term.inputs.size(), last_inputs_.size()); ++i)
      if (!term.inputs[i].name.empty()) named_.try_emplace(term.inputs[i].name, last_inputs_[i]);
    if (!term.name.empty()) named_[term.name] = result;
    return result;
  }

  Grower& grower_;
  const std::vector<Candidate>& candidates_;
  Dice& dice_;
  std::string head_;
  std::map<std::string, std::string> named_;
  Names last_inputs_;
};

// Some of them read an earlier result, which so has two readers.
void add_more_ops(Author& author, const Grower& grower, std::int64_t count, Dice& dice) {
  for (; count > 0 && !grower.results().empty(); --count)
    author.add_any_op(dice.percent(75) ? grower.results().back() : dice.one_of(grower.results()));
}

// A few ops that are connected, with small tensors.
Case piece_of(const Case& whole, const TrueValues& values, Dice& dice) {
  std::vector<bool> kept(whole.ops.size());
  std::set<std::string> reached;
  std::int64_t wanted = dice.between(2, 8);
  for (std::size_t i = dice.below(whole.ops.size()); i < whole.ops.size() && wanted > 0; ++i) {
    const Op& op = whole.ops[i];
    const auto is_reached = [&](const std::string& name) { return reached.contains(name); };
    if (values.constant.contains(op.outputs.front()) ||
        (!reached.empty() && std::ranges::none_of(op.reads(), is_reached)))
      continue;
    kept[i] = true;
    --wanted;
    reached.insert(op.outputs.begin(), op.outputs.end());
  }
  Case piece = keep_ops(whole, kept, values, SharedTensors::kStayInside);
  constexpr std::int64_t kLargestSizeKept = 8;
  for (const std::int64_t size : sizes_in(piece))
    if (size > kLargestSizeKept) piece = with_size_replaced(std::move(piece), size, dice.one_of({4, 5, 6, 8, 8}));
  return piece;
}

}  // namespace

Generator::Generator(const Loader& loader, bool is_own_device, std::optional<Case> like)
    : loader_(loader), is_own_device_(is_own_device), like_(std::move(like)) {
  for (const plugin::PatternSpec& pattern : loader.extensions().patterns())
    plugin_patterns_.emplace_back(pattern.match);
  if (like_) like_values_ = loader.true_values(*like_);
}

const std::vector<Candidate>& Generator::candidates(int opset) {
  if (!candidates_.contains(opset)) candidates_[opset] = candidate_ops(opset, loader_, is_own_device_);
  return candidates_.at(opset);
}

Case Generator::generate(std::int64_t seed, std::int64_t number) {
  Dice dice(stable_hash(str_cat(seed, " ", number)));
  for (int i = 0; i < kTriesForAModel && !(like_ && like_->ops.empty()); ++i)
    if (Case made = like_ ? from_a_piece(*like_, dice) : from_nothing(dice); !made.outputs.empty()) return made;
  throw InputError({.what = "no piece of the model can be run alone", .fix = "hunt without --like"});
}

Case Generator::from_nothing(Dice& dice) {
  const int opset = dice.one_of({13, 13, 15, 17, 17, 17, 17, 17, 17, 18, 21, 21, 21, 21, 24, kNewestOpset});
  Grower grower({.opset = opset}, loader_, dice);
  Author author(grower, candidates(opset), dice);
  const std::int64_t idioms = dice.one_of({0, 1, 1, 1, 2});
  std::string head = grower.add_input(random_values(random_type(dice), dice));
  if (idioms == 0 || dice.percent(40))
    if (const std::string result = author.add_any_op(head); !result.empty()) head = result;
  for (std::int64_t i = 0; i < idioms; ++i) {
    const std::vector<Pattern>& source =
        !plugin_patterns_.empty() && dice.percent(50) ? plugin_patterns_ : common_idioms();
    const Pattern& idiom = source[dice.below(source.size())];
    std::string result = author.add_idiom(idiom, head);
    // An idiom that does not suit this tensor gets others of its own.
    for (int tries = 0; result.empty() && tries < 2; ++tries)
      result = author.add_idiom(idiom, grower.add_input(random_values(random_type(dice), dice)));
    if (!result.empty()) head = result;
  }
  add_more_ops(author, grower, idioms == 0 ? dice.between(1, 4) : dice.between(0, 2), dice);
  return grower.finish();
}

// Each op is kept as it is, or gets new attributes and weights, or has a stranger put before it.
Case Generator::from_a_piece(const Case& whole, Dice& dice) {
  Case start = piece_of(whole, like_values_, dice);
  const std::vector<Op> ops = std::exchange(start.ops, {});
  start.outputs.clear();
  for (Tensors* tensors : {&start.inputs, &start.weights})
    for (auto& [name, tensor] : *tensors)
      if (is_floating(tensor.dtype()) && tensor.elements() <= kMostGeneratedElements &&
          dice.percent(tensors == &start.inputs ? 70 : 20))
        tensor = random_values(tensor.type(), dice);
  std::map<std::string, std::string> renamed;
  for (const Tensors* tensors : {&start.inputs, &start.weights})
    for (const auto& entry : *tensors) renamed[entry.first] = entry.first;
  Grower grower(std::move(start), loader_, dice);
  Author author(grower, candidates(whole.opset), dice);
  for (Op op : ops) {
    for (std::string& input : op.inputs) input = renamed[input];
    if (op.inputs.empty() || op.inputs.front().empty()) continue;
    if (dice.percent(10))
      if (const std::string stranger = author.add_any_op(op.inputs.front()); !stranger.empty())
        op.inputs.front() = stranger;
    if (dice.percent(80) && grower.add_exactly(op)) {
      for (const std::string& output : op.outputs) renamed[output] = output;
    } else if (!op.outputs.front().empty()) {
      renamed[op.outputs.front()] =
          author.add_op(author.find(qualified_op_name(op.domain, op.type)), {{op.inputs.front()}});
    }
  }
  add_more_ops(author, grower, dice.between(0, 1), dice);
  return grower.finish();
}

}  // namespace tilecheck::faults
