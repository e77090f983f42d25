"""What tilecheck raises. The user's mistakes, a device's faults and tilecheck's own bugs are different classes."""

from __future__ import annotations

import warnings
from collections.abc import Iterable
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ._report import Report


class Error(Exception):
    """The base of every error of tilecheck's. The text says what went wrong, where, and what to do."""


class InputError(Error):
    """A file, option, rule or call is wrong, or a report has too little evidence to answer a question."""


class CompileError(InputError):
    """A compiler refused the model."""


class UnsupportedError(CompileError):
    """Something valid that tilecheck cannot do, such as an op that it lacks."""


class NotPreparedError(InputError):
    """A session was asked for something before `prepare()`."""


class OutOfMemoryError(Error):
    """The model does not fit. `report` has all its figures."""

    def __init__(self, message: str, report: Report) -> None:
        super().__init__(message)
        self.report = report

    def __reduce__(self) -> tuple[type[OutOfMemoryError], tuple[str, Report]]:
        return type(self), (str(self), self.report)


class DeviceError(Error):
    """A device crashed, hung or answered nonsense."""


class DeviceUnavailableError(DeviceError):
    """A device cannot be opened on this machine. Under pytest, this skips the test."""


class InternalError(Error):
    """A bug in tilecheck itself."""


class CheckFailed(AssertionError):
    """A rule or a snapshot does not hold. It is no `Error`, so `except tc.Error` cannot hide it."""


class ReportWarning(UserWarning):
    """Something that a compiler or an importer had to say about its input."""


def warn(messages: Iterable[str]) -> None:
    """Blames the caller of the public function that calls this."""
    for message in messages:
        warnings.warn(message, ReportWarning, stacklevel=3)


# Tracebacks then give the names by which users know them.
for _class in (
    *(Error, InputError, CompileError, UnsupportedError, NotPreparedError, OutOfMemoryError),
    *(DeviceError, DeviceUnavailableError, InternalError, CheckFailed, ReportWarning),
):
    _class.__module__ = "tilecheck"
