"""What a test may ask of the device."""

import pytest

from .. import _core, _defaults, _settings
from .._errors import InputError


def device_under_test() -> _core.DeviceInfo:
    """Starts it, and so raises DeviceUnavailableError if it is not on this machine."""
    return _settings.devices().info(_defaults.device())


def skip_unless_device_has(*capabilities: str, ipus: int = 1) -> None:
    known = _core.Capability.__members__
    for name in capabilities:
        if name not in known:
            raise InputError(f"tilecheck_requires: there is no capability {name!r}\n  fix: use {', '.join(known)}")
    device = device_under_test()
    if lacking := [name for name in capabilities if not device.has(known[name])]:
        pytest.skip(f"needs a device with {' and '.join(lacking)}, which {device.name} lacks")
    if device.ipus < ipus:
        pytest.skip(f"needs {ipus} IPUs, and {device.name} has {device.ipus}")
