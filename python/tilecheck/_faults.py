"""Finding a compiler's faults, and shrinking them to bug reports."""

from __future__ import annotations

import os
import pathlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

from . import _core, _models, _settings
from ._errors import warn
from ._results import Verdict
from ._settings import Dims, Options, Path

if TYPE_CHECKING:
    from numpy.typing import ArrayLike


@dataclass(frozen=True)
class Finding:
    """A fault, with a folder that holds a small model which shows it."""

    kind: Literal["wrong", "error", "crash", "hang"]
    folder: pathlib.Path
    blamed_pass: str | None
    op_types: tuple[str, ...]
    detail: str


class FaultSearch(Verdict):
    """True if nothing fails."""

    findings: list[Finding]


def _result(search: _core.FaultSearch) -> FaultSearch:
    warn(search.warnings)
    result = FaultSearch(not search.findings, search.message)
    result.findings = [
        Finding(each.kind, each.folder, each.blamed_pass or None, tuple(each.op_types), each.detail)
        for each in search.findings
    ]
    return result


@contextmanager
def _exported(model: object, args: tuple[object, ...], settings: _core.OpenOptions) -> Iterator[_models.Source]:
    source = _models.source_of(model, args, settings)
    try:
        yield source
    finally:
        if source.folder:
            source.folder.cleanup()


def reduce(
    model: object,
    *args: object,
    out: Path,
    device: str | None = None,
    against: str | None = None,
    check: str | None = None,
    inputs: Mapping[str, ArrayLike] | None = None,
    rtol: float | None = None,
    atol: float | None = None,
    timeout: float | None = None,
    dims: Dims | None = None,
    options: Options | None = None,
    plugins: Sequence[Path] = (),
) -> FaultSearch:
    """Shrinks a model on which the device is wrong, fails, crashes or hangs, to a finding in the new folder `out`.

    check: in place of a device, a shell command that exits with an error on the model at `{}`.
    """
    __tracebackhide__ = True
    from . import _arrays

    settings = _settings.open_options(device, dims, options, plugins)
    with _exported(model, args, settings) as source:
        given = {**source.example_inputs, **(inputs or {})}
        tensors = {name: _arrays.to_tensor(name, value) for name, value in given.items()}
        suspect = _core.Suspect.of(settings, against or "", rtol, atol, timeout)
        return _result(_core.reduce(source.model(), suspect, out, tensors, check or ""))


def hunt(
    *,
    out: Path,
    device: str | None = None,
    against: str | None = None,
    seed: int = 1,
    seconds: float | None = None,
    count: int | None = None,
    shard: tuple[int, int] = (1, 1),
    like: object = None,
    known: Path | Sequence[Path] = (),
    rtol: float | None = None,
    atol: float | None = None,
    timeout: float | None = None,
    dims: Dims | None = None,
    options: Options | None = None,
    plugins: Sequence[Path] = (),
) -> FaultSearch:
    """Generates models, and leaves a finding in `out` for each distinct fault that is not among the `known` ones.

    shard: (2, 4) is the second of four. like: an ONNX model, of which pieces are mutated.
    """
    __tracebackhide__ = True
    settings = _settings.open_options(device, dims, options, plugins)
    suspect = _core.Suspect.of(settings, against or "", rtol, atol, timeout)
    folders = [known] if isinstance(known, str | os.PathLike) else known
    pattern = None if like is None else _models.source_of(like, (), settings).model()
    return _result(_core.hunt(suspect, out, seed, seconds, count, shard, pattern, folders))
