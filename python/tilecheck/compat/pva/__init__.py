"""A stand-in for PopVision's analysis library. It reads the simulator's reports, so every figure is simulated."""

from __future__ import annotations

import json
import os
from typing import NoReturn

from ... import _core
from ..._errors import InputError
from ..._report import load
from .._coverage import StandIn, not_covered
from .compilation import IPU, Compilation
from .execution import Execution
from .programs import Program, ProgramVisitor

__all__ = ["IPU", "Program", "ProgramVisitor", "Report", "openReport"]


class Report(StandIn):
    def __init__(self, report: _core.Report) -> None:
        document = json.loads(report.to_json())
        if "tiles" not in document.get("compilation", {}):
            raise InputError(f"the report ({report.label}) is not of an IPU\n  fix: compile for the IPU Model")
        self.compilation = Compilation(document["compilation"])
        self.execution = Execution(document.get("execution", {}), self.compilation)


def openReport(path: str | os.PathLike[str], debugPath: str = "") -> Report:
    """Opens a `profile.pop` that the stand-ins wrote, or any report of the simulator's. Poplar's own are refused."""
    return Report(load(path, format="report")._native)


def __getattr__(name: str) -> NoReturn:
    not_covered(f"pva.{name}")
