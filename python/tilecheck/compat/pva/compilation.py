"""`report.compilation`: the target, the programs and each tile's memory."""

from __future__ import annotations

import enum
from dataclasses import dataclass
from functools import cached_property

from .._coverage import StandIn
from .programs import ComputeSet, Program, Record, Variable, VertexType, Vertices, tiles_of

_VERTEX_CODE = " vertex code"


class IPU(StandIn):
    class Architecture(enum.Enum):
        Ipu1 = "ipu1"
        Ipu2 = "ipu2"
        Ipu21 = "ipu21"


class Target(StandIn):
    def __init__(self, target: Record) -> None:
        self.architecture = IPU.Architecture(target["architecture"])
        self.numIPUs: int = target.get("ipus", 1)
        self.tilesPerIpu: int = target["tilesPerIPU"]
        self.numTiles = self.numIPUs * self.tilesPerIpu
        self.bytesPerTile: int = target["bytesPerTile"]
        self.bytesPerIPU = self.bytesPerTile * self.tilesPerIpu
        self.totalMemory = self.bytesPerTile * self.numTiles
        self.clockFrequency: float = target["clockHz"]


@dataclass
class Graph(StandIn):
    numComputeSets: int
    numVertices: int
    numVars: int


@dataclass
class TotalMemory(StandIn):
    excludingGaps: int
    includingGaps: int


@dataclass
class Amount(StandIn):
    total: int


@dataclass
class Categories(StandIn):
    """At the tile's peak. They add up to its total without gaps."""

    vertexCode: Amount
    controlCode: Amount
    internalExchangeCode: Amount
    variable: Amount
    message: Amount


def _bytes_on(buffer: Record, tile: int) -> int:
    tiles = tiles_of(buffer)
    return int(buffer.get("bytes", 0)) // len(tiles) if tile in tiles else 0


class TileMemory(StandIn):
    def __init__(self, compilation: Record, tile: int) -> None:
        self._compilation, self._tile = compilation, tile
        tiles = compilation["tiles"]
        self.total = TotalMemory(tiles["withoutGaps"][tile], tiles["withGaps"][tile])
        self.alwaysLiveBytes: int = tiles["alwaysLive"][tile]
        self.notAlwaysLiveBytes = self.total.excludingGaps - self.alwaysLiveBytes

    def _code(self, ending: str) -> list[tuple[str, int]]:
        code = (each for each in self._compilation.get("buffers", []) if each["category"] == "code")
        sizes = ((each["name"], _bytes_on(each, self._tile)) for each in code if each["name"].endswith(ending))
        return [(name.removesuffix(ending), size) for name, size in sizes if size]

    @property
    def category(self) -> Categories:
        ours = {name: sizes[self._tile] for name, sizes in self._compilation["tiles"]["categories"].items()}
        vertex, exchange = (sum(size for _, size in self._code(end)) for end in (_VERTEX_CODE, "exchange code"))
        variables = ours["weights"] + ours["activations"]
        return Categories(
            *map(Amount, (vertex, ours["code"] - vertex - exchange, exchange, variables, ours["temporary"]))
        )

    @property
    def vertices(self) -> list[Vertices]:
        return [Vertices(VertexType.of_op(op_type), 1, size) for op_type, size in self._code(_VERTEX_CODE)]


@dataclass
class Tile(StandIn):
    tileId: int
    memory: TileMemory


@dataclass
class LiveMemory(StandIn):
    bytes: int
    variables: list[Variable]


@dataclass
class LivenessStep(StandIn):
    program: Program
    _live: list[Record]

    @property
    def notAlwaysLiveMemory(self) -> LiveMemory:
        variables = [Variable(each["name"], each.get("bytes", 0)) for each in self._live]
        return LiveMemory(sum(variable.size for variable in variables), variables)

    def notAlwaysLiveMemoryForTile(self, tile: Tile | int) -> LiveMemory:
        index = tile.tileId if isinstance(tile, Tile) else tile
        variables = [Variable(each["name"], _bytes_on(each, index)) for each in self._live if index in tiles_of(each)]
        return LiveMemory(sum(variable.size for variable in variables), variables)


@dataclass
class LoweredVariable(StandIn):
    name: str
    bytes: int
    tileId: int
    alwaysLive: bool


@dataclass
class LoweredVariables(StandIn):
    _buffers: list[Record]

    def forTile(self, tile: Tile | int) -> list[LoweredVariable]:
        index = tile.tileId if isinstance(tile, Tile) else tile
        return [
            LoweredVariable(each["name"], _bytes_on(each, index), index, each.get("alwaysLive", False))
            for each in self._buffers
            if index in tiles_of(each)
        ]


class Compilation(StandIn):
    def __init__(self, compilation: Record) -> None:
        self._steps: list[Record] = compilation["steps"]
        self._buffers: list[Record] = compilation.get("buffers", [])
        self._ops: dict[str, Record] = {op["name"]: op for op in compilation.get("ops", [])}
        self.target = Target(compilation["target"])
        self.tiles = [Tile(tile, TileMemory(compilation, tile)) for tile in range(self.target.numTiles)]
        self.variables = [Variable(each["name"], each.get("bytes", 0)) for each in self._buffers]
        self.alwaysLiveVariables = [
            variable for variable, each in zip(self.variables, self._buffers, strict=True) if each.get("alwaysLive")
        ]
        self.loweredVariables = LoweredVariables(self._buffers)
        self.programs = self._programs()
        self.computeSets = [program.computeset for program in self.programs if program.computeset]
        vertices = sum(each.count for compute_set in self.computeSets for each in compute_set.vertices)
        self.graph = Graph(len(self.computeSets), vertices, len(self.variables))

    def _programs(self) -> list[Program]:
        by_name = {variable.name: variable for variable in self.variables}
        programs = []
        for step in self._steps:
            op = self._ops.get(step.get("op", ""), {})
            touched = [by_name[name] for name in op.get("inputs", []) + op.get("outputs", []) if name in by_name]
            program = Program(Program.Type(step.get("kind", "compute")), step["name"], touched)
            if program.type == Program.Type.OnTileExecute:
                tiles = tiles_of(step)
                vertices = [Vertices(VertexType.of_op(op.get("type", "Copy")), len(tiles))]
                program.computeset = ComputeSet(program.name, vertices, tiles, step.get("cycles", 0), len(self.tiles))
            programs.append(program)
        return programs

    @cached_property
    def livenessProgramSteps(self) -> list[LivenessStep]:
        steps = [LivenessStep(program, []) for program in self.programs]
        for buffer in self._buffers:
            if not buffer.get("alwaysLive"):
                for step in steps[buffer.get("firstStep", 0) : buffer.get("lastStep", 0) + 1]:
                    step._live.append(buffer)
        return steps
