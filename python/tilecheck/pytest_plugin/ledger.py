"""Keeps count of the snapshots that a run used and wrote, and lists those that no test uses any more.

A snapshot is called unused only on evidence. A test that was skipped, deselected or failed proves nothing, and
neither does a run on another device.
"""

from __future__ import annotations

import os
from collections.abc import Generator, Iterator
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import pytest

from .places import folder_of, owner_of_file, owner_of_test

_MOST_LISTED = 20
_WORKER_KEY = "tilecheck"


@dataclass
class Record:
    """What one process saw. Owners are as in `places`."""

    used: set[str] = field(default_factory=set)
    written: set[str] = field(default_factory=set)
    devices_used: set[tuple[str, str]] = field(default_factory=set)
    """An owner, and the end of a file's name that says the device and target."""
    collected: set[str] = field(default_factory=set)
    passed_with_snapshots: set[str] = field(default_factory=set)
    passed_without_snapshots: set[str] = field(default_factory=set)
    modules: set[str] = field(default_factory=set)


def _is_snapshot(path: Path) -> bool:
    """Other plug-ins keep their files in folders of the same name."""
    with path.open("rb") as file:
        return b'"tilecheck-snapshot"' in file.read(200)


class Ledger:
    def __init__(self, config: pytest.Config) -> None:
        self._config = config
        self._record = Record()

    def note_use(self, owner: str, path: str, device_suffix: str) -> bool:
        """Whether this is the file's first use in the run."""
        is_first = path not in self._record.used
        self._record.used.add(path)
        self._record.devices_used.add((owner, device_suffix))
        return is_first

    def note_written(self, path: str) -> None:
        self._record.written.add(path)

    def pytest_itemcollected(self, item: pytest.Item) -> None:
        self._record.modules.add(str(item.path))
        self._record.collected.add(owner_of_test(item))

    @pytest.hookimpl(hookwrapper=True)
    def pytest_runtest_makereport(self, item: pytest.Item) -> Generator[None, Any, None]:
        report = (yield).get_result()
        if report.when == "call" and report.passed:
            has_fixture = "tilecheck_snapshot" in getattr(item, "fixturenames", ())
            passed = self._record.passed_with_snapshots if has_fixture else self._record.passed_without_snapshots
            passed.add(owner_of_test(item))

    def pytest_sessionfinish(self) -> None:
        if (output := getattr(self._config, "workeroutput", None)) is not None:
            output[_WORKER_KEY] = asdict(self._record)

    @pytest.hookimpl(optionalhook=True)
    def pytest_testnodedown(self, node: Any) -> None:
        """xdist calls this as each worker ends."""
        for name, values in getattr(node, "workeroutput", {}).get(_WORKER_KEY, {}).items():
            getattr(self._record, name).update(values)

    def pytest_terminal_summary(self, terminalreporter: Any) -> None:
        for paths, heading in (
            (sorted(self._record.written), "written"),
            (sorted(map(str, self._unused())), "unused, which you can delete"),
        ):
            if not paths:
                continue
            terminalreporter.write_sep("-", f"tilecheck: {len(paths)} snapshot{'s' * (len(paths) > 1)} {heading}")
            for path in paths[:_MOST_LISTED]:
                terminalreporter.write_line(os.path.relpath(path))
            if len(paths) > _MOST_LISTED:
                terminalreporter.write_line(f"and {len(paths) - _MOST_LISTED} more")

    def _unused(self) -> Iterator[Path]:
        modules = [Path(module) for module in self._record.modules]
        suffixes: dict[str, tuple[str, ...]] = {}
        for owner, suffix in self._record.devices_used:
            suffixes[owner] = (*suffixes.get(owner, ()), suffix)
        for module in modules:
            for path in folder_of(module).glob("*.json"):
                if self._is_unused(path, suffixes.get(owner_of_file(path), ())) and _is_snapshot(path):
                    yield path
        for folder in {module.parent for module in modules}:
            for path in folder.glob("snapshots/*/*.json"):
                if not (folder / f"{path.parent.name}.py").exists() and _is_snapshot(path):
                    yield path

    def _is_unused(self, path: Path, suffixes_of_owner: tuple[str, ...]) -> bool:
        record, owner = self._record, owner_of_file(path)
        if str(path) in record.used:
            return False
        if owner not in record.collected:
            return self._collected_whole_modules()
        if owner in record.passed_with_snapshots:
            return path.name.endswith(suffixes_of_owner)
        return owner in record.passed_without_snapshots

    def _collected_whole_modules(self) -> bool:
        return not self._config.getoption("lf", False) and not any("::" in argument for argument in self._config.args)
