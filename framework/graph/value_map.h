// A map from the values of one graph, kept by their ids: no hashing, and neighbours in the graph are close in memory.
#pragma once

#include <deque>

#include "graph/node.h"

namespace tilecheck {

// References to entries stay valid as the map grows.
template <class T>
class ValueMap {
 public:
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
  std::deque<std::optional<T>> entries_;
};

}  // namespace tilecheck
