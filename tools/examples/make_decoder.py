#!/usr/bin/env python3
"""Write a small decoder with random weights, in floats and quantised, to try a gate on. It needs onnxruntime and onnx.

make_decoder.py FOLDER [--leave MODULE] [--spoil MODULE]
"""

from __future__ import annotations

import argparse
import logging
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper
from onnxruntime import quantization

LAYERS, HIDDEN, INNER, VOCABULARY = 2, 64, 128, 256
Inputs = dict[str, NDArray[Any]]


class Decoder:
    """With one head and a cache. Its ops have the names that PyTorch's TorchScript exporter would give them."""

    def __init__(self) -> None:
        self.random = np.random.default_rng(0)
        self.nodes: list[onnx.NodeProto] = []
        self.weights: list[TensorProto] = []

    def op(self, module: str, kind: str, *inputs: str, result: str = "", **attributes: Any) -> str:
        name = f"/{module.replace('.', '/')}/{kind}_{len(self.nodes)}"
        self.nodes.append(helper.make_node(kind, inputs, [result or f"{name}_output"], name, **attributes))
        return str(self.nodes[-1].output[0])

    def weight(self, name: str, values: Any) -> str:
        self.weights.append(numpy_helper.from_array(np.asarray(values, np.float32), name))
        return name

    def linear(self, module: str, x: str, rows: int, columns: int, result: str = "") -> str:
        values = self.random.normal(0, rows**-0.5, (rows, columns))
        return self.op(module, "MatMul", x, self.weight(f"{module}.weight", values), result=result)

    def norm(self, module: str, x: str) -> str:
        return self.op(module, "LayerNormalization", x, self.weight(f"{module}.weight", np.ones(HIDDEN)))

    def attention(self, layer: int, x: str) -> str:
        module = f"layers.{layer}.attention"
        q, k, v = (self.linear(f"{module}.{part}_proj", x, HIDDEN, HIDDEN) for part in "qkv")
        keys = self.op(module, "Concat", f"past.{layer}.key", k, axis=1, result=f"present.{layer}.key")
        values = self.op(module, "Concat", f"past.{layer}.value", v, axis=1, result=f"present.{layer}.value")
        scores = self.op(module, "MatMul", q, self.op(module, "Transpose", keys, perm=[0, 2, 1]))
        scores = self.op(module, "Mul", scores, self.weight(f"{module}.scale", HIDDEN**-0.5))
        shares = self.op(module, "Softmax", self.op(module, "Add", scores, "mask"))
        return self.linear(f"{module}.o_proj", self.op(module, "MatMul", shares, values), HIDDEN, HIDDEN)

    def mlp(self, module: str, x: str) -> str:
        up = self.linear(f"{module}.up_proj", x, HIDDEN, INNER)
        return self.linear(f"{module}.down_proj", self.op(module, "Relu", up), INNER, HIDDEN)

    def model(self) -> onnx.ModelProto:
        x = self.op(
            "embed", "Gather", self.weight("embed.weight", self.random.normal(size=(VOCABULARY, HIDDEN))), "ids"
        )
        for layer in range(LAYERS):
            module = f"layers.{layer}"
            x = self.op(module, "Add", x, self.attention(layer, self.norm(f"{module}.norm1", x)))
            x = self.op(module, "Add", x, self.mlp(f"{module}.mlp", self.norm(f"{module}.norm2", x)))
        self.linear("head", self.norm("norm", x), HIDDEN, VOCABULARY, result="logits")

        def floats(name: str, *shape: str | int) -> onnx.ValueInfoProto:
            return helper.make_tensor_value_info(name, TensorProto.FLOAT, shape)

        caches = [f"{layer}.{part}" for layer in range(LAYERS) for part in ("key", "value")]
        inputs = [helper.make_tensor_value_info("ids", TensorProto.INT64, ["batch", "sequence"])]
        inputs += [floats("mask", "sequence", "total"), *(floats(f"past.{c}", "batch", "past", HIDDEN) for c in caches)]
        outputs = [floats("logits", "batch", "sequence", VOCABULARY)]
        outputs += [floats(f"present.{cache}", "batch", "total", HIDDEN) for cache in caches]
        graph = helper.make_graph(self.nodes, "decoder", inputs, outputs, self.weights)
        return helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=9)


def calibration_inputs(sequence: int, past: int) -> Inputs:
    random = np.random.default_rng(sequence)
    hidden = np.triu(np.full((sequence, past + sequence), -1e4, np.float32), past + 1)
    inputs: Inputs = {"ids": random.integers(0, VOCABULARY, (1, sequence)), "mask": hidden}
    for layer in range(LAYERS):
        for part in ("key", "value"):
            inputs[f"past.{layer}.{part}"] = random.normal(size=(1, past, HIDDEN)).astype(np.float32)
    return inputs


class Calibration:
    def __init__(self) -> None:
        self.batches = iter([calibration_inputs(sequence, 4) for sequence in (1, 16, 256)])

    def get_next(self) -> Inputs | None:
        return next(self.batches, None)


def quantise(model: onnx.ModelProto, folder: Path, left: str) -> None:
    """Only the products that have weights, as is usual for a decoder."""
    weights = {weight.name for weight in model.graph.initializer} - {f"{left}.weight"}
    products = [node.name for node in model.graph.node if node.op_type == "MatMul" and node.input[1] in weights]
    quantization.quantize_static(
        folder / "float.onnx",
        folder / "int8.onnx",
        Calibration(),
        nodes_to_quantize=products,
        activation_type=quantization.QuantType.QUInt8,
        # Without VNNI, ONNX Runtime's sums of full-range products saturate.
        reduce_range=True,
    )


def spoil_scale(path: Path, module: str) -> None:
    model = onnx.load(path)
    (scale,) = (each for each in model.graph.initializer if each.name == f"{module}.weight_scale")
    scale.CopyFrom(numpy_helper.from_array(np.asarray(4 * numpy_helper.to_array(scale)), scale.name))
    onnx.save(model, path)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--leave", default="", metavar="MODULE", help="leave this module's product in floats")
    parser.add_argument(
        "--spoil", default="", metavar="MODULE", help="make the scale of its weights four times too large"
    )
    arguments = parser.parse_args()
    logging.disable(logging.WARNING)
    arguments.folder.mkdir(parents=True, exist_ok=True)
    model = Decoder().model()
    onnx.save(model, arguments.folder / "float.onnx")
    quantise(model, arguments.folder, arguments.leave)
    if arguments.spoil:
        spoil_scale(arguments.folder / "int8.onnx", arguments.spoil)


if __name__ == "__main__":
    main()
