// How the same ops of a model are grouped into compiled ops in two snapshots, and in what types they compute.
#pragma once

#include "check/row_matching.h"

namespace tilecheck {

// Ops of the model that were some number of compiled ops, and are now another.
struct Regrouping {
  std::vector<std::string> sources;
  std::vector<std::string> before, after;
};

// Those that split come first.
std::vector<Regrouping> find_regroupings(const Snapshot& before, const Snapshot& after);
// "These 3 ops were one kernel, and are now two: sin, mul, add (fused_0 -> fused_0, fused_1)."
std::string describe(const Regrouping& regrouping);

struct TypeChange {
  std::string op;
  std::vector<std::string> sources;
  std::string before, after;
};

std::vector<TypeChange> find_type_changes(const std::vector<RowPair>& pairs);
std::string describe(const TypeChange& change);

}  // namespace tilecheck
