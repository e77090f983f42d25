"""The pytest plug-in: snapshots, the choice of a device, and skips that say why. It is silent when unused."""

from __future__ import annotations

import sys
from collections.abc import Generator
from typing import TYPE_CHECKING, Any

import pytest

from .. import _defaults
from .._errors import DeviceUnavailableError, InputError
from .ledger import Ledger

if TYPE_CHECKING:
    from .snapshot import Snapshot

_LEDGER = "tilecheck-ledger"


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("tilecheck")
    group.addoption(
        "--tilecheck-device",
        metavar="DEVICE",
        help="the device for calls that name none; by default TILECHECK_DEVICE, then ipu-model",
    )
    group.addoption(
        "--tilecheck-require-device", action="store_true", help="fail, and do not skip, when a device is unavailable"
    )
    group.addoption("--tilecheck-update", action="store_true", help="write snapshots from this run's reports")


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line(
        "markers",
        "tilecheck_requires(*capabilities, ipus=1): skip unless the device has that many IPUs, and each of "
        "tile_model, cycles, measured_time, execution, hardware and own_passes that is named",
    )
    config.pluginmanager.register(Ledger(config), _LEDGER)
    if device := config.getoption("tilecheck_device"):
        from .. import _core

        try:
            _core.require_device(device)
        except InputError as error:
            raise pytest.UsageError(f"--tilecheck-device: {error}") from None
        outer, _defaults.chosen_device = _defaults.chosen_device, device
        config.add_cleanup(lambda: setattr(_defaults, "chosen_device", outer))


@pytest.fixture(scope="session")
def tilecheck_device() -> str:
    """The name of the device under test. A test that takes it is skipped if the device is unavailable."""
    from .requirements import device_under_test

    device_under_test()
    return _defaults.device()


@pytest.fixture
def tilecheck_snapshot(request: pytest.FixtureRequest) -> Snapshot:
    """Compares a report with the one that is stored for this test: `assert report == tilecheck_snapshot`."""
    from .snapshot import Snapshot

    ledger = request.config.pluginmanager.get_plugin(_LEDGER)
    assert isinstance(ledger, Ledger)
    return Snapshot(request.node, ledger)


def pytest_runtest_setup(item: pytest.Item) -> None:
    for marker in item.iter_markers("tilecheck_requires"):
        from .requirements import skip_unless_device_has

        skip_unless_device_has(*marker.args, **marker.kwargs)


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport(item: pytest.Item, call: pytest.CallInfo[None]) -> Generator[None, Any, None]:
    """A device that is not on this machine says nothing about the model, so the test is skipped."""
    report = (yield).get_result()
    unavailable = call.excinfo is not None and call.excinfo.errisinstance(DeviceUnavailableError)
    if unavailable and report.failed and not item.config.getoption("tilecheck_require_device"):
        assert call.excinfo is not None
        reason = " ".join(str(call.excinfo.value).split())
        report.outcome = "skipped"
        report.longrepr = (str(item.path), (item.location[1] or 0) + 1, f"Skipped: the device is unavailable: {reason}")


def pytest_assertrepr_compare(op: str, left: object, right: object) -> list[str] | None:
    """Names the ops behind a figure when `assert report["cycles.total"] < 1000` fails."""
    results = sys.modules.get("tilecheck._results")
    if results is None or not isinstance(left, results.Figure) or op not in ("<", "<=", ">", ">=", "==", "!="):
        return None
    explanation: str = left.explain(op, right)
    return [f"{left!r} {op} {right!r}", *explanation.splitlines()] if explanation else None
