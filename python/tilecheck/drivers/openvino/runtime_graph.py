"""The ops of OpenVINO's runtime graph, with their kernels, types and sources."""

from __future__ import annotations

import re
from typing import Any

from ..onnx_files.graph import Graph
from ..onnx_files.origins import Origins, attribute
from ..report import Op, UniqueNames

_PRODUCTS = ("Convolution", "Deconvolution", "FullyConnected", "MatMul")
# These have tuned kernels, so a reference one is a loss. Many that only move data have nothing else.
_TUNED = (*_PRODUCTS, "Eltwise", "Interpolate", "MVN", "Pooling", "Reduce", "Softmax")
OP_TYPES = [
    *_TUNED,
    "Concatenation",
    "Convert",
    "FakeQuantize",
    "Gather",
    "Reorder",
    "Reshape",
    "Split",
    "Subgraph",
    "Transpose",
]
_NO_WORK = ("Input", "Output", "Const")
_KINDS = {"f": "float", "bf": "bfloat", "i": "int", "u": "uint"}


def _nodes(compiled: Any) -> list[tuple[str, dict[str, str], list[str]]]:
    """Each with its facts, and the names of the nodes that it reads."""
    nodes = []
    for node in compiled.get_runtime_model().get_ordered_ops():
        facts = {key: value.astype(str) for key, value in node.get_rt_info().items()}
        if facts["layerType"] not in _NO_WORK:
            read = [each.get_node().get_friendly_name() for each in node.input_values()]
            nodes.append((node.get_friendly_name(), facts, read))
    return sorted(nodes, key=lambda node: int(node[1]["execOrder"]))


def node_names(compiled: Any) -> list[str]:
    return [name for name, _, _ in _nodes(compiled)]


def _dtype(precision: str) -> str:
    parts = re.fullmatch(r"(f|bf|i|u)(\d.*)", precision)
    if parts:
        return _KINDS[parts[1]] + parts[2]
    return {"boolean": "bool", "dynamic": "", "undefined": ""}.get(precision, precision)


def ops_of(compiled: Any, onnx: Graph | None) -> list[Op]:
    origins, names, ops = Origins(onnx) if onnx else None, UniqueNames(), []
    results: dict[str, str] = {}  # An op's result has the op's name.
    for name, facts, read in _nodes(compiled):
        op = Op(name, facts["layerType"], dtype=_dtype(facts["runtimePrecision"]), kernel=facts["primitiveType"])
        op.sources = [source for source in facts["originalLayersNames"].split(",") if source]
        op.parameters = {"layout": facts.get("outputLayouts", "")}
        if op.type in _TUNED and op.kernel.startswith("ref"):
            op.fallback = f"on the reference kernel {op.kernel}"
        if origins:
            sources = origins.take_named(op.sources)
            attribute(op, sources)
            if op.type in _PRODUCTS and "float" in op.dtype and any(map(origins.is_quantised, sources)):
                op.fallback = f"quantised in the model, but computes in {op.dtype} with {op.kernel}"
            # The number in a name such as Reshape_184 counts every node that the process has ever made.
            if origins.find(name) is None:
                op.name = re.sub(r"(?<=[a-zA-Z])_\d+(?=_|$)", "", name)
        op.name = results[name] = names.take(op.name)
        op.inputs, op.outputs = [results[each] for each in read if each in results], [op.name]
        ops.append(op)
    return ops


def ops_as_read(model: Any) -> list[Op]:
    names = UniqueNames()
    nodes = [
        node for node in model.get_ordered_ops() if node.get_type_name() not in ("Parameter", "Result", "Constant")
    ]
    return [Op(names.take(node.get_friendly_name()), node.get_type_name()) for node in nodes]
