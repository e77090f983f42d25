"""How much of a model fits, and on how many IPUs."""

from __future__ import annotations

import contextlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from . import _core, _models, _settings
from ._report import Report
from ._settings import Options, Path


@dataclass(frozen=True)
class Fit:
    """True if the model fits. `limit` says why one IPU fewer, or one more of the grown dimension, will not do."""

    fits: bool
    ipus: int
    dims: dict[str, int]
    limit: str
    label: str
    report: Report = field(repr=False)

    def __bool__(self) -> bool:
        return self.fits


def fit(
    model: object,
    *args: object,
    grow: str = "",
    device: str | None = None,
    dims: Mapping[str, int | str] | None = None,
    options: Options | None = None,
    plugins: Sequence[Path] = (),
) -> Fit:
    """The fewest IPUs that hold a model, or the option numIPUs; and with `grow`, the largest size that fits on those.

    A dimension may be a formula, such as `{"total": "sequence+past"}`. Each answer was compiled.
    """
    __tracebackhide__ = True
    sizes = {name: size for name, size in (dims or {}).items() if not isinstance(size, str)}
    formulas = [(name, size) for name, size in (dims or {}).items() if isinstance(size, str)]
    settings = _settings.open_options(device, sizes, options, plugins)
    source = _models.source_of(model, args, settings)
    with source.folder or contextlib.nullcontext():
        found = _core.fit(source.model(), settings, grow, formulas, "numIPUs" in (options or {}))
    return Fit(found.fits, found.ipus, found.dims, found.limit, found.report.label, Report(found.report))
