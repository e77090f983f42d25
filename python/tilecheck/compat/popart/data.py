"""What describes the data that go into a session and come out of it."""

from __future__ import annotations

import enum
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..._arrays import Array
from .._coverage import StandIn
from .errors import popart_exception

_FLOAT_NAMES = {"float16": "FLOAT16", "float32": "FLOAT", "float64": "DOUBLE"}
_NUMPY_NAMES = {popart: numpy for numpy, popart in _FLOAT_NAMES.items()}


def popart_type_name(numpy_name: str) -> str:
    return _FLOAT_NAMES.get(numpy_name, numpy_name.upper())


class TensorInfo(StandIn):
    def __init__(self, data_type: str | Array, shape: Sequence[int] | None = None) -> None:
        if not isinstance(data_type, str):
            array = np.asarray(data_type)
            data_type, shape = popart_type_name(array.dtype.name), array.shape
        if shape is None:
            raise TypeError("TensorInfo takes a type and a shape, or an array")
        try:
            self._dtype: np.dtype[Any] = np.dtype(_NUMPY_NAMES.get(data_type, data_type.lower()))
        except TypeError:
            raise popart_exception(f"no DataType {data_type}") from None
        self._shape = [int(size) for size in shape]

    def shape(self) -> list[int]:
        return list(self._shape)

    def data_type(self) -> str:
        return popart_type_name(self._dtype.name)

    def data_type_lcase(self) -> str:
        return self._dtype.name


class InputShapeInfo(StandIn):
    def __init__(self) -> None:
        self._infos: dict[str, TensorInfo] = {}

    def add(self, tensorId: str, info: TensorInfo) -> None:
        self._infos[tensorId] = info

    def has(self, tensorId: str) -> bool:
        return tensorId in self._infos

    def get(self, tensorId: str) -> TensorInfo:
        return self._infos[tensorId]


class AnchorReturnTypeId(enum.Enum):
    Final = "FINAL"
    EveryN = "EVERYN"
    All = "ALL"
    Sum = "SUM"


class AnchorReturnType(StandIn):
    def __init__(self, anchorReturnTypeId: str, returnPeriod: int | None = None) -> None:
        try:
            self._id = AnchorReturnTypeId(anchorReturnTypeId.upper())
        except ValueError:
            raise popart_exception(f"Invalid anchor return type ID supplied: {anchorReturnTypeId}") from None
        takes_period = self._id == AnchorReturnTypeId.EveryN
        if returnPeriod is None and takes_period:
            raise popart_exception("Must specify return period with option 'EVERYN'")
        if returnPeriod is not None and returnPeriod <= 0:
            raise popart_exception("Anchor return period must be greater than zero")
        if returnPeriod is not None and not takes_period:
            raise popart_exception("A return period should not be supplied for this anchor return type")
        self._period = returnPeriod or 0

    def id(self) -> AnchorReturnTypeId:
        return self._id

    def rp(self) -> int:
        return self._period


class DataFlow(StandIn):
    def __init__(
        self,
        batchesPerStep: int,
        anchorTensors: Mapping[str, AnchorReturnType] | Sequence[str] = (),
        anchorReturnType: AnchorReturnType | None = None,
    ) -> None:
        if batchesPerStep <= 0:
            raise popart_exception("'Batches per step' must be greater than zero")
        if not isinstance(anchorTensors, Mapping):
            anchorTensors = dict.fromkeys(anchorTensors, anchorReturnType or AnchorReturnType("All"))
        for period in (kind.rp() for kind in anchorTensors.values()):
            if period > batchesPerStep:
                raise popart_exception("Return period must be <= to the number of batches per step")
            if period and batchesPerStep % period:
                raise popart_exception("Return period must be a factor of the number of batches per step")
        self._batches, self._anchors = batchesPerStep, dict(anchorTensors)

    def batchesPerStep(self) -> int:
        return self._batches

    def anchors(self) -> list[str]:
        return list(self._anchors)

    def nAnchors(self) -> int:
        return len(self._anchors)

    def isAnchored(self, tensorId: str) -> bool:
        return tensorId in self._anchors

    def art(self, tensorId: str) -> AnchorReturnType:
        return self._anchors[tensorId]


class PyStepIO(StandIn):
    def __init__(self, inputs: Mapping[str, ArrayLike], outputs: Mapping[str, Array]) -> None:
        self._inputs, self._outputs = dict(inputs), dict(outputs)
