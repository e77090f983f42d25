"""What the parts of the driver share."""

from __future__ import annotations

from typing import Any, Literal

Message = dict[str, Any]


class Refusal(Exception):
    """An error reply."""

    def __init__(self, kind: Literal["compile", "input", "unavailable"], what: str, fix: str = "") -> None:
        super().__init__(what)
        self.kind, self.what, self.fix = kind, what, fix
