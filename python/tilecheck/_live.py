"""Runs the inductor and xla drivers in this process, on models that no file holds."""

from __future__ import annotations

import contextlib
import fnmatch
import json
import tempfile
import threading
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from . import _arrays, _core
from ._errors import CompileError, DeviceUnavailableError, InputError, NotPreparedError
from .drivers import Compiled, Job, Refusal
from .drivers.built_in import open_driver

_ERRORS = {"compile": CompileError, "input": InputError, "unavailable": DeviceUnavailableError}

# torch's compiler, and the hooks in it, belong to the whole process.
_compiling = threading.Lock()


@contextlib.contextmanager
def _refusals_as_errors(device: str) -> Iterator[None]:
    try:
        yield
    except Refusal as refusal:
        fix = f"\n  fix: {refusal.fix}" if refusal.fix else ""
        raise _ERRORS[refusal.kind](f"{device}: {refusal.what}{fix}") from refusal.__cause__


class LiveSession:
    def __init__(self, device: str, model: object, calls: list[tuple[object, ...]], options: dict[str, str]) -> None:
        self._device, self._model, self._calls, self._options = device, model, calls, dict(options)
        with _refusals_as_errors(device):
            self._driver = open_driver(device)
        self._repeat = int(self._options.pop("repeat", 1))
        self._warmup = int(self._options.pop("warmup", self._repeat > 1))
        for key in self._options:
            if not any(fnmatch.fnmatchcase(key, glob) for glob in self._driver.options):
                known = ", ".join(self._driver.options)
                raise InputError(
                    f"the device {device} cannot honour the option '{key}'\n  fix: drop it; it takes {known}"
                )
        self._compiled: Compiled | None = None
        self._runs: list[dict[str, Any]] = []

    def prepare(self) -> None:
        if self._compiled:
            return
        with _compiling, _refusals_as_errors(self._device), tempfile.TemporaryDirectory(prefix="tilecheck-") as folder:
            job = Job(Path(), Path(folder), self._options, live=(self._model, *self._calls))
            self._compiled = self._driver.compile(job)

    def _prepared(self, ending: str) -> Compiled:
        if not self._compiled:
            raise NotPreparedError(f"Session must have been prepared before {ending}")
        return self._compiled

    def run(self, inputs: Mapping[str, ArrayLike], name: str) -> dict[str, _arrays.Array]:
        compiled = self._prepared("it can run")
        arrays = {key: _arrays.to_array(_arrays.to_tensor(key, value)) for key, value in inputs.items()}
        given = {key: f"{array.dtype}{list(array.shape)}" for key, array in arrays.items()}
        wanted = {each.name: f"{_arrays.numpy_type(each.dtype)}{each.shape}" for each in compiled.inputs}
        if given != wanted:
            raise InputError(f"the inputs must be {wanted}, but are {given}")
        with _refusals_as_errors(self._device):
            outputs, record = compiled.measure(arrays, self._warmup, self._repeat, is_timed=True)
        self._runs.append(record | {"name": name, "inferences": self._repeat})
        return outputs

    def _examples(self) -> dict[str, _arrays.Array] | None:
        """None unless the arrays among the example arguments are plainly the inputs."""
        inputs, examples = self._prepared("it can run").inputs, list(_arrays_in(self._calls[0]))
        if [list(np.shape(each)) for each in examples] != [each.shape for each in inputs]:
            return None
        return {
            each.name: _arrays.to_array(_arrays.to_tensor(each.name, value)).astype(_arrays.numpy_type(each.dtype))
            for each, value in zip(inputs, examples, strict=True)
        }

    def run_on_examples(self) -> None:
        inputs = self._prepared("it can run").inputs
        zeros = {each.name: np.zeros(each.shape, _arrays.numpy_type(each.dtype)) for each in inputs}
        self.run(self._examples() or zeros, "")

    def compare(
        self, inputs: Mapping[str, ArrayLike], expected: Mapping[str, ArrayLike], reference: object, name: str
    ) -> dict[str, _arrays.Array]:
        if reference is not None:
            raise InputError(f"the device {self._device} takes no reference model\n  fix: give its outputs as expected")
        outputs = self.run({**(self._examples() or {}), **inputs}, name)
        compared = _core.with_outputs(self.report(), _arrays.to_tensors(outputs), _arrays.to_tensors(expected))
        self._runs[-1] = json.loads(compared.to_json())["execution"]["runs"][-1]
        return outputs

    def report(self) -> _core.Report:
        reply = self._driver.report_reply(self._prepared("a report can be fetched"))
        if self._runs:
            reply["report"]["execution"] = {"runs": self._runs}
        return _core.Report.from_driver(json.dumps(reply))


def _arrays_in(value: Any) -> Iterator[Any]:
    if isinstance(value, tuple | list | dict):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _arrays_in(item)
    elif hasattr(value, "__array__"):
        yield value
