// Finds the same op in two snapshots. Names alone will not do: exporters number ops, so after one is inserted
// "node_conv_7" is another op. Modules, result types, figures and order are the better evidence.
#pragma once

#include "check/snapshot.h"

namespace tilecheck {

// One side is null for a row that was added or removed.
struct RowPair {
  const SnapshotRow* before = nullptr;
  const SnapshotRow* after = nullptr;
};

// Every row of both snapshots, once. Rows of different types are paired only if they stand for the same ops.
std::vector<RowPair> match_rows(const Snapshot& before, const Snapshot& after);

}  // namespace tilecheck
