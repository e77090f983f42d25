// A map from the values of one graph, kept by their ids: no hashing, and neighbours in the graph are close in memory.
#pragma once

#include "core/huge_pages.h"
#include "graph/node.h"

namespace tilecheck {

template <class T>
class ValueMap {
 public:
  // References to entries then stay valid for as long as all ids are below this: see Graph::value_ids().
  void reserve(std::size_t ids) { reserve_maybe_huge(entries_, ids); }

  bool contains(const Value* value) const { return value->id < entries_.size() && entries_[value->id].has_value(); }

  const T& at(const Value* value) const {
    if (!contains(value)) throw InternalError("nothing is known of the tensor " + value->name);
    return *entries_[value->id];
  }

  T& operator[](const Value* value) {
    if (value->id >= entries_.size()) entries_.resize(value->id + 1);
    std::optional<T>& entry = entries_[value->id];
    return entry ? *entry : entry.emplace();
  }

 private:
  std::vector<std::optional<T>> entries_;
};

}  // namespace tilecheck
