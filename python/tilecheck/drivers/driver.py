"""What a driver is given, and what it gives back."""

from __future__ import annotations

import statistics
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from .report import Json, Report

Tensors = dict[str, Any]
"""NumPy arrays, by name."""


class Refusal(Exception):
    """An error that leaves the driver fit for more: the compiler refuses the model, an option or input is wrong, or
    the compiler is not on this machine. Any other exception is reported as the device's failure."""

    def __init__(self, kind: Literal["compile", "input", "unavailable"], what: str, fix: str = "") -> None:
        super().__init__(what)
        self.kind, self.what, self.fix = kind, what, fix


@dataclass
class Job:
    """A request to compile."""

    model: Path
    folder: Path
    """For the driver's own files. It lasts until the next job."""
    options: dict[str, str] = field(default_factory=dict)
    dims: dict[str, int] = field(default_factory=dict)
    shapes: dict[str, list[int]] = field(default_factory=dict)
    anchors: list[str] = field(default_factory=list)
    entry: str = ""
    """The NAME of FILE.py:NAME."""
    live: tuple[Any, ...] = ()
    """From tilecheck's Python package: (model, args), in place of what such a NAME returns."""
    results_only: bool = False
    """The report will not be asked for, so whatever only serves it can be left out."""

    def flag(self, key: str, default: bool = False) -> bool:
        text = self.options.get(key, str(default)).lower()
        if text not in ("true", "on", "yes", "1", "false", "off", "no", "0"):
            raise Refusal("input", f"option {key}: expected true or false, found '{self.options[key]}'")
        return text in ("true", "on", "yes", "1")

    def choice(self, key: str, choices: Sequence[str]) -> str:
        """The first choice is the default."""
        text = self.options.get(key, choices[0])
        chosen = next((choice for choice in choices if choice.lower() == text.lower()), None)
        if chosen is None:
            raise Refusal("input", f"option {key}: unknown choice '{text}'", "use " + ", ".join(choices))
        return chosen

    def options_under(self, prefix: str) -> dict[str, str]:
        return {key.removeprefix(prefix): value for key, value in self.options.items() if key.startswith(prefix)}


@dataclass
class Input:
    name: str
    dtype: str
    shape: list[int]


@dataclass
class Profile:
    """What further inferences under a profiler showed."""

    op_seconds: dict[str, float] = field(default_factory=dict)
    metrics: dict[str, float] = field(default_factory=dict)


@dataclass
class Compiled:
    report: Report
    inputs: list[Input] = field(default_factory=list)
    run: Callable[[Tensors], Tensors] | None = None
    """One inference, which has finished when this returns."""
    profile: Callable[[Tensors, int], Profile] | None = None
    """Takes the inputs and the number of timed inferences."""

    def measure(self, inputs: Tensors, warmup: int, repeat: int, is_timed: bool) -> tuple[Tensors, Json]:
        """The outputs, and the record of the run."""
        if self.run is None:
            raise Refusal("input", "this driver only compiles")
        seconds = []
        for _ in range(warmup + repeat):
            start = time.perf_counter()
            outputs = self.run(inputs)
            seconds.append(time.perf_counter() - start)
        record: Json = {"seconds": seconds[warmup:]} if is_timed else {}
        if self.profile:
            profile = self.profile(inputs, repeat)
            # A profiler slows what it watches. Its times give each op's share, and the plain inferences the total.
            watched = sum(profile.op_seconds.values())
            scale = min(1.0, statistics.median(seconds[warmup:]) / watched) if watched and is_timed else 1.0
            record["ops"] = [{"op": name, "seconds": own * scale} for name, own in profile.op_seconds.items()]
            record["metrics"] = profile.metrics
        return outputs, record


class Driver(ABC):
    name: str
    figures: Literal["simulated", "measured", "counted"] = "counted"
    capabilities: Sequence[str] = ()
    """Of "execution", "measuredTime", "cycles" and "hardware"."""
    options: Sequence[str] = ()
    """Globs of the option keys that it honours, and the words "dims" and "anchors". tilecheck refuses all others."""
    sample: str | None = None
    """The text of a small model, for `tilecheck devices --test`. By default that uses one in ONNX."""
    passes: Sequence[str] = ()
    """In their order, those that the option passes.NAME switches off. A finding names the one that is to blame."""
    unoptimised: Mapping[str, str] = {}
    """The options that switch all optimisation off, which tells a fault from something that is not supported."""
    script: str = ""
    """For a finding's repro.py: Python that defines run(model, inputs, finding) without tilecheck."""

    @abstractmethod
    def compile(self, job: Job) -> Compiled: ...

    def versions(self) -> dict[str, str]:
        """Of the compiler's parts. Every report records them."""
        return {}

    def write_sample(self, folder: Path) -> str:
        """In place of `sample`, for a model that is not text or that needs its name. Gives the model's path."""
        raise Refusal("input", "this driver has no sample")

    def report_reply(self, compiled: Compiled) -> Json:
        return compiled.report.to_reply({"name": self.name, "figures": self.figures, "versions": self.versions()})
