// Finds ops in a report's graph, nested ones included. The results point into the report, and are in running order.
// A report that says nothing of ops is an error, and not an empty graph.
#pragma once

#include <tilecheck/report.h>

#pragma GCC visibility push(default)
namespace tilecheck {

using FoundOps = std::vector<const OpRecord*>;

/// By an op's own name or that of an op which it stands for. Throws InputError if there is none.
FoundOps ops_named(const Report& report, const std::string& glob);
/// There may be none, but a type that does not exist throws InputError.
FoundOps ops_of_type(const Report& report, const std::string& glob);

struct PatternMatches {
  FoundOps roots{};       ///< The ops at which the pattern ends.
  FoundOps candidates{};  ///< All those of its outermost type.
};

/// A pattern is such as "Relu(Conv)".
PatternMatches ops_in_pattern(const Report& report, const std::string& pattern);

/// A report that has only the ops, as they were after a pass.
Report graph_after(const Report& report, const std::string& pass);

}  // namespace tilecheck
#pragma GCC visibility pop
