"""Exports a torch module or function to ONNX, with each op's module and source line."""

from __future__ import annotations

import contextlib
import importlib.util
import logging
import os
import re
import sys
import tempfile
import threading
import types
import warnings
from collections.abc import Callable, Iterator
from typing import Any

from ._errors import CompileError, InputError, UnsupportedError
from ._models import Source
from .drivers.torch_modes import for_inference

_STACK_TRACE = "pkg.torch.onnx.stack_trace"

# torch's tracer, and the filters of warnings, belong to the whole process.
_exporting = threading.Lock()


def _is_torchs(model: object, args: tuple[object, ...]) -> bool:
    if "torch" not in sys.modules:
        return False
    import torch
    from torch.utils._pytree import tree_leaves

    return isinstance(model, torch.nn.Module) or any(isinstance(leaf, torch.Tensor) for leaf in tree_leaves(args))


def _named_forward(function: Callable[..., object]) -> Callable[..., object]:
    """A copy under the one name whose frames torch keeps, so that ops know their lines in it."""
    if not isinstance(function, types.FunctionType):
        return function
    code = function.__code__.replace(co_name="forward")
    renamed = types.FunctionType(code, function.__globals__, None, function.__defaults__, function.__closure__)
    renamed.__kwdefaults__ = function.__kwdefaults__
    return renamed


def _as_module(model: Callable[..., object]) -> Any:
    import torch

    if isinstance(model, torch.nn.Module):
        return getattr(model, "_orig_mod", model)  # What torch.compile wrapped.

    function = _named_forward(model)

    class Function(torch.nn.Module):  # type: ignore[misc, unused-ignore]
        def forward(self, *args: object) -> object:
            return function(*args)

    return Function()


@contextlib.contextmanager
def _quietly() -> Iterator[None]:
    """The exporter warns of torch's own deprecations, which would fail a user's tests under `-W error`."""
    logger = logging.getLogger("torch.onnx")
    level = logger.level
    logger.setLevel(logging.ERROR)
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            yield
    finally:
        logger.setLevel(level)


def _shorten_source_lines(graph: Any) -> None:
    """Makes paths start from the working folder, and drops the frame of the wrapper round a function."""
    for node in graph.all_nodes():
        if trace := node.metadata_props.get(_STACK_TRACE):
            users = "\n".join(line for line in trace.splitlines() if f'File "{__file__}"' not in line)
            node.metadata_props[_STACK_TRACE] = users.replace(f'File "{os.getcwd()}{os.sep}', 'File "')


def _first_cause(error: BaseException) -> str:
    while error.__cause__ is not None:
        error = error.__cause__
    return f"{type(error).__name__}: {str(error).strip().partition(chr(10))[0]}"


def export(model: Callable[..., object], args: tuple[object, ...]) -> Source:
    name = getattr(model, "__name__", type(model).__name__)
    if not args:
        raise InputError(f"{name} needs example arguments\n  fix: give them after it, as in tc.compile(model, x)")
    if not _is_torchs(model, args):
        raise UnsupportedError(
            f"{name} is given no torch tensor, and only torch's models can be exported for this device\n"
            "  fix: for a JAX function, use device='xla'"
        )
    if importlib.util.find_spec("onnxscript") is None:
        raise InputError("torch needs the package onnxscript to export a model\n  fix: pip install onnxscript")
    import torch
    from torch.utils._pytree import tree_leaves

    module = _as_module(model)
    with _exporting, for_inference(module), _quietly():
        try:
            program = torch.onnx.export(module, args, dynamo=True, verbose=False)
        except torch.onnx.OnnxExporterError as error:
            raise CompileError(f"torch cannot export {name} to ONNX: {_first_cause(error)}") from error
    assert program is not None
    graph = program.model.graph
    _shorten_source_lines(graph)
    folder = tempfile.TemporaryDirectory(prefix="tilecheck-")
    path = os.path.join(folder.name, (re.sub(r"\W", "", name) or "model") + ".onnx")
    program.save(path)
    tensors = [leaf for leaf in tree_leaves(args) if isinstance(leaf, torch.Tensor)]
    names = [str(value.name) for value in graph.inputs]
    # A number among the arguments can be an input too. The tensors' places are then unknown.
    examples = dict(zip(names, tensors, strict=True)) if len(names) == len(tensors) else {}
    return Source(path, examples, folder)
