"""`report.execution`: the runs, and when each of their steps ran."""

from __future__ import annotations

from dataclasses import dataclass

from .._coverage import StandIn
from .compilation import Amount, Compilation
from .programs import ComputeSet, Program, Record, tiles_of


@dataclass
class Moment(StandIn):
    """Over an IPU's tiles, which in the simulator all start and end a step together."""

    min: int
    average: int
    max: int


@dataclass
class CycleRange(StandIn):
    cyclesFrom: Moment
    cyclesTo: Moment


@dataclass
class IpuStep(StandIn):
    cycles: int
    activeCycles: CycleRange


@dataclass
class Step(StandIn):
    program: Program
    ipus: list[IpuStep]

    @property
    def computeSets(self) -> list[ComputeSet]:
        return [self.program.computeset] if self.program.computeset else []


@dataclass
class Run(StandIn):
    name: str
    steps: list[Step]


def _step(timed: Record, run_start: int, compilation: Compilation) -> Step:
    index, start = timed.get("step", 0), run_start + timed.get("start", 0)
    tiles, per_ipu = tiles_of(compilation._steps[index]), compilation.target.tilesPerIpu
    ipus = []
    for ipu in range(compilation.target.numIPUs):
        takes_part = tiles.start < (ipu + 1) * per_ipu and ipu * per_ipu < tiles.stop
        end = start + (timed.get("cycles", 0) if takes_part else 0)
        ipus.append(IpuStep(end - start, CycleRange(Moment(start, start, start), Moment(end, end, end))))
    return Step(compilation.programs[index], ipus)


class Execution(StandIn):
    """As in PopVision, a profile without runs has a total of 0 cycles."""

    def __init__(self, execution: Record, compilation: Compilation) -> None:
        self.runs: list[Run] = []
        cycles = 0
        for run in execution.get("runs", []):
            self.runs.append(
                Run(run.get("name", ""), [_step(each, cycles, compilation) for each in run.get("steps", [])])
            )
            cycles += run["cycles"]
        self.totalCycles = Amount(cycles)
        self.steps = [step for run in self.runs for step in run.steps]
        self.computeSets = compilation.computeSets if self.runs else []
