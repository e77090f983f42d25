// Ops that draw random numbers.
#include <cmath>

#include "core/work.h"
#include "graph/op_def.h"

namespace tilecheck {
namespace {

Types drawn_floats(const Node& node, DataType fallback, Shape shape) {
  const DataType dtype = data_type_attribute(node, "dtype", fallback);
  node.require(is_floating(dtype), "can only draw floating-point values");
  const float width = node.real("high", 1) - node.real("low", 0), deviation = node.real("scale", 1);
  node.require(width >= 0 && std::isfinite(width) && deviation >= 0, "the range or the deviation is negative");
  return {{dtype, std::move(shape)}};
}

OpDef drawing(OpDef def) {
  def.traits |= kRandom | kKeepsPrecision;
  def.cost = per_output_element(work::kTranscendental);
  return std::move(def).with({"dtype", "seed"});
}

OpDef of_given_shape(const char* name) {
  const auto infer = [](const Node& node) {
    node.require(node.has("shape"), "needs a shape");
    return drawn_floats(node, DataType::kFloat32, node.integers("shape"));
  };
  return drawing({.name = name, .attributes = {"shape"}, .min_inputs = 0, .max_inputs = 0, .infer = infer});
}

OpDef like_its_input(const char* name) {
  const auto infer = [](const Node& node) { return drawn_floats(node, node.input(0).dtype, node.shape(0)); };
  return drawing({.name = name, .traits = kShapeOnly, .infer = infer});
}

Types infer_bernoulli(const Node& node) {
  require_floating(node);
  return {{data_type_attribute(node, "dtype", node.input(0).dtype), node.shape(0)}};
}

Types infer_multinomial(const Node& node) {
  require_floating(node);
  node.require(node.input(0).rank() == 2 && node.shape(0)[1] > 0, "needs [batch, classes]");
  return {{data_type_attribute(node, "dtype", DataType::kInt32), {node.shape(0)[0], node.integer("sample_size", 1)}}};
}

const OpFamily kRandomOps("random", {
                                        of_given_shape("RandomNormal").with({"mean", "scale"}),
                                        of_given_shape("RandomUniform").with({"high", "low"}),
                                        like_its_input("RandomNormalLike").with({"mean", "scale"}),
                                        like_its_input("RandomUniformLike").with({"high", "low"}),
                                        drawing({.name = "Bernoulli", .infer = infer_bernoulli}),
                                        drawing({.name = "Multinomial",
                                                 .attributes = {"sample_size"},
                                                 .traits = kRanks,
                                                 .infer = infer_multinomial,
                                                 .space = shared_space}),
                                    });

}  // namespace
}  // namespace tilecheck
