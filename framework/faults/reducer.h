// Shrinks a model that fails, for as long as it fails in the same way.
#pragma once

#include "faults/edits.h"
#include "faults/judge.h"

namespace tilecheck::faults {

class Reducer {
 public:
  struct Settings {
    std::function<void()> on_smaller = [] {};
    std::function<bool()> should_stop = [] { return false; };
    // A model that is wrong even unoptimised may hold a pass's fault too. In a hunt, either is worth having.
    bool may_turn_to_a_pass = false;
  };

  Reducer(Judge& judge, const Loader& loader, Specimen failing, Failure failure, Settings settings);

  void shrink_graph();
  void shrink_tensors();

  const Specimen& best() const { return best_; }
  const Failure& failure() const { return failure_; }
  std::int64_t models_tried() const { return tried_; }

 private:
  bool cut_ops();
  bool apply(const std::vector<Edit>& edits);
  bool adopt_if_it_fails(Case candidate);

  Judge& judge_;
  const Loader& loader_;
  Specimen best_;
  Failure failure_;
  Settings settings_;
  bool is_checked_;  // ONNX's checker took the first model, so it must take every other.
  std::int64_t tried_ = 0;
};

}  // namespace tilecheck::faults
