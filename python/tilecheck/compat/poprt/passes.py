"""Users' own passes over an ONNX model, which `poprt --custom_pass_config FILE --passes NAME` applies."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from .._coverage import StandIn

if TYPE_CHECKING:
    from onnx import ModelProto


class Pass(StandIn):
    """A subclass overrides `run`, or `__call__`."""

    def run(self, onnx_model: ModelProto) -> ModelProto:
        raise NotImplementedError(f"the pass {type(self).__name__} has no run()")

    def __call__(self, onnx_model: ModelProto) -> ModelProto:
        return self.run(onnx_model)


registered: dict[str, type[Pass]] = {}


def register(name: str) -> Callable[[type[Pass]], type[Pass]]:
    def add(new_pass: type[Pass]) -> type[Pass]:
        registered[name] = new_pass
        return new_pass

    return add
