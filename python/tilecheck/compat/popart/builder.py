"""PopART's Builder, on the onnx package. Its ops come from ONNX's own schemas."""

from __future__ import annotations

import contextlib
import functools
import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from onnx import helper, numpy_helper

from ..._arrays import Array
from .._coverage import StandIn, not_covered
from .data import TensorInfo
from .errors import popart_exception

DEFAULT_GRAPH_NAME = "BuilderGraph_"
EXCLUDED_PATTERNS = "__exclude_patterns"

_DEFAULT_OPSET, _OLDEST_OPSET, _NEWEST_OPSET = 10, 6, 11
_IR_VERSION = 6
# These would be Python's keywords.
_LOGICAL = {"logical_if": "if", "logical_and": "and", "logical_or": "or", "logical_not": "not", "logical_xor": "xor"}


def read_model(model: bytes | str | os.PathLike[str]) -> onnx.ModelProto:
    if not isinstance(model, bytes) and not os.path.isfile(model):
        raise popart_exception(f"The ONNX model {os.fspath(model)!r} is not a file")
    return onnx.load_from_string(model) if isinstance(model, bytes) else onnx.load(os.fspath(model))


@functools.cache
def _op_types() -> dict[str, str]:
    return {schema.name.lower(): schema.name for schema in onnx.defs.get_all_schemas() if not schema.domain}


@dataclass
class _Names:
    """What a builder shares with those of its subgraphs."""

    tensors: set[str] = field(default_factory=set)
    scopes: list[str] = field(default_factory=list)
    graphs: int = 0

    def new_tensor(self, wanted: str) -> str:
        base = name = "/".join([*self.scopes, wanted])
        count = 0
        while name in self.tensors:
            count += 1
            name = f"{base}/{count}"
        self.tensors.add(name)
        return name


class Opset:
    """`builder.aiOnnx`: each of ONNX's ops as a method, under its name in lower case."""

    def __init__(self, builder: Builder, version: int) -> None:
        self._builder, self.version = builder, version

    def constant(self, value: Array, debugContext: str = "") -> str:
        tensor = numpy_helper.from_array(np.asarray(value))
        return self._builder._add_node("Constant", [], 1, {"value": tensor}, debugContext)[0]

    def __getattr__(self, name: str) -> Callable[..., Any]:
        op_type = _op_types().get(_LOGICAL.get(name, name))
        if op_type is None:
            not_covered(f"aiOnnx.{name}")
        try:
            return functools.partial(self._add_op, onnx.defs.get_schema(op_type, self.version))
        except onnx.defs.SchemaError:
            not_covered(f"aiOnnx.{name} in opset {self.version}")

    def _add_op(self, schema: Any, args: Sequence[str], *positional: Any, **named: Any) -> str | list[str]:
        """After the inputs come the number of outputs if it may vary, the required attributes, the others, a name."""
        counts_outputs = schema.min_output != schema.max_output
        attributes = sorted(set(schema.attributes) - {"auto_pad"}, key=lambda a: (not schema.attributes[a].required, a))
        order = ["num_outputs"] * counts_outputs + attributes
        for index, value in enumerate(positional):
            key = order[index] if index < len(order) else ""
            takes_text = key in schema.attributes and schema.attributes[key].type == onnx.defs.OpSchema.AttrType.STRING
            named["debugContext" if not key or (isinstance(value, str) and not takes_text) else key] = value
        name = named.pop("debugContext", "") or named.pop("debugPrefix", "")
        count = named.pop("num_outputs", 1) if counts_outputs else schema.max_output
        if unknown := set(named) - set(schema.attributes):
            raise TypeError(f"{schema.name} of opset {self.version} has no attribute {min(unknown)!r}")
        values = {key: _attribute(value, schema.attributes[key].type.name) for key, value in named.items()}
        outputs = self._builder._add_node(schema.name, args, count, values, name)
        return outputs if schema.max_output > 1 else outputs[0]


def _attribute(value: Any, kind: str) -> Any:
    """None for an attribute that is left to its default."""
    if isinstance(value, Builder):
        return value._model.graph
    if value is None or (kind.endswith("S") and len(value) == 0):
        return None
    conversions: dict[str, Callable[[Any], Any]] = {
        "INT": lambda one: onnx.TensorProto.DataType.Value(one) if isinstance(one, str) else int(one),
        "FLOAT": float,
        "INTS": lambda many: [int(one) for one in many],
        "FLOATS": lambda many: [float(one) for one in many],
        "TENSOR": lambda array: numpy_helper.from_array(np.asarray(array)),
    }
    return conversions[kind](value) if kind in conversions else value


class Builder(StandIn):
    def __init__(self, modelProtoOrFilename: bytes | str | None = None, opsets: Mapping[str, int] | None = None):
        version = (opsets or {}).get("ai.onnx", _DEFAULT_OPSET)
        if not _OLDEST_OPSET <= version <= _NEWEST_OPSET:
            raise popart_exception(f"Unsupported or unrecognized ai.onnx opset {version}")
        self._names = _Names()
        if modelProtoOrFilename is None:
            graph = helper.make_graph([], f"{DEFAULT_GRAPH_NAME}0", [], [])
            self._model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", version)])
            self._model.ir_version = _IR_VERSION
        else:
            self._model = read_model(modelProtoOrFilename)
            graph = self._model.graph
            version = next(opset.version for opset in self._model.opset_import if opset.domain in ("", "ai.onnx"))
            self._names.tensors.update(value.name for value in [*graph.input, *graph.initializer])
            self._names.tensors.update(output for node in graph.node for output in node.output)
        self.aiOnnx = Opset(self, version)
        setattr(self, f"aiOnnxOpset{version}", self.aiOnnx)

    def addInputTensor(self, tensorInfo: TensorInfo | str, *rest: Any, debugContext: str = "") -> str:
        """Takes (info[, name]) or (type, shape[, name])."""
        if isinstance(tensorInfo, str):
            tensorInfo, rest = TensorInfo(tensorInfo, rest[0]), rest[1:]
        name = self._names.new_tensor((rest[0] if rest else debugContext) or "input")
        element = onnx.TensorProto.DataType.Value(tensorInfo.data_type())
        self._model.graph.input.append(helper.make_tensor_value_info(name, element, tensorInfo.shape()))
        return name

    def addInitializedInputTensor(self, initVal: Array, debugContext: str = "") -> str:
        name = self._names.new_tensor(debugContext or "init_input")
        self._model.graph.initializer.append(numpy_helper.from_array(np.asarray(initVal), name))
        return name

    def addInputTensorFromParentGraph(self, tensorId: str) -> None:
        """In ONNX a subgraph sees its parent's tensors without being told of them."""
        self._require_tensor(tensorId)

    def addOutputTensor(self, outputName: str) -> None:
        self._require_tensor(outputName)
        self._model.graph.output.add(name=outputName)

    def createSubgraphBuilder(self) -> Builder:
        child = Builder(opsets={"ai.onnx": self.aiOnnx.version})
        child._names = self._names
        self._names.graphs += 1
        child.setGraphName(f"{DEFAULT_GRAPH_NAME}{self._names.graphs}")
        return child

    def setGraphName(self, name: str) -> None:
        self._model.graph.name = name

    @contextlib.contextmanager
    def nameScope(self, name: str) -> Iterator[None]:
        self._names.scopes.append(name)
        try:
            yield
        finally:
            self._names.scopes.pop()

    def excludePatterns(self, nodeOutputName: str, patternNames: Sequence[str]) -> None:
        """As in PopART, it is the session that refuses an unknown name."""
        node = next((node for node in self._model.graph.node if nodeOutputName in node.output), None)
        if node is None:
            raise popart_exception(f"Could not find a node with outputs [{nodeOutputName}].")
        exclude_patterns(node, patternNames)

    def reshape_const(self, aiOnnx: Opset, args: Sequence[str], shape: Sequence[int], debugContext: str = "") -> Any:
        return aiOnnx.reshape([args[0], aiOnnx.constant(np.array(shape, np.int64))], debugContext)

    def getInputTensorIds(self) -> list[str]:
        return [value.name for value in self._model.graph.input]

    def getOutputTensorIds(self) -> list[str]:
        return [value.name for value in self._model.graph.output]

    def getTensorShape(self, id: str) -> list[int]:
        graph = self._inferred().graph
        shapes = {weight.name: list(weight.dims) for weight in graph.initializer}
        for value in [*graph.input, *graph.value_info, *graph.output]:
            dims = value.type.tensor_type.shape.dim
            if value.type.tensor_type.HasField("shape") and all(dim.HasField("dim_value") for dim in dims):
                shapes[value.name] = [dim.dim_value for dim in dims]
        if id not in shapes:
            raise popart_exception(f"The shape of {id} is not known")
        return shapes[id]

    def getModelProto(self) -> bytes:
        encoded: bytes = self._inferred().SerializeToString()
        return encoded

    def saveModelProto(self, filename: str) -> None:
        Path(filename).write_bytes(self.getModelProto())

    def _inferred(self) -> onnx.ModelProto:
        return onnx.shape_inference.infer_shapes(self._model)

    def _require_tensor(self, name: str) -> None:
        if name not in self._names.tensors:
            raise popart_exception(f"{name} is not an known tensor")

    def _add_node(
        self, op_type: str, inputs: Sequence[str], count: int, attributes: Mapping[str, Any], name: str
    ) -> list[str]:
        for tensor in filter(None, inputs):
            self._require_tensor(tensor)
        outputs = [self._names.new_tensor(f"{op_type}:{index}") for index in range(count)]
        name = "/".join([*self._names.scopes, name]) if name else ""
        self._model.graph.node.append(helper.make_node(op_type, inputs, outputs, name, **attributes))
        return outputs


def excluded_patterns(node: onnx.NodeProto) -> list[str]:
    return [name.decode() for each in node.attribute if each.name == EXCLUDED_PATTERNS for name in each.strings]


def exclude_patterns(node: onnx.NodeProto, names: Sequence[str]) -> None:
    attribute = next((each for each in node.attribute if each.name == EXCLUDED_PATTERNS), None)
    attribute = attribute or node.attribute.add(name=EXCLUDED_PATTERNS, type=onnx.AttributeProto.STRINGS)
    attribute.strings.extend(name.encode() for name in names)
