"""IREE, on ONNX or MLIR, for the CPU."""

from __future__ import annotations

from ..driver import Compiled, Job
from ..packages import Package, PackagedDriver, script_beside


class Iree(PackagedDriver):
    name = "iree"
    figures = "measured"
    capabilities = ("execution", "measuredTime")
    options = (
        *("dims", "anchors", "debug.retainDebugInformation", "debug.retainPassIr"),
        *("driver.optLevel", "driver.cpu", "driver.flags"),
    )
    packages = (
        Package("iree-base-compiler", "iree.compiler", "3.14"),
        Package("iree-base-runtime", "iree.runtime", "3.14"),
        Package("onnx", "onnx"),
    )
    script = script_beside(__file__)

    def run_compiler(self, job: Job) -> Compiled:
        from .compiler import Compilation

        return Compilation(job).compiled()
