// Compares the outputs of a run with a reference, and looks for where they part.
#pragma once

#include <tilecheck/session.h>

namespace tilecheck {

// A model as a session compiled it. A saved executable has neither a model nor a device.
struct ComparedModel {
  const Model* model;
  std::shared_ptr<Device> device;
  const Options& options;
};

// Adds seeded values for the inputs that are left out, and gives their names.
std::vector<std::string> seed_missing_inputs(const ComparedModel& subject, const std::vector<TensorInfo>& wanted,
                                             Tensors& inputs);

struct OutputComparison {
  std::string reference{};  // For people. Empty if there was none.
  Tensors expected{};
  std::vector<OutputRecord> outputs{};
};

OutputComparison compare_outputs(const ComparedModel& subject, const Tensors& inputs, const Tensors& outputs,
                                 const Reference& reference);

inline constexpr const char* kStoredOutputs = "stored outputs";

}  // namespace tilecheck
