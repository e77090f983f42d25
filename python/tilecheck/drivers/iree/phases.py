"""Dispatches and their sources, from the IR that IREE dumps after its phases. Only MLIR's locations link the two."""

from __future__ import annotations

import math
import re
from collections import defaultdict, deque
from collections.abc import Iterator
from typing import NamedTuple

from ..driver import Input, Refusal
from ..onnx_files.graph import Graph
from ..onnx_files.origins import Origins, attribute
from ..packages import source_line
from ..python_models import numbered
from ..report import Buffer, Op, UniqueNames

OP_TYPES = ["attention", "batch_matmul", "conv", "elementwise", "matmul", "reduction", "slow_memcpy", "softmax"]
_ALIAS = re.compile(r"^(#loc\d*) = loc\((.*)\)$", re.MULTILINE)
_LAST_LOCATION = re.compile(r" loc\((#loc\d*|\".*\")\)$")
_LOCATION_PART = re.compile(r'(#loc\d*)|"((?:[^"\\]|\\.)*)"(?::(\d+))?')
_WORK = re.compile(r"= (linalg\.(?!index|fill)\w+|iree_linalg_ext\.\w+|math\.\w+|arith\.(?!constant|index_cast)\w+)")
_DISPATCH = re.compile(r'stream\.cmd\.dispatch \{?@[^ :]+::@"?([^ "(\[{,}]+)')
_KERNEL_NAME = re.compile(r"dispatch_\d+_?((?:[a-zA-Z]+_?)*?)(?:_?[\dD]+(?:x|_|$)|$)")
_ELEMENT = re.compile(r"(?:^|[_x])(bf|f|ui|si|i)(\d+)(?=$|[_x])")
_KINDS = {"f": "float", "bf": "bfloat", "i": "int", "si": "int", "ui": "uint"}
_NEW_TENSOR = re.compile(r"<writeonly:tensor<((?:\d+x)*)[a-z]+(\d+)")


def _dtype(text: str) -> str:
    element = _ELEMENT.search(text)
    return "" if not element else "bool" if element[2] == "1" else _KINDS[element[1]] + element[2]


class Phase:
    """The text of one phase. MLIR prints an op on a line, and indents its region."""

    def __init__(self, text: str) -> None:
        self._text, self._lines = text, text.splitlines()
        self._aliases = dict(_ALIAS.findall(text))
        self._resolved: dict[str, tuple[str, ...]] = {}

    def _resolve(self, location: str) -> tuple[str, ...]:
        if location not in self._resolved:
            names: list[str] = []
            for alias, text, line in _LOCATION_PART.findall(location):
                name = re.sub(rb"\\([0-9A-F]{2})", lambda code: bytes.fromhex(code[1].decode()), text.encode())
                plain = name.decode(errors="backslashreplace").replace("\\\\", "\\")
                names += self._resolve(self._aliases[alias]) if alias else [source_line(plain, line) if line else plain]
            self._resolved[location] = tuple(dict.fromkeys(names))
        return self._resolved[location]

    def names_at(self, line: str) -> tuple[str, ...]:
        location = _LAST_LOCATION.search(line)
        return self._resolve(location[1]) if location else ()

    def blocks(self, marker: str) -> Iterator[list[str]]:
        """The lines of each op of one kind. Its location is on the last."""
        for first, line in enumerate(self._lines):
            if marker not in line:
                continue
            indent, last = len(line) - len(line.lstrip()), first
            while not (_LAST_LOCATION.search(self._lines[last]) and self._lines[last][indent] != " "):
                last += 1
            yield self._lines[first : last + 1]

    def entry(self) -> str:
        public = [name for name in re.findall(r"util\.func public @([\w.$-]+)\(", self._text) if "$async" not in name]
        if "main" not in public and len(public) != 1:
            raise Refusal("input", f"the module has {len(public)} public functions", "call the one to run 'main'")
        return "main" if "main" in public else str(public[0])

    def inputs(self) -> list[Input]:
        declaration = re.search(
            rf'iree\.abi\.declaration = "\w+ func @{re.escape(self.entry())}\((.*?)\) ->', self._text
        )
        signature = declaration[1] if declaration else "\n".join(re.findall(r"stream\.tensor\.import .*", self._text))
        types = re.findall(r"tensor<([^>]*)>", signature)
        if any("?" in each for each in types):
            raise Refusal("input", "an input of the module has an open dimension", "export it with static shapes")
        shapes = [[int(size) for size in re.findall(r"(\d+)x", each)] for each in types]
        return [Input(*each) for each in zip(numbered("input", len(types)), map(_dtype, types), shapes, strict=True)]

    def has_sizes_set_at_run_time(self) -> bool:
        return bool(re.search(r"stream\.resource\.alloca .*>\{%(?!c\d)", self._text))

    def work(self) -> list[Op]:
        names, ops = UniqueNames(), []
        for block in self.blocks(" = linalg."):
            if work := _WORK.search(block[0]):
                sources = list(self.names_at(block[-1]))
                ops.append(Op(names.take(sources[0] if sources else work[1]), work[1], sources))
        return ops


class _Region(NamedTuple):
    sources: list[str]
    result_bytes: int


def _result_bytes(arguments: str) -> int:
    """Of the tensors that a region makes. Its bindings would not say: they span all of a shared allocation."""
    return sum(
        math.prod(int(size) for size in re.findall(r"\d+", shape)) * math.ceil(int(bits) / 8)
        for shape, bits in _NEW_TENSOR.findall(arguments)
    )


def _regions_by_root(regions: Phase) -> dict[tuple[str, ...], deque[_Region]]:
    """From before equal dispatches are merged, when each still has the locations of its own ops."""
    found: dict[tuple[str, ...], deque[_Region]] = defaultdict(deque)
    for block in regions.blocks(" = flow.dispatch.workgroups"):
        root = regions.names_at(block[-1])
        worked = [name for line in block[1:] if _WORK.search(line) for name in regions.names_at(line)]
        found[root].append(_Region(list(dict.fromkeys([*root, *worked])), _result_bytes(block[1])))
    return found


def dispatches(stream: Phase, regions: Phase, onnx: Graph | None) -> tuple[list[Op], list[Buffer]]:
    regions_by_root, origins = _regions_by_root(regions), Origins(onnx) if onnx else None
    names, ops, buffers = UniqueNames(), list[Op](), []
    for block in stream.blocks("stream.cmd.dispatch "):
        called = _DISPATCH.search(block[0])
        kernel = called[1][called[1].find("dispatch_") :] if called and "dispatch_" in called[1] else "dispatch"
        kind = _KERNEL_NAME.match(kernel)
        op = Op("", (kind[1].strip("_") if kind else "") or "dispatch", kernel=kernel, dtype=_dtype(kernel))
        root = stream.names_at(block[-1])
        region = regions_by_root[root].popleft() if regions_by_root[root] else _Region(list(root), 0)
        op.sources = region.sources
        if origins:
            attribute(op, origins.take_named(op.sources))
        else:
            op.location = next((name for name in op.sources if re.search(r":\d+$", name)), "")
        op.name = names.take(root[0] if origins and root else op.type)
        ops.append(op)
        if region.result_bytes:
            buffers.append(Buffer(op.name, region.result_bytes, op=op.name))
    return ops, buffers
