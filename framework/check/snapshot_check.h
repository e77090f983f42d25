// Compares a report with a snapshot that is checked in beside a test.
#pragma once

#include "check/verdict.h"

namespace tilecheck {

struct SnapshotOptions {
  std::vector<std::string> metrics{};         // Queries to keep. Empty: every exact metric.
  std::vector<MetricTolerance> tolerances{};  // Up or down. None: any change is a mismatch.
  bool update = false;                        // Write the file, unless it already holds the same, and pass.
};

// "NAME.DEVICE.TARGET.json": each device and target has a snapshot of its own.
std::string snapshot_file_name(std::string_view name, const Report& report);

// A missing file fails. A mismatch lists each metric that moved too far, with the change per op.
// Throws InputError for a file that is no snapshot, a query that the report cannot answer, or an idle tolerance.
Verdict match_snapshot(const Report& report, const std::string& path, const SnapshotOptions& options = {});

// Leaves a file that already holds this snapshot untouched. Returns whether it wrote.
bool save_snapshot(const Snapshot& snapshot, const std::string& path);

}  // namespace tilecheck
