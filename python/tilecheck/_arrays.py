"""NumPy's arrays to and from the library's tensors."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core
from ._errors import InputError

Array = NDArray[Any]

_NUMPY_TYPES = {"bool", "float16", "float32", "float64"} | {f"{u}int{n}" for u in ("", "u") for n in (8, 16, 32, 64)}


def numpy_type(dtype: str) -> str:
    """The type itself or, for one that NumPy lacks, the type that stands for it."""
    if dtype in _NUMPY_TYPES:
        return dtype
    return "float32" if "float" in dtype else "uint8" if dtype.startswith("u") else "int8"


def to_tensor(name: str, value: ArrayLike, wanted: str | None = None) -> _core.Tensor:
    """`wanted` is the model's type for it. The array is converted only if it is of the type that stands for that."""
    array = np.asarray(value.detach().cpu() if hasattr(value, "detach") else value)
    given = array.dtype.name
    is_from_ml_dtypes = array.dtype.type.__module__ == "ml_dtypes"
    if given not in _NUMPY_TYPES and not is_from_ml_dtypes:
        raise InputError(f"the input {name!r} is an array of {given}\n  fix: give real numbers or truth values")
    dense = np.ascontiguousarray(array, dtype=numpy_type(given))
    tensor = _core.Tensor.from_bytes(dense.dtype.name, array.shape, dense.reshape(-1).view(np.uint8))
    return tensor.cast(wanted) if wanted and numpy_type(wanted) == tensor.dtype else tensor


def to_array(tensor: _core.Tensor) -> Array:
    dtype = numpy_type(tensor.dtype)
    return np.frombuffer(tensor.cast(dtype).to_bytes(), dtype).reshape(tensor.shape)


def to_inputs(session: _core.Session, inputs: Mapping[str, ArrayLike]) -> dict[str, _core.Tensor]:
    wanted = {info.name: info.dtype for info in session.inputs()}
    return {key: to_tensor(key, value, wanted.get(key)) for key, value in inputs.items()}


def to_tensors(arrays: Mapping[str, ArrayLike]) -> dict[str, _core.Tensor]:
    return {key: to_tensor(key, value) for key, value in arrays.items()}


def to_arrays(tensors: Mapping[str, _core.Tensor]) -> dict[str, Array]:
    return {key: to_array(tensor) for key, tensor in tensors.items()}


def run(session: _core.Session, inputs: Mapping[str, ArrayLike], name: str) -> dict[str, Array]:
    return to_arrays(session.run(to_inputs(session, inputs), name))
