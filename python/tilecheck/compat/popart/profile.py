"""A session's reports: the files that Poplar writes unasked, and the summary's text."""

from __future__ import annotations

import json
from collections import Counter
from pathlib import Path

from ... import _core
from .. import pva
from .._coverage import not_covered
from .options import EngineOptions

_REPORT_OPTIONS = ("showExecutionSteps", "showVarStorage", "showPerIpuMemoryUsage")


class Profile:
    def __init__(self, session: _core.Session, engine: EngineOptions, session_name: str) -> None:
        self._session, self._engine = session, engine
        self._folder = Path(engine.directory, session_name)
        self.path = self._folder / "profile.pop"

    def report(self) -> _core.Report:
        """With as many runs as the options keep. A profile of the graph alone has none."""
        report = self._session.report()
        most_runs = 0 if self._engine.writes_profile and not self._engine.profiles_runs else self._engine.most_runs
        if most_runs is None:
            return report
        document = json.loads(report.to_json())
        if "execution" in document:
            del document["execution"].setdefault("runs", [])[most_runs:]
        return _core.Report.decode(json.dumps(document).encode(), "the profile")

    def write_compiled(self, even_unasked: bool = False) -> None:
        if self._engine.writes_profile or even_unasked:
            self.report().save(self.path)
        if self._engine.writes_debug_info:
            self.report().save(self._folder / "debug.cbor")
        if self._engine.writes_graph:
            self._folder.mkdir(parents=True, exist_ok=True)
            (self._folder / "serialized_graph.capnp").write_bytes(self._session.serialized_graph())

    def write_runs(self) -> None:
        if self._engine.writes_runs:
            self.report().save(self.path)

    def summary(self, report_options: dict[str, str], reset: bool) -> str:
        """tilecheck's own summary, and then the sections that tests search for, under Poplar's headings."""
        for key in set(report_options) - set(_REPORT_OPTIONS):
            not_covered(f"The report option {key}")
        shows = {key for key, value in report_options.items() if str(value).lower() == "true"}
        report = pva.Report(self.report())
        lines = [self._session.summary(reset), *_memory_lines(report, shows), "", "Execution:"]
        if not self._engine.profiles_runs:
            lines.append("  Execution profiling not enabled")
        else:
            lines.append(f"  Total cycles: {report.execution.totalCycles.total:,} (simulated)")
        if self._engine.profiles_runs and "showExecutionSteps" in shows:
            for step in report.execution.steps:
                lines.append(f"  {step.program.type.name.removesuffix('Mid')}: {step.program.name}")
                lines.append(f"    Cycles: {max(ipu.cycles for ipu in step.ipus):,} (simulated)")
        return "\n".join(lines) + "\n"


def _memory_lines(report: pva.Report, shows: set[str]) -> list[str]:
    compilation = report.compilation
    by_type: Counter[str] = Counter()
    for tile in compilation.tiles:
        for vertex in tile.memory.vertices:
            by_type[vertex.type.name] += vertex.size
    lines = ["Memory Usage:", f"  Vertex Data ({by_type.total():,} B, simulated):", "    By Type:"]
    lines += [f"      {name}  {size:,} B" for name, size in by_type.most_common()]
    if "showPerIpuMemoryUsage" in shows:
        tiles = compilation.target.tilesPerIpu
        for ipu in range(compilation.target.numIPUs):
            used = sum(tile.memory.total.includingGaps for tile in compilation.tiles[ipu * tiles : (ipu + 1) * tiles])
            lines.append(f"  IPU {ipu}: {used:,} B")
    if "showVarStorage" in shows:
        lines.append("  Variable Storage Liveness:")
        lines += [f"    {variable.name}  {variable.size:,} B" for variable in compilation.variables]
    return lines
