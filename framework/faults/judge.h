// Decides whether a model shows a fault, and whose it is.
#pragma once

#include "faults/bench.h"
#include "faults/comparison.h"

namespace tilecheck::faults {

struct Failure {
  FaultKind kind = FaultKind::kWrong;
  std::string gist{};  // What tells it from other failures of its kind, and stays as the model shrinks.
  std::string detail{};
  bool only_when_optimised = false;
  Difference difference{};  // Of a wrong result.

  bool is_like(const Failure& other) const {
    return kind == other.kind && gist == other.gist && only_when_optimised == other.only_when_optimised;
  }
};

struct Ruling {
  std::optional<Failure> failure{};
  Names doubts{};
  bool is_undecided = false;
};

class Judge {
 public:
  virtual ~Judge() = default;
  // An error is a failure here, even if it may only mean that the device lacks an op.
  virtual Ruling rule(const Specimen& specimen) = 0;
};

class DeviceJudge final : public Judge {
 public:
  DeviceJudge(const Suspect& suspect, Seconds limit, const Margin& margin);

  Ruling rule(const Specimen& specimen) override { return rule_with(specimen, {}); }
  // The pass after which the failure first shows, or "".
  std::string blame(const Specimen& specimen, const Failure& failure);
  bool is_cured_without(const std::string& pass, const Specimen& specimen);
  // Whether the device refuses no op of the case alone. If it does, it never claimed to support the case.
  bool takes_each_op(const Case& source, const Loader& loader);

  Bench& bench() { return bench_; }
  const Margin& margin() const { return margin_; }
  void set_margin(const Margin& margin) { margin_ = margin; }

 private:
  Ruling rule_with(const Specimen& specimen, const Names& passes_off);
  Ruling rule_on_outputs(const Specimen& specimen, const Tensors& outputs);

  Bench bench_;
  std::optional<Bench> against_;
  Margin margin_;
};

// A case for each op, on the inputs that it truly gets.
std::vector<Case> each_op_alone(const Case& source, const Loader& loader);

// For `reduce --check`.
class CommandJudge final : public Judge {
 public:
  CommandJudge(std::string command, Seconds limit);
  Ruling rule(const Specimen& specimen) override;

 private:
  std::string command_;
  Seconds limit_;
};

}  // namespace tilecheck::faults
