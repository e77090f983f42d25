"""The steps of a compiled program, and the compute sets that they run."""

from __future__ import annotations

import enum
from dataclasses import dataclass, field
from typing import Any

from .._coverage import StandIn

Record = dict[str, Any]
"""A part of a report's JSON, which leaves out a field that has its default."""

# The library of PopLibs in which an op's vertices would be. Any other op's are in popops.
_LIBRARIES = {
    "poplin": {"Conv", "ConvTranspose", "Gemm", "MatMul"},
    "popnn": {"AveragePool", "BatchNormalization", "GRU", "LSTM", "MaxPool", "Relu", "Sigmoid", "Softmax", "Tanh"},
}


def tiles_of(record: Record) -> range:
    first = record.get("tiles", {}).get("first", 0)
    return range(first, first + record.get("tiles", {}).get("count", 0))


@dataclass(frozen=True)
class VertexType(StandIn):
    name: str

    @staticmethod
    def of_op(op_type: str) -> VertexType:
        library = next((name for name, types in _LIBRARIES.items() if op_type in types), "popops")
        return VertexType(f"{library}::{op_type}")


@dataclass
class Vertices(StandIn):
    """The simulator runs one vertex on each tile of a compute set. `size` is that of its code, on a tile."""

    type: VertexType
    count: int
    size: int = 0


@dataclass
class Variable(StandIn):
    name: str
    size: int


@dataclass
class ComputeSet(StandIn):
    name: str
    vertices: list[Vertices]
    _tiles: range
    _cycles: int
    _tiles_in_all: int

    @property
    def estimatedCyclesByTile(self) -> list[int]:
        return [self._cycles if tile in self._tiles else 0 for tile in range(self._tiles_in_all)]

    cyclesByTile = estimatedCyclesByTile


class ProgramVisitor:
    """Override `visitOnTileExecute`, `visitDoExchange`, `visitSync`, `visitStreamCopyMid` or `visitGlobalExchange`."""

    def visitProgram(self, program: Program) -> None:
        """Hears of each program that no other method takes."""


@dataclass
class Program(StandIn):
    class Type(enum.Enum):
        """Each value is the kind of a step in a report."""

        OnTileExecute = "compute"
        DoExchange = "exchange"
        Sync = "sync"
        StreamCopyMid = "host"
        GlobalExchange = "link"

    type: Type
    name: str
    vars: list[Variable] = field(default_factory=list)
    computeset: ComputeSet | None = None

    def accept(self, visitor: ProgramVisitor) -> None:
        getattr(visitor, f"visit{self.type.name}", visitor.visitProgram)(self)
