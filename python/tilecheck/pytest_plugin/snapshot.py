"""The object behind the fixture `tilecheck_snapshot`."""

from __future__ import annotations

import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NoReturn

import pytest

from .. import _core
from .._errors import CheckFailed, InputError
from .._report import Report
from .._settings import strings
from .ledger import Ledger
from .places import file_name_part, owner_of_test

_UPDATE_FLAG = "--tilecheck-update"


@dataclass(frozen=True, eq=False, repr=False)
class Snapshot:
    """The figures that are stored for one test. `report == snapshot` is true, or raises CheckFailed with the cause."""

    _test: pytest.Item
    _ledger: Ledger
    _name: str = ""
    _metrics: Sequence[str] = ()
    _tolerances: Sequence[str] = ()

    def __call__(self, name: str = "", *, metrics: Sequence[str] = (), tolerances: Sequence[str] = ()) -> Snapshot:
        """Another snapshot of the same test, or one with settings.

        name: tells several snapshots of one test apart.
        metrics: the queries to keep; by default, every exact metric.
        tolerances: such as "2%" or "cycles.*=max(2%, 30)"; by default, nothing may move.
        """
        return replace(self, _name=name, _metrics=strings(metrics), _tolerances=strings(tolerances))

    def __eq__(self, report: object) -> bool:
        # It raises because pytest cuts the explanation of a false comparison short, and that of an exception not.
        __tracebackhide__ = True
        if not isinstance(report, Report):
            raise InputError(f"a snapshot is compared with a report, not with a {type(report).__name__}")
        owner, suffix = owner_of_test(self._test), _core.snapshot_suffix(report._native)
        path = owner + ("." + file_name_part(self._name) if self._name else "") + suffix
        updating = bool(self._test.config.getoption("tilecheck_update"))
        # A second report is compared with the first, which it would otherwise replace unseen.
        is_first = self._ledger.note_use(owner, path, suffix)
        verdict = _core.judge_snapshot(
            report._native, os.path.relpath(path), self._metrics, self._tolerances, updating and is_first, _UPDATE_FLAG
        )
        if verdict.notable:
            self._ledger.note_written(path)
        if not verdict.passed and updating:
            raise InputError(
                f"{os.path.relpath(path)}: this test has two different snapshots of one name\n"
                "  fix: name each, as in tilecheck_snapshot('fused')"
            )
        if not verdict.passed:
            raise CheckFailed(verdict.message.rstrip())
        return True

    def __ne__(self, report: object) -> NoReturn:
        raise InputError("a report cannot be asked to differ from a snapshot: a missing file would pass\n  fix: use ==")

    def __bool__(self) -> NoReturn:
        raise InputError("a snapshot is not a check by itself\n  fix: write `assert report == tilecheck_snapshot`")

    def __repr__(self) -> str:
        return f"tilecheck_snapshot({self._name!r})" if self._name else "tilecheck_snapshot"
