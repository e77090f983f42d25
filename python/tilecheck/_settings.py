"""Which device is meant, and the library's options from Python's values."""

from __future__ import annotations

import os
import sys
from collections.abc import Mapping, Sequence

from . import _core, _defaults
from ._errors import InputError

Path = str | os.PathLike[str]
OptionValue = str | int | float | bool | os.PathLike[str] | Sequence[str] | Sequence[int]
Options = Mapping[str, OptionValue]
Dims = Mapping[str, int]

# Drivers look for their compilers in this interpreter first.
os.environ["TILECHECK_HOST_PYTHON"] = sys.executable

_device_caches: dict[tuple[object, ...], _core.DeviceCache] = {}


def devices() -> _core.DeviceCache:
    """A driver's process is started once, and again only after a fork or a change of what it depends on."""
    key = (os.getpid(), os.environ.get("TILECHECK_BOARD"), os.environ.get("TILECHECK_PYTHON"))
    return _device_caches.setdefault(key, _core.DeviceCache())


def strings(values: str | Sequence[str]) -> list[str]:
    """One string is a list of one, and not of its letters."""
    return [values] if isinstance(values, str) else list(values)


def option_text(key: str, value: OptionValue) -> str:
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, str | os.PathLike):
        return os.fspath(value)
    if isinstance(value, Sequence):
        return ",".join(map(str, value))
    if value is None:
        raise InputError(f"option {key}: has no value\n  fix: give it one, or leave it out")
    return str(value)


def open_options(
    device: str | None = None, dims: Dims | None = None, options: Options | None = None, plugins: Sequence[Path] = ()
) -> _core.OpenOptions:
    settings = _core.OpenOptions()
    settings.device = device or _defaults.device()
    settings.devices = devices()
    for key, value in (options or {}).items():
        settings.options.set(key, option_text(key, value))
    for name, size in (dims or {}).items():
        settings.options.set(f"dim.{name}", str(size))
    for plugin in [plugins] if isinstance(plugins, str | os.PathLike) else plugins:
        settings.options.add_plugin(plugin)
    return settings
