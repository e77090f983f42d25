"""Unit tests for what an ML compiler did.

    import tilecheck as tc

    report = tc.compile("resnet50.onnx", dims={"batch": 1})
    report.check("memory.max_tile <= 560 KiB", "cycles.total < 1M")

The compiled library is loaded when a name first needs it. So pytest starts no slower for having the plug-in, and
`tilecheck.drivers` works where there is no compiled library at all.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from ._errors import (
    CheckFailed,
    CompileError,
    DeviceError,
    DeviceUnavailableError,
    Error,
    InputError,
    InternalError,
    NotPreparedError,
    OutOfMemoryError,
    ReportWarning,
    UnsupportedError,
)

if TYPE_CHECKING:
    from ._faults import FaultSearch, Finding, hunt, reduce
    from ._fit import Fit, fit
    from ._history import History
    from ._report import Op, Report, diff, load
    from ._results import Verdict
    from ._session import Session, compile, verify
    from ._version import __version__
    from .pytest_plugin.snapshot import Snapshot

__all__ = [
    "CheckFailed",
    "CompileError",
    "DeviceError",
    "DeviceUnavailableError",
    "Error",
    "FaultSearch",
    "Finding",
    "Fit",
    "History",
    "InputError",
    "InternalError",
    "NotPreparedError",
    "Op",
    "OutOfMemoryError",
    "Report",
    "ReportWarning",
    "Session",
    "Snapshot",
    "UnsupportedError",
    "Verdict",
    "__version__",
    "compile",
    "diff",
    "fit",
    "hunt",
    "load",
    "reduce",
    "verify",
]

_HOMES = {
    "FaultSearch": "._faults",
    "Finding": "._faults",
    "Fit": "._fit",
    "History": "._history",
    "Op": "._report",
    "Report": "._report",
    "Session": "._session",
    "Snapshot": ".pytest_plugin.snapshot",
    "Verdict": "._results",
    "__version__": "._version",
    "compile": "._session",
    "diff": "._report",
    "fit": "._fit",
    "hunt": "._faults",
    "load": "._report",
    "reduce": "._faults",
    "verify": "._session",
}

# Hidden from type checkers, which would otherwise accept any misspelt name.
if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module 'tilecheck' has no attribute {name!r}")
        globals()[name] = getattr(import_module(_HOMES[name], __name__), name)
        return globals()[name]


def __dir__() -> list[str]:
    return __all__
