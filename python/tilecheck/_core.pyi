"""The extension module that python/bindings defines. It is private: the package's other files are its only users."""

import enum
import os
import pathlib
from collections.abc import Mapping, Sequence
from typing import Literal

import numpy as np
from numpy.typing import NDArray

_Path = str | os.PathLike[str]

version: str

class Tensor:
    @staticmethod
    def from_bytes(dtype: str, shape: Sequence[int], data: NDArray[np.uint8], /) -> Tensor: ...
    @property
    def dtype(self) -> str: ...
    @property
    def shape(self) -> list[int]: ...
    def cast(self, dtype: str, /) -> Tensor: ...
    def to_bytes(self) -> bytearray: ...

class TensorInfo:
    name: str
    dtype: str
    shape: list[int]

class Report:
    label: str
    warnings: list[str]
    model_name: str
    @staticmethod
    def decode(encoded: bytes, origin: str, /) -> Report: ...
    @staticmethod
    def from_driver(reply: str, /) -> Report: ...
    def to_cbor(self) -> bytes: ...
    def to_json(self) -> str: ...
    def summary(self) -> str: ...
    def summary_html(self) -> str: ...
    def ops_json(self) -> str: ...
    def save(self, path: _Path, /) -> None: ...
    def metric(self, query: str, /) -> float: ...
    def metrics(self) -> dict[str, float]: ...

class Verdict:
    passed: bool
    notable: bool
    message: str

class Outcome(enum.Enum):
    PASSED = 0
    FAILED = 1
    BAD_INPUT = 2
    DEVICE_FAILED = 3
    INTERNAL_ERROR = 4

class CaseResult:
    outcome: Outcome
    message: str

class SuiteResult:
    cases: list[CaseResult]
    def brief_text(self) -> str: ...

class GateResult:
    suites: list[SuiteResult]
    outcome: Outcome
    def text(self) -> str: ...

class DiffFormat(enum.Enum):
    text = 0
    markdown = 1
    json = 2

def judge_rule(report: Report, rule: str, baseline: Report | None, /) -> Verdict: ...
def check_rules(name: str, report: Report, rules: Sequence[str], baseline: Report | None, /) -> GateResult: ...
def judge_snapshot(
    report: Report, path: _Path, metrics: Sequence[str], tolerances: Sequence[str], update: bool, update_flag: str, /
) -> Verdict: ...
def snapshot_suffix(report: Report, /) -> str: ...
def diff_reports(
    old: Report, new: Report, metrics: Sequence[str], most_ops: int, format: DiffFormat, settings: OpenOptions, /
) -> tuple[str, list[str]]: ...
def diff_files(
    old: _Path, new: _Path, metrics: Sequence[str], most_ops: int, format: DiffFormat, settings: OpenOptions, /
) -> tuple[str, list[str]]: ...

class Capability(enum.Enum):
    tile_model = 1
    cycles = 2
    measured_time = 4
    execution = 8
    hardware = 16
    own_passes = 32

class DeviceInfo:
    name: str
    ipus: int
    def has(self, capability: Capability, /) -> bool: ...
    def honours(self, option_key: str, /) -> bool: ...

class DeviceCache:
    def info(self, name: str, /) -> DeviceInfo: ...

def require_device(name: str, /) -> None: ...

class AnchorKind(enum.Enum):
    ALL = 0
    FINAL = 1
    EVERY_N = 2
    SUM = 3

class Options:
    def set(self, key: str, value: str, /) -> None: ...
    def add_plugin(self, path: _Path, /) -> None: ...
    def add_anchor(self, tensor: str, kind: AnchorKind, period: int, /) -> None: ...

class OpenOptions:
    format: str
    device: str
    options: Options
    devices: DeviceCache

class Model:
    @staticmethod
    def load(path: _Path, /) -> Model: ...
    @staticmethod
    def from_bytes(encoded: bytes, /) -> Model: ...

class Session:
    @staticmethod
    def of_model(model: Model, settings: OpenOptions, /) -> Session: ...
    @staticmethod
    def of_file(path: _Path, settings: OpenOptions, /) -> Session: ...
    def prepare(self) -> None: ...
    def inputs(self) -> list[TensorInfo]: ...
    def random_inputs(self) -> dict[str, Tensor]: ...
    def run(self, inputs: Mapping[str, Tensor], name: str, /) -> dict[str, Tensor]: ...
    def compare(
        self, inputs: Mapping[str, Tensor], expected: Mapping[str, Tensor], reference: Model | None, name: str, /
    ) -> dict[str, Tensor]: ...
    def report(self) -> Report: ...
    def summary(self, reset_profile: bool, /) -> str: ...
    def serialized_graph(self) -> bytes: ...
    def save_executable(self, path: _Path, /) -> None: ...

def open(paths: Sequence[_Path], settings: OpenOptions, /) -> Report: ...
def with_outputs(report: Report, outputs: Mapping[str, Tensor], expected: Mapping[str, Tensor], /) -> Report: ...

class Fit:
    fits: bool
    ipus: int
    dims: dict[str, int]
    limit: str
    report: Report

def fit(
    model: Model, settings: OpenOptions, grow: str, formulas: Sequence[tuple[str, str]], keeps_ipus: bool, /
) -> Fit: ...

class Verification:
    keep_in_float32: list[str]
    passed: bool
    message: str
    warnings: list[str]

def verify(
    model: Model,
    settings: OpenOptions,
    against: str,
    inputs: Mapping[str, Tensor],
    rtol: float | None,
    atol: float | None,
    suggest: bool,
    reference: Model | None,
    /,
) -> Verification: ...

class Suspect:
    @staticmethod
    def of(
        settings: OpenOptions, against: str, rtol: float | None, atol: float | None, timeout: float | None
    ) -> Suspect: ...

class Finding:
    kind: Literal["wrong", "error", "crash", "hang"]
    folder: pathlib.Path
    detail: str
    blamed_pass: str
    op_types: list[str]

class FaultSearch:
    findings: list[Finding]
    warnings: list[str]
    message: str

def reduce(model: Model, suspect: Suspect, out: _Path, inputs: Mapping[str, Tensor], check: str) -> FaultSearch: ...
def hunt(
    suspect: Suspect,
    out: _Path,
    seed: int,
    seconds: float | None,
    count: int | None,
    shard: tuple[int, int],
    like: Model | None,
    known: Sequence[_Path],
) -> FaultSearch: ...

class HistoryAddOptions:
    commit: str
    branch: str
    time: str
    model: str
    device: str
    config: str
    tags: dict[str, str]
    versions: dict[str, str]
    keep_reports: bool
    higher_is_better: list[str]
    lower_is_better: list[str]

class HistorySelection:
    model: str
    metric: str
    device: str
    tags: dict[str, str]
    branch: str
    commit: str

class HistoryAdded:
    new_runs: int
    notes: list[str]

class HistoryVerdict:
    passed: bool
    suites: list[SuiteResult]
    summary: str

class HistoryPoint:
    value: float
    commit: str
    time: str

class HistorySeries:
    subject: str
    metric: str
    figures: str
    points: list[HistoryPoint]

class History:
    def __init__(self, path: _Path, /) -> None: ...
    def add(self, report: Report, options: HistoryAddOptions, /) -> HistoryAdded: ...
    def add_file(self, path: _Path, options: HistoryAddOptions, /) -> HistoryAdded: ...
    def gate(self, selection: HistorySelection, tolerances: Sequence[str], /) -> HistoryVerdict: ...
    def accept(self, selection: HistorySelection, tolerances: Sequence[str], /) -> list[str]: ...
    def drop(self, selection: HistorySelection, /) -> None: ...
    def series(self, selection: HistorySelection, /) -> list[HistorySeries]: ...
    def report(self, night: str, selection: HistorySelection, /) -> Report: ...
    def diff(self, old: str, new: str, selection: HistorySelection, /) -> str: ...
    def changes(self, selection: HistorySelection, /) -> str: ...
