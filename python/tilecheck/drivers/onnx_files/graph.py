"""The little of ONNX that the drivers read and edit, straight from Protobuf's wire format.

ONNX Runtime's package does not bring the onnx package with it. The field numbers are those of onnx.proto.
"""

from __future__ import annotations

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass

MODEL_GRAPH = 7
GRAPH_NODE, GRAPH_NAME, GRAPH_WEIGHT, GRAPH_INPUT, GRAPH_OUTPUT, GRAPH_VALUE = 1, 2, 5, 11, 12, 13
NODE_INPUT, NODE_OUTPUT, NODE_NAME, NODE_TYPE, NODE_ATTRIBUTE, NODE_DOC, NODE_METADATA = 1, 2, 3, 4, 5, 6, 9
ATTRIBUTE_NAME, ATTRIBUTE_INT, ATTRIBUTE_TEXT, ATTRIBUTE_GRAPH, ATTRIBUTE_INTS = 1, 3, 4, 6, 8
ENTRY_KEY, ENTRY_VALUE = 1, 2
TENSOR_DIMS, TENSOR_TYPE, TENSOR_NAME = 1, 2, 8
VALUE_NAME, VALUE_TYPE, TYPE_TENSOR, TYPE_ELEMENT, TYPE_SHAPE, SHAPE_DIM, DIM_SIZE, DIM_NAME = 1, 2, 1, 1, 2, 1, 1, 2
VARINT, FIXED64, SIZED, FIXED32 = 0, 1, 2, 5

# By TensorProto.DataType.
DTYPES = {1: "float32", 2: "uint8", 3: "int8", 4: "uint16", 5: "int16", 6: "int32", 7: "int64", 9: "bool"}
DTYPES |= {10: "float16", 11: "float64", 12: "uint32", 13: "uint64"}
NOT_IN_NUMPY = {16: "bfloat16", 21: "uint4", 22: "int4"}
ELEMENT_BITS = {1: 32, 4: 16, 5: 16, 6: 32, 7: 64, 10: 16, 11: 64, 12: 32, 13: 64, 14: 64, 15: 128, 16: 16}
ELEMENT_BITS |= {21: 4, 22: 4, 23: 4}  # The others have 8.


def read_varint(data: memoryview, at: int) -> tuple[int, int]:
    value = 0
    for shift in range(0, 70, 7):
        if at >= len(data):
            break
        value |= (data[at] & 127) << shift
        at += 1
        if data[at - 1] < 128:
            return value, at
    raise ValueError("a number is cut short")


def varint(value: int) -> bytes:
    return bytes([value]) if value < 128 else bytes([value & 127 | 128]) + varint(value >> 7)


def number_field(number: int, value: int) -> bytes:
    return varint(number << 3 | VARINT) + varint(value)


def field(number: int, content: bytes) -> bytes:
    return varint(number << 3 | SIZED) + varint(len(content)) + content


class Proto:
    """One message. Raises ValueError if the bytes are not one."""

    def __init__(self, data: bytes | memoryview) -> None:
        self.data = memoryview(data)
        self.fields = list(self._split())

    def _split(self) -> Iterator[tuple[int, memoryview, memoryview]]:
        """Each field's number, its content, and all its bytes."""
        end = 0
        while end < len(self.data):
            first = end
            tag, start = read_varint(self.data, first)
            if tag & 7 == VARINT:
                end = read_varint(self.data, start)[1]
            elif tag & 7 == SIZED:
                size, start = read_varint(self.data, start)
                end = start + size
            elif tag & 7 in (FIXED64, FIXED32):
                end = start + (8 if tag & 7 == FIXED64 else 4)
            else:
                raise ValueError("a field is of no known kind")
            if end > len(self.data):
                raise ValueError("a field is cut short")
            yield tag >> 3, self.data[start:end], self.data[first:end]

    def contents(self, number: int) -> list[memoryview]:
        return [content for found, content, _ in self.fields if found == number]

    def children(self, number: int) -> list[Proto]:
        return [Proto(content) for content in self.contents(number)]

    def child(self, number: int) -> Proto:
        return (self.children(number) or [Proto(b"")])[-1]

    def texts(self, number: int) -> list[str]:
        return [str(content, "utf-8", "backslashreplace") for content in self.contents(number)]

    def text(self, number: int) -> str:
        return (self.texts(number) or [""])[-1]

    def integers(self, number: int) -> list[int]:
        """Packed or not."""
        values = []
        for content in self.contents(number):
            at = 0
            while at < len(content):
                value, at = read_varint(content, at)
                values.append(value - (value >> 63 << 64))
        return values

    def integer(self, number: int) -> int:
        return (self.integers(number) or [0])[-1]

    def without(self, *numbers: int) -> bytes:
        return b"".join(whole for found, _, whole in self.fields if found not in numbers)


@dataclass
class Node:
    name: str  # Unique and never empty, whatever the file says.
    type: str
    inputs: list[str]
    outputs: list[str]
    parameters: dict[str, str]
    location: str
    module: str
    bodies: dict[str, list[Node]]  # Of a Loop, If or Scan, by attribute.


@dataclass
class DeclaredInput:
    name: str
    element: int
    shape: list[int | str] | None  # A text for an open dimension; None if not even the rank is given.


def read_parameters(node: Proto) -> dict[str, str]:
    texts = {}
    for attribute in node.children(NODE_ATTRIBUTE):
        numbers = attribute.integers(ATTRIBUTE_INT) + attribute.integers(ATTRIBUTE_INTS)
        if text := attribute.text(ATTRIBUTE_TEXT) or ",".join(map(str, numbers)):
            texts[attribute.text(ATTRIBUTE_NAME)] = text
    return texts


def read_module(node: Proto) -> str:
    """PyTorch's module path, by the same rules as on tilecheck's own devices."""
    # The dynamo exporter: ['', 'layer1', 'layer1.0', 'layer1.0.conv1', 'conv2d_1']
    for entry in node.children(NODE_METADATA):
        scopes = entry.text(ENTRY_VALUE).split("'")[1::2]
        if entry.text(ENTRY_KEY) == "pkg.torch.onnx.name_scopes" and len(scopes) >= 2:
            return scopes[-2]
    # The TorchScript exporter: /layer1/layer1.0/conv1/Conv
    name = node.text(NODE_NAME)
    path: list[str] = []
    for part in name.split("/")[1:-1] if name.startswith("/") else []:
        if path and part.startswith(path[-1] + "."):
            path.pop()
        path.append(part)
    return ".".join(path)


def read_location(node: Proto) -> str:
    """The innermost frame of the exporter's stack trace that is outside torch."""
    entries = {entry.text(ENTRY_KEY): entry.text(ENTRY_VALUE) for entry in node.children(NODE_METADATA)}
    frames = re.findall(r'File "(.*)", line (\d+)', entries.get("pkg.torch.onnx.stack_trace", ""))
    users = [f"{file}:{line}" for file, line in frames if "-packages/torch/" not in file]
    return users[-1] if users else node.text(NODE_DOC).split("\n")[0]


def unique_names(protos: list[Proto]) -> list[str]:
    """As on tilecheck's own devices, a node without a name takes that of its first output, if no node has that."""
    given = [proto.text(NODE_NAME) for proto in protos]
    labels = [name or next(iter(proto.texts(NODE_OUTPUT)), "") for name, proto in zip(given, protos, strict=True)]
    owned, reserved, used, names = set(given), set(labels), {""}, []
    for index, (name, proto) in enumerate(zip(labels, protos, strict=True)):
        if name in used or (not given[index] and name in owned):
            name = f"{name or proto.text(NODE_TYPE)}_{index}"
            while name in reserved or name in used:
                name += "_"
        used.add(name)
        names.append(name)
    return names


def read_nodes(graph: Proto) -> list[Node]:
    protos = graph.children(GRAPH_NODE)
    return [
        Node(
            name=name,
            type=proto.text(NODE_TYPE),
            inputs=proto.texts(NODE_INPUT),
            outputs=proto.texts(NODE_OUTPUT),
            parameters=read_parameters(proto),
            location=read_location(proto),
            module=read_module(proto),
            bodies={
                attribute.text(ATTRIBUTE_NAME): read_nodes(attribute.child(ATTRIBUTE_GRAPH))
                for attribute in proto.children(NODE_ATTRIBUTE)
                if attribute.contents(ATTRIBUTE_GRAPH)
            },
        )
        for name, proto in zip(unique_names(protos), protos, strict=True)
    ]


def with_nested(nodes: list[Node]) -> Iterator[Node]:
    for node in nodes:
        yield node
        for body in node.bodies.values():
            yield from with_nested(body)


def read_input(value: Proto) -> DeclaredInput:
    tensor = value.child(VALUE_TYPE).child(TYPE_TENSOR)
    shape: list[int | str] = [
        dim.integer(DIM_SIZE) if dim.contents(DIM_SIZE) and dim.integer(DIM_SIZE) >= 0 else dim.text(DIM_NAME)
        for dim in tensor.child(TYPE_SHAPE).children(SHAPE_DIM)
    ]
    return DeclaredInput(
        value.text(VALUE_NAME), tensor.integer(TYPE_ELEMENT), shape if tensor.contents(TYPE_SHAPE) else None
    )


def write_input(name: str, element: int, shape: list[int]) -> bytes:
    dims = b"".join(field(SHAPE_DIM, number_field(DIM_SIZE, size)) for size in shape)
    tensor = number_field(TYPE_ELEMENT, element) + field(TYPE_SHAPE, dims)
    return field(VALUE_NAME, name.encode()) + field(VALUE_TYPE, field(TYPE_TENSOR, tensor))


def weight_bytes(tensor: Proto) -> int:
    return (math.prod(tensor.integers(TENSOR_DIMS)) * ELEMENT_BITS.get(tensor.integer(TENSOR_TYPE), 8) + 7) // 8


class Graph:
    """A model's main graph."""

    def __init__(self, model: bytes) -> None:
        self._model = Proto(model)
        if not self._model.contents(MODEL_GRAPH):
            raise ValueError("it has no graph")
        self._graph = graph = self._model.child(MODEL_GRAPH)
        self.name = graph.text(GRAPH_NAME)
        self.nodes = read_nodes(graph)
        self.weights = {tensor.text(TENSOR_NAME): weight_bytes(tensor) for tensor in graph.children(GRAPH_WEIGHT)}
        self.inputs = [each for each in map(read_input, graph.children(GRAPH_INPUT)) if each.name not in self.weights]
        self.outputs = [value.text(VALUE_NAME) for value in graph.children(GRAPH_OUTPUT)]

    def dtypes(self) -> dict[str, str]:
        """Of the tensors whose types the file gives."""
        codes = {each.text(TENSOR_NAME): each.integer(TENSOR_TYPE) for each in self._graph.children(GRAPH_WEIGHT)}
        for kind in (GRAPH_VALUE, GRAPH_INPUT, GRAPH_OUTPUT):
            codes |= {value.name: value.element for value in map(read_input, self._graph.children(kind))}
        names = DTYPES | NOT_IN_NUMPY
        return {name: names[code] for name, code in codes.items() if code in names}

    def edited(self, shapes: dict[str, list[int]], anchors: list[str]) -> bytes:
        """The model with every node named, its inputs' shapes fixed and the anchors as further outputs."""
        parts = [self._graph.without(GRAPH_NODE, GRAPH_INPUT)]
        for node, proto in zip(self.nodes, self._graph.children(GRAPH_NODE), strict=False):
            parts.append(field(GRAPH_NODE, proto.without(NODE_NAME) + field(NODE_NAME, node.name.encode())))
        for value in self._graph.children(GRAPH_INPUT):
            old = read_input(value)
            new = write_input(old.name, old.element, shapes[old.name]) if old.name in shapes else bytes(value.data)
            parts.append(field(GRAPH_INPUT, new))
        parts += [field(GRAPH_OUTPUT, field(VALUE_NAME, name.encode())) for name in anchors if name not in self.outputs]
        return self._model.without(MODEL_GRAPH) + field(MODEL_GRAPH, b"".join(parts))
