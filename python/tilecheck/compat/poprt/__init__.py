"""A stand-in for PopRT: its command, compiler, runner and ONNX passes."""

from typing import NoReturn

from .._coverage import not_covered
from . import compiler, runtime
from .passes import Pass, register

__all__ = ["Pass", "compiler", "register", "runtime"]


def __getattr__(name: str) -> NoReturn:
    not_covered(f"poprt.{name}")
