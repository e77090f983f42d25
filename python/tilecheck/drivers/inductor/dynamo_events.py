"""Graph breaks and recompiles, each with the user's line."""

from __future__ import annotations

import contextlib
import re
from collections.abc import Iterator
from typing import Any
from unittest import mock

import torch
from torch._dynamo import convert_frame
from torch._dynamo.symbolic_convert import InstructionTranslatorBase

from ..packages import source_line
from ..python_models import is_users_file, users_line
from ..report import Remark

GRAPH_BREAKS, RECOMPILES = "graph_breaks.count", "recompiles.count"


def _reason_of(error: Any) -> str:
    """Dynamo's title for the break, and the first sentence of its explanation unless that only repeats it."""
    found = re.search(r"Explanation: (.*?)(?:(?<!e\.g)\.\s|\.?$)", str(error), re.MULTILINE)
    title = getattr(error, "gb_type", "") or str(error).strip().partition("\n")[0]
    return f"{title}: {found[1]}" if found and title.lower() not in found[1].lower() else title


class DynamoEvents:
    def __init__(self, models_line: str) -> None:
        self.remarks: list[Remark] = []
        self._models_line = models_line
        self._break_places: set[object] = set()

    @contextlib.contextmanager
    def watching(self) -> Iterator[None]:
        log_break = InstructionTranslatorBase.log_graph_break
        find_reasons = convert_frame.get_and_maybe_log_recompilation_reasons

        def on_break(translator: Any, code_options: Any, reason: str, exc: Any) -> None:
            self._note_break(exc)
            log_break(translator, code_options, reason, exc)

        def on_recompile(entries: Any, frame: Any, *args: Any, **kwargs: Any) -> Any:
            reasons = find_reasons(entries, frame, *args, **kwargs)
            self._note_recompile(frame.f_code, reasons)
            return reasons

        with (
            mock.patch.object(InstructionTranslatorBase, "log_graph_break", on_break),
            mock.patch.object(convert_frame, "get_and_maybe_log_recompilation_reasons", on_recompile),
        ):
            yield

    def _note_break(self, error: Any) -> None:
        """Dynamo meets one break again in each function that calls the one which has it. It counts once."""
        while isinstance(error.__cause__, type(error)):  # As when a loop makes it give up on the whole function.
            error = error.__cause__
        stack = getattr(error, "real_stack", None) or torch._guards.TracingContext.extract_stack()
        remark = Remark(GRAPH_BREAKS, _reason_of(error), users_line(stack) or self._models_line)
        place = (stack[-1].filename, stack[-1].lineno) if stack else remark.reason
        if place not in self._break_places:
            self._break_places.add(place)
            self.remarks.append(remark)

    def _note_recompile(self, code: Any, reasons: list[str]) -> None:
        is_users = is_users_file(code.co_filename)
        location = source_line(code.co_filename, code.co_firstlineno) if is_users else self._models_line
        # A reason starts with the number of the compilation whose guard failed.
        reason = re.sub(r"^\d+/\d+: ", "", reasons[0].strip().partition("\n")[0]) if reasons else "a guard failed"
        self.remarks.append(Remark(RECOMPILES, reason, location))
