"""The drivers that come with tilecheck. Each imports its compiler only when it first compiles."""

from __future__ import annotations

from collections.abc import Callable

from .driver import Driver, Refusal
from .inductor import Inductor
from .iree import Iree
from .onnxruntime import OnnxRuntime
from .openvino import OpenVino
from .vela import Vela
from .xla import Xla

_DRIVERS: dict[str, Callable[[str], Driver]] = {
    "inductor": Inductor,
    "iree": Iree,
    "onnxruntime": OnnxRuntime,
    "openvino": OpenVino,
    "vela": Vela,
    "xla": Xla,
}


def open_driver(device: str) -> Driver:
    """From a device's name, such as "vela:ethos-u55-128"."""
    name, _, argument = device.partition(":")
    if name not in _DRIVERS:
        raise Refusal("input", f"there is no driver '{name}'", "use one of " + ", ".join(_DRIVERS))
    return _DRIVERS[name](argument)
