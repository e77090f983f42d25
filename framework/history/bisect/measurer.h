// Runs the user's command, and reads its figure.
#pragma once

#include "history/bisect/step.h"

namespace tilecheck::history {

class Measurer {
 public:
  Measurer(const BisectOptions& options, const SoughtStep& step);
  Measurer(const Measurer&) = delete;
  Measurer& operator=(const Measurer&) = delete;
  ~Measurer() { remove_result(); }

  // Nothing if the command says that this commit cannot be measured. `commit` is for errors.
  std::optional<double> measure(const std::string& commit);
  // Of the last figure that was read from a file. One that was printed has no unit.
  const MetricInfo& metric() const { return metric_; }
  const std::string& figures() const { return figures_; }

 private:
  double figure_in_result(const std::string& commit);
  void remove_result() const;

  const BisectOptions& options_;
  const SoughtStep& step_;
  MetricInfo metric_;
  std::string figures_;
};

}  // namespace tilecheck::history
