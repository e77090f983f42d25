"""The settings of a session."""

from __future__ import annotations

import enum
import json
import os
from collections.abc import Sequence
from dataclasses import dataclass, field

from .._coverage import Settings, not_covered
from .errors import poplar_exception

Instrumentation = enum.Enum("Instrumentation", "Outer Inner")
IrSerializationFormat = enum.Enum("IrSerializationFormat", "JSON")
PatternsLevel = enum.Enum("PatternsLevel", "NoPatterns Minimal Default All")

PATTERN_NAMES = ("InPlace", "PostNRepl")


@dataclass
class ConstSGD:
    """Only for tests that construct one. There is no training."""

    learning_rate: float


class Patterns(Settings):
    InPlace: bool
    PostNRepl: bool

    def __init__(self, level: PatternsLevel | Sequence[str] = PatternsLevel.Default) -> None:
        self.InPlace = self.PostNRepl = level in (PatternsLevel.Default, PatternsLevel.All)
        if not isinstance(level, PatternsLevel):
            for name in level:
                self.enablePattern(name, True)

    def enablePattern(self, name: str, enabled: bool) -> Patterns:
        setattr(self, name, enabled)
        return self

    def isPatternEnabled(self, name: str) -> bool:
        return bool(getattr(self, name))

    def enableRuntimeAsserts(self, enabled: bool) -> Patterns:
        """In PopART these check that its mandatory patterns ran. tilecheck needs none."""
        return self


@dataclass
class SessionOptions(Settings):
    compileEngine: bool = True
    engineOptions: dict[str, str] = field(default_factory=dict)
    reportOptions: dict[str, str] = field(default_factory=dict)
    enableReplicatedGraphs: bool = False
    replicatedGraphCount: int = 1
    instrumentWithHardwareCycleCounter: bool = False
    hardwareInstrumentations: set[Instrumentation] = field(default_factory=lambda: {Instrumentation.Outer})
    enableEngineCaching: bool = False
    cachePath: str = "session_cache"
    # These choose between programs that compute the same. The simulator has only one.
    enableExplicitMainLoops: bool = False
    enableOutlining: bool = True
    outlineThreshold: float = 1.0
    useHostCopyOps: bool = False


_RUN_COUNT = "autoReport.executionProfileProgramRunCount"
_ENGINE_SWITCHES = (
    *("autoReport.all", "autoReport.outputGraphProfile", "autoReport.outputExecutionProfile"),
    *("autoReport.outputSerializedGraph", "autoReport.outputDebugInfo", "debug.allowOutOfMemory"),
    *("debug.instrument", "debug.instrumentCompute", "debug.retainDebugInformation"),
)


class EngineOptions:
    """Poplar's options, from the session and then from the environment."""

    def __init__(self, options: SessionOptions) -> None:
        given = {**options.engineOptions, **json.loads(os.environ.get("POPLAR_ENGINE_OPTIONS") or "{}")}
        self.directory = str(given.pop("autoReport.directory", "."))
        self.most_runs = int(given.pop(_RUN_COUNT)) if _RUN_COUNT in given else None
        switches = {key: _switch(key, value) for key, value in given.items()}
        everything = switches.get("autoReport.all", False)
        self.writes_runs = switches.get("autoReport.outputExecutionProfile", everything)
        self.writes_profile = self.writes_runs or switches.get("autoReport.outputGraphProfile", everything)
        self.writes_debug_info = switches.get("autoReport.outputDebugInfo", everything)
        self.writes_graph = switches.get("autoReport.outputSerializedGraph", False)
        self.allows_out_of_memory = switches.get("debug.allowOutOfMemory", False)
        instrumented = switches.get("debug.instrument") or switches.get("debug.instrumentCompute")
        self.profiles_runs = bool(self.writes_runs or instrumented)


def _switch(key: str, value: object) -> bool:
    if key not in _ENGINE_SWITCHES:
        not_covered(f"The engine option {key}")
    if str(value).lower() not in ("true", "false"):
        raise poplar_exception(f"Invalid value '{value}' for option '{key}'. Valid values: 'true', 'false'")
    return str(value).lower() == "true"
