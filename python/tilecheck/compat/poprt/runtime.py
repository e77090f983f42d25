"""`poprt.runtime`"""

from __future__ import annotations

import os
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ... import _arrays, _core, _settings
from ..._errors import InputError
from .._coverage import StandIn
from .compiler import Executable


@dataclass
class DataDesc(StandIn):
    name: str
    shape: list[int]
    _dtype: str

    def numpy_data_type(self) -> np.dtype[Any]:
        return np.dtype(_arrays.numpy_type(self._dtype))


class Runner(StandIn):
    """Runs what `poprt --export_popef` or the compiler made."""

    def __init__(self, popef: str | os.PathLike[str] | Executable) -> None:
        if isinstance(popef, Executable):
            self._session = popef._session
        else:
            settings = _settings.open_options("ipu-model")
            settings.format = "executable"
            self._session = _core.Session.of_file(popef, settings)

    def get_execute_inputs(self) -> list[DataDesc]:
        return [DataDesc(info.name, info.shape, info.dtype) for info in self._session.inputs()]

    def get_execute_outputs(self) -> list[DataDesc]:
        return list(self._outputs)

    @cached_property
    def _outputs(self) -> list[DataDesc]:
        """One run shows their names and shapes."""
        results = self._session.run(self._session.random_inputs(), "")
        return [DataDesc(name, tensor.shape, tensor.dtype) for name, tensor in results.items()]

    def execute(self, inputs: Mapping[str, ArrayLike], outputs: Mapping[str, _arrays.Array]) -> None:
        """Fills the arrays of `outputs`."""
        results = _arrays.run(self._session, inputs, "")
        for name, array in outputs.items():
            if name not in results:
                raise InputError(f"{name!r} is not an output of the model\n  fix: use one of {', '.join(results)}")
            if (array.size, array.dtype) != (results[name].size, results[name].dtype):
                raise InputError(
                    f"the array for the output {name!r} must be {results[name].dtype}{list(results[name].shape)}, "
                    f"but is {array.dtype}{list(array.shape)}"
                )
            array[...] = results[name].reshape(array.shape)
