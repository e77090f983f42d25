// A diff, for the viewer. Every figure and sentence in it is the one that `tilecheck diff` prints.
#pragma once

#include "check/diff.h"
#include "core/tree_writer.h"

namespace tilecheck::views {

struct ComparedNames {
  std::string before, after;
};

// `explains_all` is as in format_diff().
void write_comparison(const Diff& diff, const ComparedNames& names, bool explains_all, TreeWriter& out);

}  // namespace tilecheck::views
