"""A compiled graph in the JSON that PopART's `_serializeIr` gives."""

from __future__ import annotations

import json
from typing import Any

import onnx

from ..._report import Op
from .builder import DEFAULT_GRAPH_NAME, excluded_patterns
from .data import TensorInfo, popart_type_name
from .model import ADDED_CAST, nodes_in

# tilecheck never copies for these. PopART calls them in-place when it does not.
_VIEWS = {"Identity", "Reshape", "Flatten", "Squeeze", "Unsqueeze", "Transpose", "Slice", "Concat"}
_COMMON_ATTRIBUTES = {
    "recompute": "NO",
    "tileSet": "0",
    "__execution_context": "Normal",
    "schedulePriority": "0.000000",
}
_MATMUL_RANK = 3


class IrWriter:
    def __init__(self, graph: onnx.GraphProto, tensors: dict[str, TensorInfo], in_place: bool) -> None:
        self._tensors, self._in_place = tensors, in_place
        self._main = "maingraph" if not graph.name or graph.name.startswith(DEFAULT_GRAPH_NAME) else graph.name
        self._nodes = {output: node for node in nodes_in(graph) for output in node.output}

    def write(self, ops: list[Op]) -> str:
        graphs: dict[str, list[dict[str, Any]]] = {self._main: []}
        bodies: dict[str, dict[str, str]] = {}  # From an op's name and its attribute, to that graph's name.
        for op in ops:
            if op["parent"] and not bodies.get(op["parent"]):
                continue  # A part of a composite op, which PopART keeps whole.
            node = self._nodes.get(self._id(op, op["outputs"][0])) if op["outputs"] else None
            bodies[op["name"]] = (
                {each.name: each.g.name for each in node.attribute if each.HasField("g")} if node else {}
            )
            for name in bodies[op["name"]].values():
                graphs.setdefault(name, [])
            if not (op["outputs"] and op["outputs"][0].endswith(ADDED_CAST)):
                home = bodies[op["parent"]][op["branch"] or "body"] if op["parent"] else self._main
                graphs[home].append(self._record(op, node))
        return json.dumps(graphs)

    @staticmethod
    def _id(op: Op, tensor: str) -> str:
        """In a report, a subgraph's tensors have their parent's name in front."""
        return tensor.removeprefix(op["parent"] + "/") if op["parent"] else tensor

    def _record(self, op: Op, node: onnx.NodeProto | None) -> dict[str, Any]:
        inputs = [self._input(op, index) for index, tensor in enumerate(op["inputs"]) if tensor]
        parameters = {key: value for key, value in op["parameters"].items() if key != "in_place"}
        return {
            "type": self._type(op, node),
            "name": node.name if node else "",
            "inputs": inputs,
            "outputs": [{"name": tensor, "index": str(index)} for index, tensor in enumerate(op["outputs"])],
            "attributes": _COMMON_ATTRIBUTES | parameters,
        }

    def _input(self, op: Op, index: int) -> dict[str, str]:
        tensor = op["inputs"][index]
        if tensor.endswith(ADDED_CAST) and (cast := self._nodes.get(self._id(op, tensor))):
            tensor = cast.input[0] if cast.input[0] in self._tensors else tensor
        info = self._tensors[tensor]
        shape = info.shape()
        if op["type"] == "MatMul":
            shape = [1] * (_MATMUL_RANK - len(shape)) + shape
        return {
            "name": tensor,
            "shape": f"[{' '.join(map(str, shape))}]",
            "type": info.data_type(),
            "index": str(index),
        }

    def _type(self, op: Op, node: onnx.NodeProto | None) -> str:
        overwritten = op["parameters"].get("in_place")
        if overwritten is not None:
            side = ("Lhs", "Rhs")[overwritten != "0"] if len(op["inputs"]) == 2 else ""
            return f"{op['type']}{side}Inplace"
        is_allowed = self._in_place and not (node and "InPlace" in excluded_patterns(node))
        return op["type"] + "Inplace" if op["type"] in _VIEWS and is_allowed else op["type"]


def tensors_of(report_json: str) -> dict[str, TensorInfo]:
    tensors = json.loads(report_json)["compilation"]["tensors"]
    return {each["name"]: TensorInfo(popart_type_name(each["dtype"]), each.get("shape", [])) for each in tensors}
