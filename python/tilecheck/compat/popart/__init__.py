"""A stand-in for PopART's inference API."""

from typing import NoReturn

from .._coverage import not_covered
from .builder import Builder
from .data import AnchorReturnType, AnchorReturnTypeId, DataFlow, InputShapeInfo, PyStepIO, TensorInfo
from .devices import DeviceConnectionType, DeviceInfo, DeviceManager, DeviceSelectionCriterion, DeviceType, SyncPattern
from .errors import OutOfMemoryException, popart_exception, popart_runtime_error, poplar_exception
from .options import ConstSGD, Instrumentation, IrSerializationFormat, Patterns, PatternsLevel, SessionOptions
from .session import InferenceSession

__all__ = [
    "AnchorReturnType",
    "AnchorReturnTypeId",
    "Builder",
    "ConstSGD",
    "DataFlow",
    "DeviceConnectionType",
    "DeviceInfo",
    "DeviceManager",
    "DeviceSelectionCriterion",
    "DeviceType",
    "InferenceSession",
    "InputShapeInfo",
    "Instrumentation",
    "IrSerializationFormat",
    "OutOfMemoryException",
    "Patterns",
    "PatternsLevel",
    "PyStepIO",
    "SessionOptions",
    "SyncPattern",
    "TensorInfo",
    "popart_exception",
    "popart_runtime_error",
    "poplar_exception",
]


def __getattr__(name: str) -> NoReturn:
    not_covered(f"popart.{name}")
