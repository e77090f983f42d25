// Guesses at the inputs and attributes that suit an op, from their roles and from the names that ONNX gives them. They
// know no op: the op's own definition then takes or refuses them.
#pragma once

#include "faults/generator/dice.h"
#include "faults/onnx_rules.h"
#include "graph/op_def.h"

namespace tilecheck::faults {

inline constexpr std::int64_t kMostGeneratedElements = 8192;
// Those that NumPy has, since tensors travel to drivers as .npy files.
inline const std::vector<DataType> kGeneratedTypes{
    DataType::kFloat32, DataType::kFloat16, DataType::kFloat64, DataType::kInt8,   DataType::kInt16,  DataType::kInt32,
    DataType::kInt64,   DataType::kUInt8,   DataType::kUInt16,  DataType::kUInt32, DataType::kUInt64, DataType::kBool};

TensorType random_type(Dice& dice);
Tensor random_values(const TensorType& type, Dice& dice);

// One try at one op. What several inputs and attributes must agree on is drawn once.
class Guesses {
 public:
  // `main` is the tensor that the op is to work on, at the input `position`.
  Guesses(const OpDef& def, TensorType main, std::size_t position, int outputs, Dice& dice);

  // The value of an input that decides a shape. Nothing if it is better left out.
  std::optional<Tensor> static_input(const Parameter& parameter);
  // A value for any other input. `previous` is the shape of the one before it.
  Tensor data_input(std::size_t i, const Parameter& parameter, DataType dtype, const Shape& previous);
  Attributes attributes(const std::vector<AttributeRule>& rules);

 private:
  Shape data_shape(std::size_t i, const Parameter& parameter, const Shape& previous);
  Shape factor_shape(std::size_t i);
  Shape broadcast_shape();
  Shape regrouped_shape();
  Shape spatial_list(std::int64_t least, std::int64_t most, int copies = 1);
  std::optional<Attribute> attribute(const AttributeRule& rule);
  std::optional<Attribute> text_attribute(const std::string& name);
  std::int64_t size_at(std::int64_t axis) const;

  const OpDef& def_;
  TensorType main_;
  std::size_t position_;
  int outputs_;
  Dice& dice_;
  std::int64_t axis_ = 0, groups_ = 1, channels_out_ = 1, gates_ = 1;
  Shape axes_, kernel_;
  bool has_factor_ = false;
};

}  // namespace tilecheck::faults
