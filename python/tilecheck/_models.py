"""Each thing that a user may call a model, as a file or as bytes for the library."""

from __future__ import annotations

import contextlib
import os
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from . import _core
from ._errors import InputError
from ._settings import Path

_SOURCE_LINES = "debug.retainDebugInformation"


@dataclass
class Source:
    """A model that the library can read."""

    content: Path | bytes
    example_inputs: dict[str, Any] = field(default_factory=dict)
    folder: tempfile.TemporaryDirectory[str] | None = None
    """Holds an exported model. Weights are read when they are needed, so it must outlast the session."""

    def model(self) -> _core.Model:
        content = self.content
        return _core.Model.from_bytes(content) if isinstance(content, bytes) else _core.Model.load(content)

    def session(self, settings: _core.OpenOptions) -> _core.Session:
        if isinstance(self.content, bytes):
            return _core.Session.of_model(self.model(), settings)
        return _core.Session.of_file(self.content, settings)


def source_of(model: object, args: tuple[object, ...], settings: _core.OpenOptions) -> Source:
    """Exports a torch model. It then asks the device, in `settings`, to keep the source lines that the export has."""
    if callable(model):
        from . import _torch_export

        if settings.devices.info(settings.device).honours(_SOURCE_LINES):
            settings.options.set(_SOURCE_LINES, "true")
        return _torch_export.export(model, args)
    if args:
        raise InputError(
            "example arguments are for a torch or JAX model, and this one is already a graph\n"
            "  fix: name the other arguments, as in device='cpu'"
        )
    if isinstance(model, str | os.PathLike):
        return Source(model)
    if isinstance(model, bytes | bytearray | memoryview):
        return Source(bytes(model))
    # By name, so that onnx need not be imported. It goes as bytes, since its protobuf is not ours.
    if type(model).__name__ == "ModelProto" and hasattr(model, "SerializeToString"):
        return Source(model.SerializeToString())
    raise InputError(
        f"a {type(model).__name__} is not a model\n"
        "  fix: give a path, bytes, an onnx.ModelProto, or a torch or JAX model with example arguments"
    )


@contextlib.contextmanager
def reference_model(
    model: object, args: tuple[object, ...], settings: _core.OpenOptions
) -> Iterator[_core.Model | None]:
    """A torch model is exported with the example arguments of the model that it is the reference for."""
    if model is None:
        yield None
        return
    source = source_of(model, args if callable(model) else (), settings)
    with source.folder or contextlib.nullcontext():
        yield source.model()
