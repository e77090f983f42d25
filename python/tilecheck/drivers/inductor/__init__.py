"""torch.compile with its default back end, for inference."""

from __future__ import annotations

from pathlib import Path

from ..driver import Compiled, Job
from ..packages import Package, PackagedDriver

_SAMPLE = """import torch
def sample():
    return (lambda x: x @ x), (torch.ones(32, 32),)
"""


class Inductor(PackagedDriver):
    name = "inductor"
    figures = "measured"
    capabilities = ("execution", "measuredTime")
    options = ("debug.retainDebugInformation", "debug.retainPassIr", "driver.dynamic", "driver.config.*")
    packages = (Package("torch", "torch", "2.13"),)

    def run_compiler(self, job: Job) -> Compiled:
        from .compiler import Compilation

        return Compilation(job).compiled()

    def write_sample(self, folder: Path) -> str:
        (folder / "sample.py").write_text(_SAMPLE)
        return f"{folder}/sample.py:sample"
