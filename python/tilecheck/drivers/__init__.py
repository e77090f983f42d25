"""The kit for writing a driver, and the drivers for real compilers. None of it needs tilecheck's compiled library.

A driver subclasses `Driver`, turns a `Job` into a `Compiled` that holds a `Report`, and calls `serve`.
"""

from .driver import Compiled, Driver, Input, Job, Profile, Refusal, Tensors
from .protocol import serve
from .report import Buffer, MemorySpace, Metric, Op, Pass, Remark, Report, SourceOp

__all__ = [
    "Buffer",
    "Compiled",
    "Driver",
    "Input",
    "Job",
    "MemorySpace",
    "Metric",
    "Op",
    "Pass",
    "Profile",
    "Refusal",
    "Remark",
    "Report",
    "SourceOp",
    "Tensors",
    "serve",
]
