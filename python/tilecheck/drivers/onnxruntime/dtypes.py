"""The type that each optimised op computes in. ONNX Runtime saves no type for the tensors that it adds."""

from __future__ import annotations

from ..onnx_files.graph import DTYPES, NOT_IN_NUMPY, Graph, Node

_KEEP_THEIR_TYPE = """
    Abs Add Attention AveragePool BatchNormalization BiasGelu Ceil Clip Concat Conv ConvTranspose Cos CumSum
    DepthToSpace Div DynamicQuantizeMatMul Einsum Elu Erf Exp Expand FastGelu Flatten Floor FusedConv FusedGemm
    FusedMatMul Gather GatherElements GatherND Gelu Gemm GlobalAveragePool GlobalMaxPool GroupNormalization
    GroupQueryAttention GRU HardSigmoid HardSwish Identity InstanceNormalization LayerNormalization LeakyRelu Log
    LogSoftmax LRN LSTM MatMul MatMulNBits Max MaxPool Mean Min Mod Mul MultiHeadAttention Neg NhwcMaxPool Pad Pow
    PRelu QLinearAdd QLinearAveragePool QLinearGlobalAveragePool QLinearLeakyRelu QLinearMul QLinearSigmoid
    QLinearSoftmax QuickGelu Range Reciprocal ReduceL2 ReduceMax ReduceMean ReduceMin ReduceProd ReduceSum Relu
    ReorderInput ReorderOutput Reshape Resize RMSNormalization RotaryEmbedding Round ScatterElements ScatterND
    Sigmoid Sign SimplifiedLayerNormalization Sin SkipLayerNormalization SkipSimplifiedLayerNormalization Slice
    Softmax Softplus SpaceToDepth Split Sqrt Squeeze Sub Sum Tanh Tile TopK Transpose Trilu Unsqueeze Upsample
"""
_GIVE_TRUTH = "And Equal Greater GreaterOrEqual IsInf IsNaN Less LessOrEqual Not Or Xor"
# From an op's type to the input whose type its result has.
_LIKE_INPUT = dict.fromkeys(_KEEP_THEIR_TYPE.split(), 0)
_LIKE_INPUT |= {"DequantizeLinear": 1, "QLinearConcat": 1, "QLinearWhere": 1, "Where": 1, "CastLike": 1}
_LIKE_INPUT |= {"QuantizeLinear": 2, "MatMulIntegerToFloat": 2, "QLinearConv": 7, "QLinearMatMul": 7, "QGemm": 8}
_FIXED = dict.fromkeys(_GIVE_TRUTH.split(), "bool")
_FIXED |= dict.fromkeys(("ArgMax", "ArgMin", "NonZero", "Shape", "Size"), "int64")
_FIXED |= {"ConvInteger": "int32", "MatMulInteger": "int32", "DynamicQuantizeLinear": "uint8"}
_WITHOUT_ZERO_POINT = {"QuantizeLinear": "uint8", "QGemm": "float32"}
# These compute in the type of their first input, and not of their result.
_BY_INPUT = ("ArgMax", "ArgMin", "ConvInteger", "MatMulInteger", "MatMulIntegerToFloat", "QAttention", "QGemm")


def _result_type(node: Node, known: dict[str, str]) -> str:
    if code := node.parameters.get("to" if node.type == "Cast" else "output_dtype", "0").lstrip("0"):
        return (DTYPES | NOT_IN_NUMPY).get(int(code), "")
    if node.type not in _LIKE_INPUT:
        return _FIXED.get(node.type, "")
    name = dict(enumerate(node.inputs)).get(_LIKE_INPUT[node.type])
    return known.get(name, "") if name else _WITHOUT_ZERO_POINT.get(node.type, "")


def tensor_types(graph: Graph) -> dict[str, str]:
    """A tensor that is made by an op which is not listed here, and has no saved type, gets an empty one."""
    known = graph.dtypes()
    for node in graph.nodes:
        for name in node.outputs if node.type == "Split" else node.outputs[:1]:
            known.setdefault(name, _result_type(node, known))
    return known


def working_type(node: Node, known: dict[str, str]) -> str:
    """As on tilecheck's own devices."""
    if node.type.startswith("DynamicQuantize"):
        return "uint8"
    result = next((known.get(name, "") for name in node.outputs if name), "")
    return known.get(node.inputs[0], "") if node.inputs and (result == "bool" or node.type in _BY_INPUT) else result
