"""PopART's exceptions. Tests compare their texts, so those are PopART's too."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator

from ..._errors import Error, InputError


class popart_exception(Error):
    pass


class popart_runtime_error(popart_exception):
    pass


class poplar_exception(Error):
    pass


class OutOfMemoryException(popart_exception):
    def __init__(self, message: str, summary: str | None = None, profile_path: str = "") -> None:
        super().__init__(message)
        self._summary, self._profile_path = summary, profile_path

    def getSummaryReport(self) -> str:
        if self._summary is None:
            raise popart_exception("Set the engine option 'debug.allowOutOfMemory' to true to get the graph report")
        return self._summary

    def getProfilePath(self) -> str:
        return self._profile_path


@contextlib.contextmanager
def as_popart_errors() -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise popart_exception(str(error)) from error
