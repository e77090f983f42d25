"""Results over time, and the gate that fails when they get worse."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, TypedDict

from . import _core
from ._errors import InputError, warn
from ._report import Report
from ._results import Text, Verdict
from ._settings import Path, strings

if TYPE_CHECKING:
    from typing_extensions import Unpack


class Selection(TypedDict, total=False):
    """A part of a history. All but `branch` and `commit` are globs; runs after `commit` are left out."""

    model: str
    metric: str
    device: str
    tags: Mapping[str, str]
    branch: str
    commit: str


class Result(TypedDict):
    """One value of one series, in base units."""

    subject: str
    metric: str
    value: float
    figures: str
    commit: str
    time: str


def _selection(fields: Selection) -> _core.HistorySelection:
    selection = _core.HistorySelection()
    for name, value in fields.items():
        if name not in Selection.__annotations__:
            raise InputError(f"a history has no {name!r}\n  fix: select by {', '.join(Selection.__annotations__)}")
        if name == "commit" and not value:
            raise InputError("the commit is empty\n  fix: name one, or leave it out to mean the newest")
        setattr(selection, name, value)
    return selection


class History:
    """A history in a file, which is made when first added to, or at "postgresql://...". A call is one transaction."""

    def __init__(self, path: Path) -> None:
        self._native = _core.History(path)

    def add(
        self,
        results: Report | Path,
        *,
        commit: str = "",
        branch: str = "",
        time: str = "",
        model: str = "",
        device: str = "",
        config: str = "",
        tags: Mapping[str, str] | None = None,
        versions: Mapping[str, str] | None = None,
        higher_is_better: Sequence[str] = (),
        lower_is_better: Sequence[str] = (),
        keep_reports: bool = False,
    ) -> int:
        """Stores a report, or any file or folder that `tilecheck history add` takes. Gives the number of new runs."""
        options = _core.HistoryAddOptions()
        options.commit, options.branch, options.time = commit, branch, time
        options.model, options.device, options.config = model, device, config
        options.tags, options.versions = dict(tags or {}), dict(versions or {})
        options.higher_is_better, options.lower_is_better = strings(higher_is_better), strings(lower_is_better)
        options.keep_reports = keep_reports
        if isinstance(results, Report):
            added = self._native.add(results._native, options)
        else:
            added = self._native.add_file(results, options)
        warn(added.notes)
        return added.new_runs

    def gate(self, *, tolerances: Sequence[str] = (), **selection: Unpack[Selection]) -> Verdict:
        """Whether each series holds at its newest run. `tolerances` are losses to let pass, such as "1%"."""
        verdict = self._native.gate(_selection(selection), strings(tolerances))
        return Verdict(verdict.passed, "".join(suite.brief_text() for suite in verdict.suites) + verdict.summary)

    def accept(self, *, tolerances: Sequence[str] = (), **selection: Unpack[Selection]) -> list[str]:
        """Makes each failing series' present level its reference. Gives a line for each."""
        return self._native.accept(_selection(selection), strings(tolerances))

    def drop(self, **selection: Unpack[Selection]) -> None:
        """Drops a bad run: that of the selection's commit, or else the newest."""
        self._native.drop(_selection(selection))

    def changes(self, **selection: Unpack[Selection]) -> str:
        """Past changes, with their commits, versions and ops. It is empty if there are none."""
        return Text(self._native.changes(_selection(selection)))

    def report(self, night: str, **selection: Unpack[Selection]) -> Report:
        """The report that was kept for a commit, a day such as "2026-03-01", or a run such as "run12"."""
        return Report(self._native.report(night, _selection(selection)))

    def diff(self, old: str, new: str, **selection: Unpack[Selection]) -> str:
        """What changed between two nights, and which ops account for it."""
        return Text(self._native.diff(old, new, _selection(selection)))

    def results(self, **selection: Unpack[Selection]) -> list[Result]:
        """Every value, oldest first within each series, as records that `pandas.DataFrame` takes."""
        return [
            Result(
                subject=series.subject,
                metric=series.metric,
                value=point.value,
                figures=series.figures,
                commit=point.commit,
                time=point.time,
            )
            for series in self._native.series(_selection(selection))
            for point in series.points
        ]
