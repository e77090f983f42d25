#include "graph/pattern.h"

#include <algorithm>
#include <cmath>
#include <unordered_map>
#include <utility>

#include "core/text.h"
#include "graph/op_def.h"

namespace tilecheck {
namespace {

using Term = Pattern::Term;

constexpr int kMaxTerms = 64;
// Exporters round constants such as the square root of 2, sometimes to fp16.
constexpr double kNumberTolerance = 1e-5, kNarrowNumberTolerance = 4e-3;

// "Relu" and "com.acme.Twice" are, and "x" is not.
bool is_op_type(std::string_view word) {
  const auto is_capitalised = [](std::string_view text) { return !text.empty() && text[0] >= 'A' && text[0] <= 'Z'; };
  return is_capitalised(word) || is_capitalised(word.substr(word.rfind('.') + 1));
}

class Parser {
 public:
  explicit Parser(std::string_view text) : text_(text) {}

  Term parse() {
    Term root = term();
    if (!trim(text_.substr(at_)).empty()) fail("unexpected text");
    if (root.types.empty()) fail("a pattern must start with an op type");
    return root;
  }

 private:
  [[noreturn]] void fail(const char* what) const {
    throw InputError({.where = str_cat("pattern ", quote(text_), ", column ", at_ + 1),
                      .what = what,
                      .fix = "write op types and their inputs, as in Relu(Conv(x, ...))"});
  }

  void skip_spaces() { at_ = std::min(text_.size(), text_.find_first_not_of(" \t\n", at_)); }

  bool accept(std::string_view token) {
    skip_spaces();
    if (!text_.substr(at_).starts_with(token)) return false;
    at_ += token.size();
    return true;
  }

  std::string word() {
    skip_spaces();
    const std::size_t end = std::min(text_.size(), text_.find_first_of(" \t\n(),|:", at_));
    if (end == at_) fail("expected an op type, a name or a number");
    const std::size_t begin = std::exchange(at_, end);
    return std::string(text_.substr(begin, end - begin));
  }

  Term term() {
    if (++terms_ > kMaxTerms) fail("the pattern has more than 64 terms");
    Term result;
    std::string first = word();
    result.number = parse_number(first);
    if (result.number) return result;
    if (accept(":")) {
      result.name = first;
      first = word();
    } else if (!is_op_type(first)) {
      if (first != "_") result.name = first;
      return result;
    }
    result.types.push_back(first);
    while (accept("|")) result.types.push_back(word());
    if (!accept("(")) return result;
    do {
      result.more_inputs = accept("...");
      if (!result.more_inputs) result.inputs.push_back(term());
    } while (!result.more_inputs && accept(","));
    if (!accept(")")) fail("expected ',' or ')'");
    return result;
  }

  std::string_view text_;
  std::size_t at_ = 0;
  int terms_ = 0;
};

// `View` says how to walk one kind of graph. Matching backtracks: `rest` is what must hold after this term.
template <class View>
class Matcher {
 public:
  using ValueRef = typename View::ValueRef;
  using OpRef = typename View::OpRef;
  using Rest = std::function<bool()>;

  explicit Matcher(const View& view) : view_(view) {}
  std::map<std::string, ValueRef> values;
  std::vector<OpRef> ops;

  bool match_op(const Term& term, OpRef op, const Rest& rest) {
    const std::size_t count = op->inputs.size();
    const auto is_its_type = [&](const std::string& type) { return View::has_type(*op, type); };
    if (std::ranges::none_of(term.types, is_its_type) || count < term.inputs.size() ||
        (count > term.inputs.size() && !term.more_inputs))
      return false;
    const OpDef* def = find_op_def(op->domain, op->type);
    ops.push_back(op);
    if (match_inputs(term, op, 0, false, rest)) return true;
    if (count == 2 && def != nullptr && def->is(kCommutative) && match_inputs(term, op, 0, true, rest)) return true;
    ops.pop_back();
    return false;
  }

 private:
  bool match_inputs(const Term& term, OpRef op, std::size_t i, bool swapped, const Rest& rest) {
    if (i == term.inputs.size()) return rest();
    return match_value(term.inputs[i], op->inputs[swapped ? 1 - i : i],
                       [&] { return match_inputs(term, op, i + 1, swapped, rest); });
  }

  bool match_value(const Term& term, const ValueRef& value, const Rest& rest) {
    if (value == ValueRef{}) return term.types.empty() && !term.number && term.name.empty() && rest();
    if (term.number) return view_.equals(value, *term.number) && rest();
    const bool binds = !term.name.empty() && !values.contains(term.name);
    if (binds) values[term.name] = value;
    if (!term.name.empty() && values[term.name] != value) return false;
    const auto matches = [&](OpRef producer) { return match_op(term, producer, rest); };
    if (term.types.empty() ? rest() : view_.any_producer(value, matches)) return true;
    if (binds) values.erase(term.name);
    return false;
  }

  const View& view_;
};

struct IrView {
  using ValueRef = Value*;
  using OpRef = Node*;

  static bool has_type(const Node& node, const std::string& type) { return is_of_type(node, type); }
  static bool any_producer(const Value* value, const auto& matches) {
    Node* node = value->producer;
    return node != nullptr && node->understood() && !node->activation && node->outputs[0] == value && matches(node);
  }
  static bool equals(const Value* value, double number) {
    const double tolerance = element_size(value->type.dtype) == 2 ? kNarrowNumberTolerance : kNumberTolerance;
    const auto scalar = value->scalar();
    return scalar && (number == std::floor(number) ? *scalar == number
                                                   : std::abs(*scalar - number) <= tolerance * std::abs(number));
  }
};

struct ReportView {
  using ValueRef = std::string;
  using OpRef = const OpRecord*;
  // The result of a part may also be that of the op that it is nested in.
  std::unordered_multimap<std::string_view, const OpRecord*> producers;

  static bool has_type(const OpRecord& op, const std::string& type) {
    return op.type == type || (!op.domain.empty() && qualified_op_name(op.domain, op.type) == type);
  }
  bool any_producer(const std::string& value, const auto& matches) const {
    const auto [first, last] = producers.equal_range(value);
    return std::any_of(first, last, [&](const auto& entry) { return matches(entry.second); });
  }
  static bool equals(const std::string& /*value*/, double /*number*/) {
    throw InputError(
        {.what = "a report holds no values, so a pattern on it cannot have numbers", .fix = "write _ there"});
  }
};

void collect_types(const Term& term, std::vector<std::string>& types) {
  types.insert(types.end(), term.types.begin(), term.types.end());
  for (const Term& input : term.inputs) collect_types(input, types);
}

}  // namespace

Pattern::Pattern(std::string_view text) : root_(Parser(text).parse()) {}

std::vector<std::string> Pattern::op_types() const {
  std::vector<std::string> types;
  collect_types(root_, types);
  return types;
}

bool Match::is_self_contained() const {
  const auto inside = [&](const Use& use) { return std::ranges::find(nodes, use.node) != nodes.end(); };
  return std::all_of(nodes.begin() + 1, nodes.end(), [&](const Node* node) {
    return std::ranges::all_of(
        node->outputs, [&](const Value* v) { return !v->is_output() && std::ranges::all_of(v->users, inside); });
  });
}

std::optional<Match> match(const Pattern& pattern, Node& root) {
  const IrView view;
  Matcher matcher(view);
  if (!matcher.match_op(pattern.root(), &root, [&] { return root.understood(); })) return std::nullopt;
  if (!pattern.root().name.empty()) matcher.values[pattern.root().name] = root.outputs[0];
  return Match{std::move(matcher.values), std::move(matcher.ops)};
}

std::vector<const OpRecord*> find_pattern(const Pattern& pattern, const std::vector<OpRecord>& ops) {
  ReportView view;
  for (const OpRecord& op : ops)
    for (const std::string& output : op.outputs) view.producers.emplace(output, &op);
  std::vector<const OpRecord*> roots;
  for (const OpRecord& op : ops)
    if (Matcher(view).match_op(pattern.root(), &op, [] { return true; })) roots.push_back(&op);
  return roots;
}

}  // namespace tilecheck
