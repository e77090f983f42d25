// The judgement of `verify`: whether tensors agree with a reference, and whether their agreeing shows anything.
#pragma once

#include <tilecheck/verify.h>

#include "graph/node.h"

namespace tilecheck {

struct Sighting {
  const std::string& name;
  const Tensor& tensor;
  const Node* op;  // Null if that is not known.
  bool is_output;
};

// Compares tensors with the reference ones of the same names, and keeps the first that differs.
class TensorComparison {
 public:
  TensorComparison(const Tensors& reference, const VerifyRequest& request, bool narrow)
      : reference_(reference), request_(request), narrow_(narrow) {}

  void add(const Sighting& seen);
  Verification result() const;

 private:
  void note_empty(Divergence where);
  void note_non_finite(const Sighting& seen, Divergence where);

  const Tensors& reference_;
  const VerifyRequest& request_;
  bool narrow_;
  Verification result_;
  std::map<std::string, Divergence> not_finite_;  // The tensors that have no finite element.
  std::optional<Divergence> first_void_;          // The first of those that leaves nothing to verify.
  std::optional<Divergence> first_empty_;
  bool has_void_output_ = false, has_float_output_ = false, saw_elements_ = false;
};

}  // namespace tilecheck
