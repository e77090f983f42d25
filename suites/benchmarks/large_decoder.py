#!/usr/bin/python3
"""Time `tilecheck compile` and `tilecheck fit` on decoders of Llama 2 7B's sizes whose weights file is absent.

The peer is ONNX's own loader and shape inference, since a runtime cannot open such a model at all.
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

TILECHECK = os.environ.get("TILECHECK", str(Path(__file__).resolve().parents[2] / "build" / "tilecheck"))
LAYERS, HIDDEN, HEADS, HEAD, INNER, VOCABULARY, POSITIONS = 32, 4096, 32, 128, 11008, 32000, 4096
BLOCK = 32
PEER = "import onnx, sys; onnx.shape_inference.infer_shapes(onnx.load(sys.argv[1], load_external_data=False))"


class PlainDecoder:
    """In float16 and standard ops, as an exporter writes it."""

    def __init__(self, steps, past):
        self.steps, self.past = steps, past
        self.nodes, self.weights, self.inputs, self.outputs = [], [], [], []

    def op(self, kind, *inputs, results=1, **attributes):
        names = [f"t{len(self.nodes)}.{i}" for i in range(results)]
        self.nodes.append(helper.make_node(kind, inputs, names, **attributes))
        return names[0] if results == 1 else names

    def constant(self, values, dtype=np.int64):
        self.weights.append(numpy_helper.from_array(np.array(values, dtype), f"c{len(self.weights)}"))
        return self.weights[-1].name

    def absent(self, *shape, dtype=TensorProto.FLOAT16):
        weight = TensorProto(name=f"w{len(self.weights)}", data_type=dtype, dims=shape)
        weight.data_location = TensorProto.EXTERNAL
        weight.external_data.add(key="location", value="absent.data")
        self.weights.append(weight)
        return weight.name

    def input(self, *shape, dtype=TensorProto.FLOAT16):
        self.inputs.append(helper.make_tensor_value_info(f"in{len(self.inputs)}", dtype, shape))
        return self.inputs[-1].name

    def linear(self, x, rows, columns):
        return self.op("MatMul", x, self.absent(rows, columns))

    def norm(self, x):
        wide = self.op("Cast", x, to=TensorProto.FLOAT)
        mean = self.op("ReduceMean", self.op("Pow", wide, self.constant(2, np.float32)), axes=[-1])
        root = self.op("Sqrt", self.op("Add", mean, self.constant(1e-5, np.float32)))
        return self.op("Mul", self.op("Cast", self.op("Div", wide, root), to=TensorProto.FLOAT16), self.absent(HIDDEN))

    def prepare(self):
        positions = self.input(self.steps, dtype=TensorProto.INT64)
        self.angles = [self.op("Gather", self.absent(POSITIONS, HEAD), positions) for _ in range(2)]
        self.mask = self.input(self.steps, self.past + self.steps)

    def rotate(self, x):
        first, second = self.op("Split", x, results=2, axis=-1)
        turned = self.op("Concat", self.op("Neg", second), first, axis=-1)
        return self.op("Add", self.op("Mul", x, self.angles[0]), self.op("Mul", turned, self.angles[1]))

    def attend(self, parts, caches):
        in_heads = self.constant([1, self.steps, HEADS, HEAD])
        q, k, v = (self.op("Transpose", self.op("Reshape", part, in_heads), perm=[0, 2, 1, 3]) for part in parts)
        keys, values = self.op("Concat", caches[0], self.rotate(k), axis=2), self.op("Concat", caches[1], v, axis=2)
        scores = self.op("MatMul", self.rotate(q), self.op("Transpose", keys, perm=[0, 1, 3, 2]))
        scores = self.op("Add", self.op("Mul", scores, self.constant(HEAD**-0.5, np.float16)), self.mask)
        heads = self.op("Transpose", self.op("MatMul", self.op("Softmax", scores), values), perm=[0, 2, 1, 3])
        return self.op("Reshape", heads, self.constant([1, self.steps, HIDDEN])), keys, values

    def layer(self, x):
        normed = self.norm(x)
        parts = [self.linear(normed, HIDDEN, HIDDEN) for _ in range(3)]
        attended, *present = self.attend(parts, [self.input(1, HEADS, self.past, HEAD) for _ in range(2)])
        self.outputs += present
        x = self.op("Add", x, self.linear(attended, HIDDEN, HIDDEN))
        normed = self.norm(x)
        gate = self.linear(normed, HIDDEN, INNER)
        gated = self.op("Mul", self.op("Mul", gate, self.op("Sigmoid", gate)), self.linear(normed, HIDDEN, INNER))
        return self.op("Add", x, self.linear(gated, INNER, HIDDEN))

    def model(self):
        self.prepare()
        x = self.op("Gather", self.absent(VOCABULARY, HIDDEN), self.input(1, self.steps, dtype=TensorProto.INT64))
        for _ in range(LAYERS):
            x = self.layer(x)
        self.outputs.append(self.linear(self.norm(x), HIDDEN, VOCABULARY))
        outputs = [helper.make_tensor_value_info(name, TensorProto.FLOAT16, None) for name in self.outputs]
        graph = helper.make_graph(self.nodes, "decoder", self.inputs, outputs, self.weights)
        opsets = [helper.make_opsetid("", 17), helper.make_opsetid("com.microsoft", 1)]
        return helper.make_model(graph, opset_imports=opsets)


class PackedDecoder(PlainDecoder):
    """With 4-bit weights and fused attention, as onnxruntime-genai writes it."""

    def linear(self, x, rows, columns):
        codes = self.absent(columns, rows // BLOCK, BLOCK // 2, dtype=TensorProto.UINT8)
        scales = self.absent(columns * rows // BLOCK)
        return self.op("MatMulNBits", x, codes, scales, domain="com.microsoft", K=rows, N=columns, block_size=BLOCK)

    def norm(self, x):
        return self.op("SimplifiedLayerNormalization", x, self.absent(HIDDEN))

    def prepare(self):
        self.lengths = [self.input(1, dtype=TensorProto.INT32), self.constant(self.past + self.steps, np.int32)]
        self.angles = [self.absent(POSITIONS, HEAD // 2) for _ in range(2)]

    def attend(self, parts, caches):
        settings = {"domain": "com.microsoft", "num_heads": HEADS, "kv_num_heads": HEADS, "do_rotary": 1}
        return self.op("GroupQueryAttention", *parts, *caches, *self.lengths, *self.angles, results=3, **settings)


def measure(*command):
    """Seconds and peak resident MiB. Status 1 says that the model was compiled, and does not fit."""
    start = time.perf_counter()
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if os.waitstatus_to_exitcode(status) not in (0, 1):
        sys.exit(f"{command} failed")
    return f"{time.perf_counter() - start:6.2f} s {usage.ru_maxrss / 1024:5.0f} MiB"


def main():
    print(f"{'':32}{'1 IPU, with advice':>20}{'64 IPUs':>20}{'fit':>20}{'peer':>20}")
    for kind in (PlainDecoder, PackedDecoder):
        for steps, past in ((1, 2047), (512, 0), (2048, 0)):
            with tempfile.NamedTemporaryFile(suffix=".onnx") as file:
                onnx.save(kind(steps, past).model(), file.name)
                figures = [
                    measure(TILECHECK, "compile", file.name),
                    measure(TILECHECK, "compile", file.name, "--ipus", "64"),
                    measure(TILECHECK, "fit", file.name),
                    measure(sys.executable, "-c", PEER, file.name),
                ]
                answer = subprocess.run([TILECHECK, "fit", file.name], text=True, capture_output=True, check=False)
            print(f"{f'{kind.__name__}, {steps} after {past}':32}" + "".join(f"{each:>20}" for each in figures))
            print(f"  {answer.stdout.splitlines()[0]}")


if __name__ == "__main__":
    main()
