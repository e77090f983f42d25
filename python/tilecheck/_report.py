"""Reports, and all that reads one: metrics, rules and diffs."""

from __future__ import annotations

import json
import os
from collections.abc import Sequence
from typing import Literal, TypedDict

from . import _core, _settings
from ._errors import CheckFailed, DeviceError, InputError, InternalError, warn
from ._results import Text, Verdict, figure_of, plain_number
from ._settings import Dims, Options, Path


class Op(TypedDict):
    """One op of a compiled model. Its figures leave out the ops nested in it, and an unknown one is None."""

    name: str
    type: str
    module: str
    location: str
    dtype: str
    parent: str
    branch: str
    kernel: str
    device: str
    fallback: str
    flops: int | None
    bytes: int | None
    cycles: int | None
    seconds: float | None
    figures: Literal["simulated", "measured", "counted"]
    at_most: bool
    sources: list[str]
    inputs: list[str]
    outputs: list[str]
    parameters: dict[str, str]


_RAISED = {
    _core.Outcome.FAILED: CheckFailed,
    _core.Outcome.BAD_INPUT: InputError,
    _core.Outcome.DEVICE_FAILED: DeviceError,
    _core.Outcome.INTERNAL_ERROR: InternalError,
}


class Report:
    """What a compiler did, or what a profiler saw. It never changes. `compile()` and `load()` make one."""

    def __init__(self, native: _core.Report) -> None:
        self._native = native

    def __getitem__(self, query: str) -> float:
        """A metric in base units, with any filters, as in `report["cycles.total[op=ff1]"]`.

        A figure that the report lacks, or has only a part of, raises InputError.
        """
        __tracebackhide__ = True
        return figure_of(self._native, query)

    def __contains__(self, query: str) -> bool:
        try:
            self._native.metric(query)
        except InputError:
            return False
        return True

    @property
    def metrics(self) -> dict[str, float]:
        """Every complete metric, in base units."""
        return {name: plain_number(value) for name, value in self._native.metrics().items()}

    @property
    def ops(self) -> list[Op]:
        """The compiled ops in running order, as records that `pandas.DataFrame` takes."""
        ops: list[Op] = json.loads(self._native.ops_json())
        return ops

    @property
    def label(self) -> str:
        """The device and the kind of its figures, such as "ipu-model, simulated"."""
        return self._native.label

    @property
    def warnings(self) -> list[str]:
        return self._native.warnings

    def meets(self, rule: str, baseline: Report | None = None) -> Verdict:
        """Whether one rule holds, such as "ops.count <= 4". A rule that cannot be judged raises InputError."""
        __tracebackhide__ = True
        verdict = _core.judge_rule(self._native, rule, _native_baseline(baseline))
        return Verdict(verdict.passed, verdict.message)

    def check(self, *rules: str, baseline: Report | None = None) -> None:
        """Does what `tilecheck check` does, and raises CheckFailed with its text unless all is well.

        The model must fit. With a baseline that no rule mentions, no leading metric may get worse.
        """
        __tracebackhide__ = True
        if not all(isinstance(rule, str) for rule in rules):
            raise InputError("a rule is a string\n  fix: give each as an argument of its own, as in check(*rules)")
        result = _core.check_rules(self._name(), self._native, rules, _native_baseline(baseline))
        if result.outcome == _core.Outcome.PASSED:
            return
        gravest = next(case for case in result.suites[0].cases if case.outcome == result.outcome)
        # Test runners show one line in their summaries, so the cause goes first.
        cause = gravest.message.partition("\n")[0]
        raise _RAISED[result.outcome](f"{cause}\n{result.text().rstrip()}")

    def save(self, path: Path) -> None:
        """Writes it as JSON, or as CBOR if the name ends in ".cbor"."""
        self._native.save(path)

    def _name(self) -> str:
        return self._native.model_name or "report"

    def __str__(self) -> str:
        return self._native.summary()

    def __repr__(self) -> str:
        return f"<tilecheck.Report {self._name()} ({self.label})>"

    def _repr_html_(self) -> str:
        return self._native.summary_html()

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Report):
            return NotImplemented
        return self._native.to_cbor() == other._native.to_cbor()

    def __hash__(self) -> int:
        return hash(self._native.to_cbor())

    def __reduce__(self) -> tuple[object, tuple[bytes]]:
        return _decode, (self._native.to_cbor(),)


def _decode(encoded: bytes) -> Report:
    return Report(_core.Report.decode(encoded, "a pickled report"))


def _native_baseline(baseline: Report | None) -> _core.Report | None:
    if baseline is not None and not isinstance(baseline, Report):
        raise InputError(
            f"the baseline is a {type(baseline).__name__}, not a report\n  fix: open a file with tc.load()"
        )
    return None if baseline is None else baseline._native


def load(
    path: Path | Sequence[Path],
    *,
    format: str | None = None,
    device: str | None = None,
    dims: Dims | None = None,
    options: Options | None = None,
) -> Report:
    """Opens any file that the command opens: a report, a trace, a folder of ranks, or several files of one report.

    A model is compiled, and gives its report even if it does not fit. `format` overrides what the content says.
    """
    settings = _settings.open_options(device, dims, options)
    settings.format = format or ""
    report = Report(_core.open([path] if isinstance(path, str | os.PathLike) else path, settings))
    warn(report.warnings)
    return report


def diff(
    old: Report | Path,
    new: Report | Path,
    *,
    metrics: Sequence[str] = (),
    most_ops: int = 8,
    format: Literal["text", "markdown", "json"] = "text",
) -> str:
    """What changed and which ops account for it, as `tilecheck diff` prints it. Two paths may name snapshots."""
    if format not in _core.DiffFormat.__members__:
        raise InputError(f"there is no format {format!r}\n  fix: use text, markdown or json")
    request = (_settings.strings(metrics), most_ops, _core.DiffFormat[format], _settings.open_options())
    if isinstance(old, Report) or isinstance(new, Report):
        before, after = (side if isinstance(side, Report) else load(side) for side in (old, new))
        text, warnings = _core.diff_reports(before._native, after._native, *request)
    else:
        text, warnings = _core.diff_files(old, new, *request)
    warn(warnings)
    return Text(text)
