#!/usr/bin/env python3
"""Write models of one layer each, at real sizes, for run_models.py to time.

usage: layer_models.py FOLDER

It needs onnx and numpy. The weights are seeded.
"""

import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy
import onnx
from numpy.typing import NDArray
from onnx import helper, numpy_helper

Arrays = dict[str, NDArray[Any]]
RANDOM = numpy.random.default_rng(1)


def floats(*shape: int) -> NDArray[numpy.float32]:
    return (RANDOM.standard_normal(shape) * 0.05).astype(numpy.float32)


def codes(*shape: int) -> NDArray[numpy.uint8]:
    return RANDOM.integers(0, 256, shape, dtype=numpy.uint8)


def scaled(name: str, scale: float, zero_point: numpy.generic) -> Arrays:
    return {f"{name}_scale": numpy.array(scale, numpy.float32), f"{name}_zero": numpy.array(zero_point)}


def quantised_weights(*shape: int) -> Arrays:
    weights: Arrays = {"w": codes(*shape).view(numpy.int8)}
    middle = numpy.uint8(128)
    return scaled("x", 0.02, middle) | weights | scaled("w", 0.001, numpy.int8(0)) | scaled("y", 0.1, middle)


def layers() -> Iterator[tuple[str, str, Arrays, Arrays, dict[str, Any]]]:
    """The name, the op, its inputs, its weights and its attributes."""
    for op, gates, more in (("GRU", 3, {"linear_before_reset": 1}), ("LSTM", 4, {})):
        weights = {"w": floats(1, gates * 128, 64), "r": floats(1, gates * 128, 128), "b": floats(1, gates * 256)}
        yield op.lower(), op, {"x": floats(256, 1, 64)}, weights, {"hidden_size": 128, **more}
    yield "int8_conv", "QLinearConv", {"x": codes(1, 128, 28, 28)}, quantised_weights(128, 128, 3, 3), {"pads": [1] * 4}
    yield "int8_matmul", "QLinearMatMul", {"x": codes(128, 768)}, quantised_weights(768, 3072), {}
    four_bits: Arrays = {"w": codes(4096, 128, 16), "scales": floats(4096, 128)}
    for name, tokens in (("4bit_decode", 1), ("4bit_prefill", 64)):
        sizes = {"K": 4096, "N": 4096, "bits": 4, "block_size": 32, "domain": "com.microsoft"}
        yield name, "MatMulNBits", {"x": floats(tokens, 4096)}, four_bits, sizes
    yield "attention", "Attention", {name: floats(1, 12, 1024, 64) for name in "qkv"}, {}, {"is_causal": 1}


def main() -> None:
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    for name, op, inputs, weights, attributes in layers():
        kind = helper.np_dtype_to_tensor_dtype(next(iter(inputs.values())).dtype)
        graph = helper.make_graph(
            [helper.make_node(op, [*inputs, *weights], ["y"], **attributes)],
            name,
            [helper.make_tensor_value_info(key, kind, value.shape) for key, value in inputs.items()],
            [helper.make_tensor_value_info("y", kind, None)],
            [numpy_helper.from_array(value, key) for key, value in weights.items()],
        )
        opsets = [helper.make_opsetid("", 23), helper.make_opsetid("com.microsoft", 1)]
        folder = Path(sys.argv[1], f"{name}.inputs")
        folder.mkdir(parents=True, exist_ok=True)
        onnx.save(helper.make_model(graph, opset_imports=opsets, ir_version=11), folder.with_suffix(".onnx"))
        for key, value in inputs.items():
            numpy.save(folder / f"{key}.npy", value)


if __name__ == "__main__":
    main()
