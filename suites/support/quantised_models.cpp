#include "support/quantised_models.h"

#include "core/random.h"
#include "core/text.h"

namespace tilecheck::suite {
namespace {

constexpr std::int64_t kStackWidth = 32;
constexpr int kStackLayers = 4;

std::string weight_text(const std::string& name, const Shape& shape, const char* type,
                        const std::vector<double>& values) {
  return str_cat("initializer { name: '", name, "' dims: [", join(shape, ","), "] data_type: ", type, ": [",
                 join(values, ","), "] } ");
}

// Quantises a tensor, and widens it again as NAME_dq.
std::string round_trip(const std::string& name, double scale) {
  const std::string parameters = str_cat(",", name, "_scale,zero");
  return float_weight(name + "_scale", {}, {scale}) + node("QuantizeLinear", name + parameters, name + "_q") +
         node("DequantizeLinear", name + "_q" + parameters, name + "_dq");
}

}  // namespace

std::string float_weight(const std::string& name, const Shape& shape, const std::vector<double>& values) {
  return weight_text(name, shape, "1 float_data", values);
}

std::string int8_weight(const std::string& name, const Shape& shape, const std::vector<double>& values) {
  return weight_text(name, shape, "3 int32_data", values);
}

std::vector<double> small_integers(std::int64_t count, int seed) {
  Random random(seed);
  std::vector<double> values(count);
  for (double& value : values) value = static_cast<double>(random.next() % 121) - 60;
  return values;
}

Model layer_stack(const LayerStack& stack) {
  std::string text = declare("input", "x", {"batch", "32"}) + int8_weight("zero", {}, {0}), x = "x";
  for (int layer = 0; layer < kStackLayers; ++layer) {
    const std::string w = str_cat("w", layer), sum = str_cat("sum", layer), path = str_cat("name: '/layers.", layer);
    std::vector<double> values = small_integers(kStackWidth * kStackWidth, layer);
    const bool quantises = stack.is_quantised && layer != stack.left_in_floats;
    if (quantises) {
      text += int8_weight(w + "_q", {kStackWidth, kStackWidth}, values) +
              float_weight(w + "_scale", {}, {(layer == stack.wrong_weight_scale ? 2.0 : 1.0) / 256}) +
              node("DequantizeLinear", str_cat(w, "_q,", w, "_scale"), w) + round_trip(x, 1.0 / 127);
    } else {
      for (double& value : values) value /= 256;
      text += float_weight(w, {kStackWidth, kStackWidth}, values);
    }
    text += node("MatMul", str_cat(x, quantises ? "_dq," : ",", w), sum, path + "/dense/MatMul'");
    if (quantises) text += round_trip(sum, (layer == stack.wrong_output_scale ? 0.05 : 1.0) / 64);
    x = layer + 1 == kStackLayers ? "y" : str_cat("x", layer + 1);
    text += node("Tanh", quantises ? sum + "_dq" : sum, x, path + "/Tanh'");
  }
  return onnx_text(text + declare("output", "y", {"batch", "32"}));
}

}  // namespace tilecheck::suite
