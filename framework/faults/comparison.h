// Whether a device's outputs differ from the right ones by more than anything innocent explains.
#pragma once

#include <tilecheck/verify.h>

#include "faults/reference.h"
#include "faults/specimen.h"

namespace tilecheck::faults {

// What is allowed on top of rounding.
struct Margin {
  Tolerance tolerance{};
  bool covers_integers = false;
};

// Nobody who reads a bug report will argue with a difference beyond this.
inline constexpr Margin kPlainToSee{{.relative = 0.02, .absolute = 0.002}, true};

struct Difference {
  std::string detail{};
  bool is_in_shape = false;
  Tensors expected{};  // Only the outputs that can be judged.
  Tensors allowed{};   // How far each element may be off; infinite where it cannot be judged.
};

class Comparison {
 public:
  // `right` replaces the interpreter's results, which then only say how far rounding can move them.
  Comparison(const Specimen& specimen, Precision precision, const Tensors* right);

  std::optional<Difference> find_difference(const Tensors& actual, const Margin& margin);

  // What the last call could not judge, and why.
  const Names& doubts() const { return doubts_; }
  // Whether that is so of most of some output.
  bool is_undecided() const { return is_undecided_; }
  // Whether this, and not the device, can be the cause of a result that is not finite.
  bool may_overflow() const { return exact_.may_overflow_inside; }
  void excuse_overflow() { excuses_overflow_ = true; }

 private:
  void measure_spread();
  std::vector<double> allowance(std::size_t output, const Tensor& expected, const Margin& margin) const;
  // Gives what is wrong, or "". It lifts the limit of the elements that it excuses.
  std::string compare_elements(std::size_t output, const Tensor& actual, const Tensor& expected, const Margin& margin,
                               std::vector<double>& allowed);
  std::optional<Difference> compare(const Tensors& actual, const Margin& margin);

  const Specimen& specimen_;
  Precision precision_;
  const Tensors* right_;
  Evaluation exact_;
  std::vector<std::vector<double>> spread_;  // By output and element. Empty until a difference calls for it.
  Names doubts_;
  bool is_undecided_ = false;
  bool excuses_overflow_ = false;
};

}  // namespace tilecheck::faults
