// Builds a Tree from the events of a streaming parser.
#pragma once

#include <tilecheck/error.h>

#include "core/text.h"
#include "core/tree.h"

namespace tilecheck {

class TreeAssembler {
 public:
  explicit TreeAssembler(std::string origin) { tree_.origin_ = std::move(origin); }

  void add_null() { add(FieldKind::kNull); }
  void add_bool(bool value) { add(FieldKind::kBool).integer = value ? 1 : 0; }
  void add_integer(std::int64_t value) { add(FieldKind::kInteger).integer = value; }
  void add_real(double value) { add(FieldKind::kReal).real = value; }
  void add_unsigned(std::uint64_t value) {
    if (value > INT64_MAX) return add_real(static_cast<double>(value));
    add_integer(static_cast<std::int64_t>(value));
  }
  void add_string(std::string_view value) {
    if (value.size() > UINT32_MAX) fail("a string is longer than 4 GiB");
    Tree::Entry& entry = add(FieldKind::kString);
    entry.length = static_cast<std::uint32_t>(value.size());
    entry.offset = tree_.strings_.size();
    tree_.strings_ += value;
  }
  void open(FieldKind container) {
    if (open_.size() == kMaxTreeDepth) fail(str_cat("is nested more than ", kMaxTreeDepth, " levels deep"));
    open_.push_back(tree_.entries_.size());
    add(container);
  }
  void close() {
    tree_.entries_[open_.back()].end = tree_.entries_.size();
    open_.pop_back();
  }

  [[noreturn]] void fail(std::string what) const {
    throw InputError({.where = tree_.origin_, .what = std::move(what), .fix = "check that the file is whole"});
  }
  Tree finish() { return std::move(tree_); }

 private:
  Tree::Entry& add(FieldKind kind) {
    Tree::Entry& entry = tree_.entries_.emplace_back();
    entry.kind = kind;
    return entry;
  }

  Tree tree_;
  std::vector<std::size_t> open_;
};

}  // namespace tilecheck
