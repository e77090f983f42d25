#include "faults/generator/idioms.h"

namespace tilecheck::faults {

const std::vector<Pattern>& common_idioms() {
  static const std::vector<Pattern> kIdioms{
      // What goes into a product, before it or after it.
      Pattern("Relu|Sigmoid|Tanh|Clip|LeakyRelu|HardSigmoid|Elu|Selu|Softplus(Conv|Gemm|MatMul|ConvTranspose|Add)"),
      Pattern("Add|Sum|Mul|Sub|Div(Conv|MatMul|Gemm|ConvTranspose|BatchNormalization, _)"),
      Pattern("Relu|Clip|Any(Add|Sum(Conv|MatMul|Gemm, _))"),
      Pattern("BatchNormalization(Conv|ConvTranspose|MatMul|Gemm|Reshape)"),
      Pattern("BatchNormalization(Reshape|Transpose(MatMul))"),
      Pattern("Conv|MatMul|Gemm(Mul|Div|Add|BatchNormalization, _)"),
      Pattern("MatMul(Mul|Div(x, 2), _)"),
      Pattern("Mul|Div(MatMul, 4)"),
      Pattern("Conv|MaxPool|AveragePool|Pad|Slice(Pad)"),
      Pattern("MaxPool|AveragePool|GlobalAveragePool|Resize|Concat|Conv|Mul|Add(Conv|MaxPool|AveragePool)"),
      // Moving and merging changes of layout and type.
      Pattern("MatMul|Gemm(Transpose, _)"),
      Pattern("MatMul|Gemm(_, Transpose)"),
      Pattern("Transpose(MatMul|Gemm|Transpose|Reshape)"),
      Pattern("Transpose(Any(Transpose))"),
      Pattern("Any(Transpose)"),
      Pattern(
          "Reshape|Flatten|Squeeze|Unsqueeze|Expand|Slice|Gather(Reshape|Unsqueeze|Squeeze|Expand|Slice|Concat|Tile)"),
      Pattern("Concat(Slice|Gather(x), Slice|Gather(x))"),
      Pattern("Cast(Cast)"),
      Pattern("Cast(Any(Cast))"),
      // Ops that change nothing, or that repeat another.
      Pattern("Any(Add|Sub(x, 0))"),
      Pattern("Any(Mul|Div|Pow(x, 1))"),
      Pattern("Add|Sub|Mul|Div(0, Any)"),
      Pattern("Mul(Any, Div(1, _))"),
      Pattern("Any(Identity|Dropout|Cast|Expand|Slice)"),
      Pattern("Clip|Relu|Min|Max(Clip|Relu|Min|Max)"),
      Pattern("Add|Sub|Mul|Div(Add|Sub|Mul|Div|Neg, _)"),
      Pattern("Exp|Log|Sqrt|Abs|Neg|Reciprocal|Pow(Exp|Log|Sqrt|Abs|Neg|Reciprocal|Pow)"),
      Pattern("Where(Not(Less|Greater|Equal(x, _)), x, _)"),
      Pattern("Add|Concat(Any(x), Any(x))"),
      // Ops that are spelt out.
      Pattern("Mul(x, Sigmoid|HardSigmoid(x))"),
      Pattern("Mul(x, Sigmoid(Mul(x, 1.702)))"),
      Pattern("Mul(Mul(x, Add(Erf(Div(x, 1.4142135)), 1)), 0.5)"),
      Pattern("Add(Mul(Div(d:Sub(x, ReduceMean(x)), Sqrt(Add(ReduceMean(Pow(d, 2)), 0.001))), _), _)"),
      Pattern("Mul(Div(x, Sqrt(Add(ReduceMean(Pow(x, 2)), 0.001))), _)"),
      Pattern("LayerNormalization|Softmax(Add)"),
      // Quantisation.
      Pattern("DequantizeLinear(QuantizeLinear(Relu|Clip|Any))"),
      Pattern("DequantizeLinear(QuantizeLinear(Any(DequantizeLinear(QuantizeLinear))))"),
      Pattern("QuantizeLinear(Conv|MatMul|Gemm|Add|Mul(DequantizeLinear(QuantizeLinear), "
              "DequantizeLinear(QuantizeLinear)))"),
  };
  return kIdioms;
}

}  // namespace tilecheck::faults
