"""Which source ops each optimised op stands for. ONNX Runtime does not say, but most tensors keep their names."""

from __future__ import annotations

import re
from collections.abc import Iterator

from ..onnx_files.graph import Graph, Node
from ..onnx_files.origins import Origins, attribute
from ..report import Op
from .dtypes import tensor_types, working_type

# An op in the CPU's blocked layout is named after the tensor that the op it replaced made.
BLOCKED = re.compile(r"(.+?)(?:_bn|_mul)?_nchwc(?:_token_\d+)?")
BLOCKED_CONV_SUM_INPUT = 3
FLOAT_PRODUCTS = ("Conv", "ConvTranspose", "FusedConv", "FusedGemm", "FusedMatMul", "Gemm", "MatMul")


class OriginsByTensor(Origins):
    def __init__(self, source: Graph) -> None:
        super().__init__(source)
        self.first_reader = {name: i for i, node in reversed(list(enumerate(self.nodes))) for name in node.inputs}

    def take_next(self, found: list[int], kinds: tuple[str, ...]) -> None:
        """A blocked convolution keeps its name when it takes in the sum or activation that follows it."""
        last = self.nodes[found[-1]]
        reader = self.first_reader.get(last.outputs[0])
        if last.type not in kinds and reader is not None and self.nodes[reader].type in kinds:
            self.taken.add(reader)
            found.append(reader)

    def take(self, node: Node) -> list[Node]:
        blocked = BLOCKED.fullmatch(node.name)
        starts = [self.maker[name] for name in ([blocked[1]] if blocked else node.outputs) if name in self.maker]
        if node.name in self.by_name:
            starts.append(self.by_name[node.name])
        found = self.take_with_ancestors(starts, node.inputs)
        if found and blocked and node.type == "Conv":
            if len(node.inputs) > BLOCKED_CONV_SUM_INPUT:
                self.take_next(found, ("Add", "Sum"))
            self.take_next(found, (node.parameters.get("activation", ""),))
        return [self.nodes[index] for index in found]


def inherit_modules(ops: list[Op]) -> None:
    """An op that ONNX Runtime added, such as a cast, belongs to the module that first reads its result."""
    readers: dict[str, str] = {}
    for op in reversed(ops):
        op.module = op.module or next((readers[name] for name in op.outputs if name in readers), "")
        if op.module:
            readers.update(dict.fromkeys(filter(None, op.inputs), op.module))


def plain_op(node: Node, name: str) -> Op:
    return Op(name, node.type, module=node.module, inputs=node.inputs, outputs=node.outputs, parameters=node.parameters)


def nested_ops(node: Node, parent: Op, taken: set[str]) -> Iterator[Op]:
    for body_name, body in node.bodies.items():
        for part in body:
            name = part.name
            while name in taken:
                name = f"{parent.name}/{name}"
            taken.add(name)
            op = plain_op(part, name)
            op.parent, op.module = parent.name, part.module or parent.module
            op.branch = body_name if node.type == "If" else ""
            yield op
            yield from nested_ops(part, op, taken)


def ops_of(optimised: Graph, source: Graph) -> list[Op]:
    origins, outer, dtypes = OriginsByTensor(source), [], tensor_types(optimised)
    for node in optimised.nodes:
        op, sources = plain_op(node, node.name), origins.take(node)
        attribute(op, sources)
        op.dtype = working_type(node, dtypes)
        if op.sources == [op.name]:
            op.sources = []
        if node.type in FLOAT_PRODUCTS and any(map(origins.is_quantised, sources)):
            op.fallback = "quantised in the model, but ONNX Runtime computes it in floats"
        outer.append(op)
    inherit_modules(outer)

    ops, taken = [], {node.name for node in optimised.nodes}
    for node, op in zip(optimised.nodes, outer, strict=True):
        ops += [op, *nested_ops(node, op, taken)]
    return ops
