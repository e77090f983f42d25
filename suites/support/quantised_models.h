// A stack of dense layers, in floats and as a quantiser would write it.
#pragma once

#include <tilecheck/judge.h>

#include "support/models.h"

namespace tilecheck::suite {

struct LayerStack {
  bool is_quantised = false;
  int left_in_floats = -1;  // Each of these is a layer's number.
  int wrong_weight_scale = -1;
  int wrong_output_scale = -1;
};

// x[batch, 32] goes through layers.0.dense to layers.3.dense, with a Tanh after each, to y. A layer's weights are whole
// multiples of 1/256, so that quantising them loses nothing.
Model layer_stack(const LayerStack& stack = {});

inline Verdict judge_rule(const Report& report, const std::string& rule) { return Rules({rule}).judge(report); }

// Initializers in protobuf's text format.
std::string float_weight(const std::string& name, const Shape& shape, const std::vector<double>& values);
std::string int8_weight(const std::string& name, const Shape& shape, const std::vector<double>& values);
// From -60 to 60, in no order.
std::vector<double> small_integers(std::int64_t count, int seed = 0);

}  // namespace tilecheck::suite
