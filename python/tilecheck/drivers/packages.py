"""What the drivers for real compilers share: their packages' versions, and the machine that they run on."""

from __future__ import annotations

import difflib
import importlib.metadata
import importlib.util
import os
import platform
import sys
from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from .driver import Compiled, Driver, Job, Refusal


@dataclass(frozen=True)
class Package:
    name: str
    """As pip knows it."""
    module: str
    tested: str = ""
    """The release that tilecheck's tests run, such as "2.13". Empty if any will do."""

    def is_installed(self) -> bool:
        """Without importing it, which can take seconds."""
        try:
            return importlib.util.find_spec(self.module) is not None
        except ModuleNotFoundError:
            return False

    def version(self) -> str:
        try:
            return importlib.metadata.version(self.name)
        except importlib.metadata.PackageNotFoundError:  # Another build, such as onnxruntime-gpu.
            return str(getattr(importlib.import_module(self.module), "__version__", "unknown"))


def require(packages: Sequence[Package]) -> None:
    if missing := [package.name for package in packages if not package.is_installed()]:
        what = f"{' and '.join(missing)} {'are' if len(missing) > 1 else 'is'} not installed"
        raise Refusal("unavailable", what, f"run `{sys.executable} -m pip install {' '.join(missing)}`")


def refuse_misspelt(name: str, known: Sequence[str], there_is_no: str) -> None:
    """Tests are skipped on a device that is unavailable, so a slip in its name must not count as that."""
    if name not in known and (near := difflib.get_close_matches(name, known, n=1, cutoff=0.75)):
        raise Refusal("input", f"{there_is_no} '{name}'", f"did you mean '{near[0]}'?")


class PackagedDriver(Driver):
    """A driver whose compiler comes as Python packages."""

    packages: Sequence[Package]

    def __init__(self, argument: str = "") -> None:
        if argument:
            raise Refusal("input", f"the device {self.name} takes nothing after its name, but has '{argument}'")
        require(self.packages)

    @abstractmethod
    def run_compiler(self, job: Job) -> Compiled: ...

    def versions(self) -> dict[str, str]:
        return {package.name: package.version() for package in self.packages if package.tested}

    def compile(self, job: Job) -> Compiled:
        # In a conda environment this loads that environment's C++ library. A wheel from PyPI would load the system's
        # older one, and break every conda package after it.
        import numpy  # noqa: F401

        compiled = self.run_compiler(job)
        for package in self.packages:
            if package.tested and not (package.version() + ".").startswith(package.tested + "."):
                warning = f"{package.name} {package.version()} is untested: tilecheck's tests run {package.tested}"
                compiled.report.warnings.append(warning)
        return compiled


def script_beside(module: str) -> str:
    """The text of the standalone.py in a driver's folder."""
    return Path(module).with_name("standalone.py").read_text()


def host_hardware(threads: int = 0) -> str:
    info = Path("/proc/cpuinfo")
    lines = info.read_text().splitlines() if info.exists() else []
    name = next((line.split(":", 1)[1].strip() for line in lines if line.startswith("model name")), platform.machine())
    threads = threads or os.cpu_count() or 1
    return f"{name}, {threads} thread{'' if threads == 1 else 's'}"


def source_line(file: str, line: int | str | None) -> str:
    """From the working folder, if it is below that."""
    return f"{file.removeprefix(os.getcwd() + os.sep)}:{line}"
