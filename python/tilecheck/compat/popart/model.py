"""Checks a model as PopART does, and rewrites it so that tilecheck's compiler treats it as PopART would."""

from __future__ import annotations

from collections.abc import Iterator

import onnx
from onnx import helper

from .builder import exclude_patterns, excluded_patterns
from .data import DataFlow, InputShapeInfo
from .errors import popart_exception
from .options import PATTERN_NAMES

ADDED_CAST = "__condition"


def graphs_in(graph: onnx.GraphProto) -> Iterator[onnx.GraphProto]:
    yield graph
    for node in graph.node:
        for attribute in node.attribute:
            if attribute.HasField("g"):
                yield from graphs_in(attribute.g)


def nodes_in(graph: onnx.GraphProto) -> Iterator[onnx.NodeProto]:
    return (node for each in graphs_in(graph) for node in each.node)


def adapt(model: onnx.ModelProto, data_flow: DataFlow, input_shapes: InputShapeInfo) -> None:
    _fix_input_shapes(model.graph, input_shapes)
    _check_pattern_names(model.graph)
    _make_anchors_the_outputs(model.graph, data_flow.anchors())
    _cast_conditions(model.graph)


def _fix_input_shapes(graph: onnx.GraphProto, input_shapes: InputShapeInfo) -> None:
    weights = {weight.name for weight in graph.initializer}
    for value in graph.input:
        if input_shapes.has(value.name):
            info = input_shapes.get(value.name)
            element = onnx.TensorProto.DataType.Value(info.data_type())
            value.CopyFrom(helper.make_tensor_value_info(value.name, element, info.shape()))
        sizes = [
            dim.dim_value if dim.HasField("dim_value") else dim.dim_param or "?"
            for dim in value.type.tensor_type.shape.dim
        ]
        unknown = [size for size in sizes if isinstance(size, str) or size < 0]
        if unknown and value.name not in weights:
            raise popart_exception(
                f"Input tensor '{value.name}' must be specified in InputShapeInfo, as it has shape "
                f"[{', '.join(map(str, sizes))}], which uses an unknown value '{unknown[0]}'."
            )


def _check_pattern_names(graph: onnx.GraphProto) -> None:
    for node in nodes_in(graph):
        for name in excluded_patterns(node):
            if name not in PATTERN_NAMES:
                raise popart_exception(f"Invalid pattern name '{name}'. tilecheck knows {' and '.join(PATTERN_NAMES)}.")


def _make_anchors_the_outputs(graph: onnx.GraphProto, anchors: list[str]) -> None:
    """PopART keeps only what the anchors need, and no pattern of its touches an anchor."""
    tensors = [value.name for value in [*graph.input, *graph.initializer]]
    tensors += [output for node in graph.node for output in node.output]
    for anchor in anchors:
        if anchor not in tensors:
            raise popart_exception(f"Anchor tensor `{anchor}' not in Ir Tensors. The tensors are [{' '.join(tensors)}]")
    if anchors:
        del graph.output[:]
        graph.output.extend(onnx.ValueInfoProto(name=anchor) for anchor in anchors)
    anchored = set(anchors)
    for node in graph.node:
        if anchored.intersection(node.output):
            exclude_patterns(node, ["PostNRepl"])
        if anchored.intersection([*node.input, *node.output]):
            exclude_patterns(node, ["InPlace"])


def _cast_conditions(main: onnx.GraphProto) -> None:
    """PopART's If takes a number as its condition. ONNX's takes only a truth value."""
    for graph in list(graphs_in(main)):
        for index in reversed(range(len(graph.node))):
            if (node := graph.node[index]).op_type == "If":
                condition = node.output[0] + ADDED_CAST
                cast = helper.make_node("Cast", [node.input[0]], [condition], to=onnx.TensorProto.BOOL)
                node.input[0] = condition
                graph.node.insert(index, cast)
