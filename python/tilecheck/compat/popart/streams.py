"""The arrays of a step: how PopART lays them out, and what it says when they are wrong."""

from __future__ import annotations

import math
import warnings
from dataclasses import dataclass, field

import numpy as np

from ..._arrays import Array
from .data import AnchorReturnTypeId, DataFlow, PyStepIO, TensorInfo, popart_type_name
from .errors import popart_runtime_error


@dataclass
class Streams:
    data_flow: DataFlow
    replicas: int
    tensors: dict[str, TensorInfo]
    inputs: list[str]
    unread_inputs: set[str]
    _narrowed: set[str] = field(default_factory=set)

    def anchor_arrays(self) -> dict[str, Array]:
        return {
            name: np.zeros(self._anchor_shape(name), self.tensors[name].data_type_lcase())
            for name in self.data_flow.anchors()
        }

    def inputs_by_replica(self, step: PyStepIO) -> list[dict[str, Array]]:
        """Checks the whole step, so that nothing runs if any of it is wrong."""
        for name in step._inputs:
            if name not in self.inputs:
                raise popart_runtime_error(
                    f"Tensor {name} is not registered as one of the inputs to the model. They are {self.inputs}."
                )
            if name in self.unread_inputs:
                warnings.warn(f"The input {name} was optimised away, so its data is not used.", stacklevel=3)
        for name in self.data_flow.anchors():
            if name not in step._outputs:
                raise popart_runtime_error(f"No tensor {name} provided in PyStepIO's outputs")
            self._check(name, step._outputs[name], math.prod(self._anchor_shape(name)), "output")
        arrays = {name: self._input(name, step) for name in self.inputs}
        has_batches = self.data_flow.batchesPerStep() > 1
        return [
            {name: array[:, replica] if has_batches else array[0, replica] for name, array in arrays.items()}
            for replica in range(self.replicas)
        ]

    def fill_anchors(self, step: PyStepIO, results_by_replica: list[dict[str, Array]]) -> None:
        for name in self.data_flow.anchors():
            shape = [self._batches_returned(name), math.prod(self.tensors[name].shape())]
            stacked = np.stack([results[name].reshape(shape) for results in results_by_replica], axis=1)
            step._outputs[name][...] = stacked.reshape(step._outputs[name].shape)

    def _batches_returned(self, name: str) -> int:
        kind = self.data_flow.art(name)
        if kind.id() in (AnchorReturnTypeId.Final, AnchorReturnTypeId.Sum):
            return 1
        return self.data_flow.batchesPerStep() // (kind.rp() or 1)

    def _anchor_shape(self, name: str) -> list[int]:
        leading = [size for size in (self._batches_returned(name), self.replicas) if size != 1]
        return leading + self.tensors[name].shape()

    def _input(self, name: str, step: PyStepIO) -> Array:
        """As [batch, replica, ...]."""
        info = self.tensors[name]
        shape = [self.data_flow.batchesPerStep(), self.replicas, *info.shape()]
        if name in self.unread_inputs:
            return np.zeros(shape, info.data_type_lcase())
        if name not in step._inputs:
            raise popart_runtime_error(f"No tensor {name} provided in PyStepIO's inputs")
        array = np.asarray(step._inputs[name])
        # An IPU has no 64-bit integers, so PopART takes either width for either.
        if {array.dtype.name, info.data_type_lcase()} == {"int32", "int64"}:
            if array.dtype == np.int64 and name not in self._narrowed:
                self._narrowed.add(name)
                warnings.warn(f"Copying (host) tensor {name} from INT64 to INT32.", stacklevel=4)
            array = array.astype(info.data_type_lcase())
        self._check(name, array, math.prod(shape), "input")
        return array.reshape(shape)

    def _check(self, name: str, array: Array, elements: int, direction: str) -> None:
        if array.size != elements:
            raise popart_runtime_error(
                f"Unexpected number of {direction} elements for Tensor {name}. Expected {elements}, but received "
                f"{array.size}.\n  replication factor = {self.replicas}\n  accumulation factor = 1\n"
                f"  batches per step = {self.data_flow.batchesPerStep()}"
            )
        given, expected = popart_type_name(array.dtype.name), self.tensors[name].data_type()
        if given != expected:
            raise popart_runtime_error(
                f"Type discrepancy for tensor {name}. User provided : {given} and expected : {expected}."
            )
