"""Answers that behave as plain truth values, numbers and text, and can also explain themselves."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable
from numbers import Real
from typing import Any, TypeVar, cast

from . import _core

_Verdict = TypeVar("_Verdict", bound="Verdict")
_MIRRORED = str.maketrans("<>", "><")


class Verdict(int):
    """True or false. Its `repr` is the explanation, so a failed `assert` shows why."""

    message: str

    def __new__(cls: type[_Verdict], passed: bool, message: str) -> _Verdict:
        verdict = super().__new__(cls, passed)
        verdict.message = message.strip()
        return verdict

    @property
    def passed(self) -> bool:
        return bool(self)

    def __repr__(self) -> str:
        return self.message

    def __reduce__(self) -> tuple[type[Verdict], tuple[bool, str], dict[str, Any]]:
        return type(self), (self.passed, self.message), self.__dict__


class Verification(Verdict):
    keep_in_float32: list[str]
    """With `suggest`: the value for the option fp16SkipOps."""


class Text(str):
    """Text that a prompt or a notebook shows as it would be printed."""

    def __repr__(self) -> str:
        return str(self)


def _comparison(symbol: str, compare: Callable[[Any, Any], Any]) -> Callable[[Figure, object], Any]:
    def method(figure: Figure, other: object) -> Any:
        __tracebackhide__ = True
        figure.explain(symbol, other)
        if isinstance(other, Figure):
            other.explain(symbol.translate(_MIRRORED), figure.plain)
        if math.isnan(figure.plain):
            return False
        return compare(figure.plain, other.plain if isinstance(other, Figure) else other)

    return method


class Figure:
    """A metric's value, which remembers where it came from.

    Comparing it with a number is judged as the same rule would be. So a budget on an op that is not there, or on a
    trace that lost events, raises InputError and does not pass.
    """

    plain: int | float
    query: str
    report: _core.Report

    def explain(self, symbol: str, limit: object) -> str:
        """What the rule "QUERY SYMBOL LIMIT" says, or nothing if `limit` could not be in a rule."""
        __tracebackhide__ = True
        if getattr(limit, "shape", None) == ():
            limit = cast(Any, limit).item()
        if not isinstance(limit, Real) or not 0 <= float(limit) < math.inf:
            return ""
        return _core.judge_rule(self.report, f"{self.query} {symbol} {float(limit)!r}", None).message

    __lt__ = _comparison("<", operator.lt)
    __le__ = _comparison("<=", operator.le)
    __gt__ = _comparison(">", operator.gt)
    __ge__ = _comparison(">=", operator.ge)
    __eq__ = _comparison("==", operator.eq)
    __ne__ = _comparison("!=", operator.ne)

    def __hash__(self) -> int:
        return hash(self.plain)

    def __reduce__(self) -> tuple[type[int | float], tuple[int | float]]:
        return type(self.plain), (self.plain,)


class _WholeFigure(Figure, int):
    pass


class _RealFigure(Figure, float):
    pass


def plain_number(value: float) -> int | float:
    return int(value) if value.is_integer() else value


def figure_of(report: _core.Report, query: str) -> float:
    value = plain_number(report.metric(query))
    figure = _WholeFigure(value) if isinstance(value, int) else _RealFigure(value)
    figure.plain, figure.query, figure.report = value, query, report
    return figure
