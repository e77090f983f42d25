"""A model that ONNX Runtime's own tools have quantised or optimised still gives its outputs, and keeps its MACs."""

import tempfile
import unittest
from pathlib import Path

import numpy as np
import onnx
import onnx.parser
import onnxruntime
from command import expect_agreement
from onnx import numpy_helper
from onnxruntime import quantization

RANDOM = np.random.default_rng(0)

NETWORK = """
<ir_version: 9, opset_import: ["": 17]>
network (float[1, 3, 8, 8] x) => (float[1, 10] y) {
  c = Conv<pads = [1, 1, 1, 1]>(x, kernel, kernel_bias)
  r = LeakyRelu<alpha = 0.1>(c)
  s = Sigmoid(r)
  g = Mul(r, s)
  a = Add(g, r)
  j = Concat<axis = 1>(a, g)
  p = AveragePool<kernel_shape = [2, 2], strides = [2, 2]>(j)
  q = GlobalAveragePool(p)
  f = Flatten(q)
  h = MatMul(f, wide)
  b = Add(h, wide_bias)
  d = Gemm<transB = 1>(b, narrow, narrow_bias)
  t = Tanh(d)
  y = Softmax(t)
}
"""
WEIGHTS = {"kernel": (16, 3, 3, 3), "kernel_bias": (16,), "wide": (32, 64), "wide_bias": (64,), "narrow": (10, 64)}
WEIGHTS["narrow_bias"] = (10,)
MACS = 8 * 8 * 16 * 3 * 3 * 3 + 32 * 64 + 64 * 10
INPUTS = {"x": RANDOM.normal(size=(1, 3, 8, 8)).astype(np.float32)}


class Calibration(quantization.CalibrationDataReader):
    def __init__(self):
        self.batches = iter([INPUTS])

    def get_next(self):
        return next(self.batches, None)


class Converted(unittest.TestCase):
    def setUp(self):
        folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.original, self.converted = folder / "original.onnx", folder / "converted.onnx"
        model = onnx.parser.parse_model(NETWORK)
        for name, shape in WEIGHTS.items():
            model.graph.initializer.append(numpy_helper.from_array(RANDOM.normal(0, 0.2, shape).astype("f4"), name))
        onnx.save(model, self.original)

    def check(self, tolerance, *types):
        self.assertLessEqual(set(types), {node.op_type for node in onnx.load(self.converted).graph.node})
        _, report = expect_agreement(self.converted, INPUTS, tolerance)
        self.assertEqual(report["model"]["macs"], MACS)

    def optimise(self, source):
        options = onnxruntime.SessionOptions()
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_EXTENDED
        options.optimized_model_filepath = str(self.converted)
        onnxruntime.InferenceSession(source.read_bytes(), options, providers=["CPUExecutionProvider"])

    def quantise(self, **settings):
        quantization.quantize_static(self.original, self.converted, Calibration(), **settings)

    def test_fused(self):
        self.optimise(self.original)
        self.check(1e-5, "FusedConv", "FusedGemm", "QuickGelu")

    def test_quantised_ops(self):
        self.quantise(quant_format=quantization.QuantFormat.QOperator, activation_type=quantization.QuantType.QUInt8)
        self.check(0.05, "QLinearConv", "QLinearAdd", "QLinearConcat", "QLinearAveragePool", "QGemm")

    def test_sixteen_bit_activations_and_four_bit_weights(self):
        types = {"activation_type": quantization.QuantType.QUInt16, "weight_type": quantization.QuantType.QInt4}
        self.quantise(**types, per_channel=True, extra_options={"UseQDQContribOps": True})
        self.check(1e-3, "QuantizeLinear", "DequantizeLinear")

    def test_dynamically_quantised_and_fused(self):
        quantization.quantize_dynamic(self.original, self.converted, weight_type=quantization.QuantType.QUInt8)
        self.optimise(self.converted)
        self.check(0.02, "ConvInteger", "DynamicQuantizeMatMul")


if __name__ == "__main__":
    unittest.main()
