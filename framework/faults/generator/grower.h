// Grows a model one op at a time. It computes each op as it goes, and keeps only one that is valid, that ONNX defines
// for these values, and whose results are of a moderate size.
#pragma once

#include "faults/generator/guesses.h"

namespace tilecheck::faults {

struct Candidate {
  const OpDef* def;
  Signature signature;
};

// The ops of one opset that can be generated. Other compilers are given only standard ones.
std::vector<Candidate> candidate_ops(int opset, const Loader& loader, bool is_own_device);

// What is asked of one input. If it is neither a tensor nor a number, any will do.
struct Wish {
  std::string tensor{};
  std::optional<double> number{};
};

class Grower {
 public:
  Grower(Case start, const Loader& loader, Dice& dice);

  std::string add_input(const Tensor& value);
  // Guesses the rest. At least one wish is a tensor. Null if no guess suited.
  const Op* add(const Candidate& candidate, const std::vector<Wish>& wishes);
  // An op as it is, whose inputs are there.
  bool add_exactly(const Op& op);

  const Names& results() const { return results_; }  // The first of each op.
  // Its outputs are what nothing reads, and now and then a tensor on the way.
  Case finish();

 private:
  struct Attempt {
    Op op;
    Tensors inputs{}, weights{};  // Those that are new.
  };
  std::optional<Attempt> guess(const Candidate& candidate, const std::vector<Wish>& wishes);
  std::string place(Tensor value, bool is_constant, Attempt& attempt);
  bool adopt(Attempt attempt, const OpDef* def);
  const Tensor& value_of(const std::string& name, const Attempt& attempt) const;

  Case case_;
  const Loader& loader_;
  Dice& dice_;
  Tensors values_;
  Names results_;
};

}  // namespace tilecheck::faults
