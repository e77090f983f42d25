import numpy as np
import onnx
import onnx.parser


def parse(text, **weights):
    """Each node is named after its result, in capitals."""
    model = onnx.parser.parse_model('<ir_version: 9, opset_import: ["": 21]>' + text)
    model.graph.initializer.extend(onnx.numpy_helper.from_array(value, name) for name, value in weights.items())
    for node in model.graph.node:
        node.name = node.output[0].upper()
    return model


def quantised_conv(activations="uint8"):
    return parse(
        """net (float[1,16,8,8] x) => (float[1,16,8,8] y) {
          q = QuantizeLinear(x, scale, zero)  dq = DequantizeLinear(q, scale, zero)  w = DequantizeLinear(stored, scale)
          conv = Conv(dq, w)  out = QuantizeLinear(conv, scale, zero)  y = DequantizeLinear(out, scale, zero) }""",
        scale=np.float32(0.1),
        zero=np.zeros((), activations),
        stored=np.ones((16, 16, 1, 1), "int8"),
    )


def dense(batch="32"):
    return parse(
        f"net (float[{batch},64] x) => (float[{batch},16] y) {{ ff = MatMul(x, w)  act = Relu(ff)  y = Softmax(act) }}",
        w=np.arange(64 * 16, dtype="f4").reshape(64, 16) / 1e4,
    )
