// One small language for shapes of graphs. It serves rewrites, on the IR, and test matchers, on reports.
//
//   Relu(Conv)             a Relu of the result of a Conv; an op without brackets takes any inputs
//   Mul(x, Sigmoid(x))     a lower-case name stands for any value, and for the same one each time
//   Add(p:MatMul(_, w), b) '_' is any value; 'p:' names the result of an op
//   Add|Sub(x, 1)          either type; a number is a constant of one element
//   Conv(x, ...)           any further inputs
//   com.acme.Twice(x)      an op of another domain
//
// The two inputs of a commutative op match in either order.
#pragma once

#include <tilecheck/report_data.h>

#include "graph/node.h"

namespace tilecheck {

class Pattern {
 public:
  explicit Pattern(std::string_view text);  // Throws InputError, with the column.

  struct Term {
    std::string name{};                // Of the value, if any.
    std::vector<std::string> types{};  // Empty for any value.
    std::optional<double> number{};
    std::vector<Term> inputs{};
    bool more_inputs = true;
  };
  const Term& root() const { return root_; }
  std::vector<std::string> op_types() const;

 private:
  Term root_;
};

struct Match {
  std::map<std::string, Value*> values;
  std::vector<Node*> nodes;  // The root first.

  Value& operator[](const std::string& name) const { return *values.at(name); }
  Node& node(const std::string& name) const { return *values.at(name)->producer; }
  // Whether only the root's result is used outside the match, so that replacing it removes the whole match.
  bool is_self_contained() const;
};

// An op that has taken in an activation no longer computes what its type says, and matches only as the root.
std::optional<Match> match(const Pattern& pattern, Node& root);

// The ops of a report at which the pattern is rooted. A report holds no values, so numbers are an error here.
std::vector<const OpRecord*> find_pattern(const Pattern& pattern, const std::vector<OpRecord>& ops);

}  // namespace tilecheck
