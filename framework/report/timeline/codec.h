// The stored form of a timeline. Events are kept as columns, which are small and quick to read.
#pragma once

#include "core/tree.h"
#include "core/tree_writer.h"
#include "report/timeline/timeline.h"

namespace tilecheck {

void write_timeline(TreeWriter& out, const Timeline& timeline);
// Throws InputError unless events are in order and every index and time is in range.
Timeline decode_timeline(const Field& field);
// Writes the JSON Schema's keywords into the open object.
void describe_timeline(TreeWriter& out);

}  // namespace tilecheck
