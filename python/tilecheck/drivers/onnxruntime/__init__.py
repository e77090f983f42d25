"""ONNX Runtime, on one provider."""

from __future__ import annotations

from ..driver import Compiled, Job
from ..packages import Package, PackagedDriver, script_beside
from .passes import PASSES

_OPTIONS = (
    *("dims", "anchors", "threads", "debug.instrument", "debug.retainDebugInformation", "debug.retainPassIr"),
    *("driver.optimization", "driver.profile", "passes.*"),
)


class OnnxRuntime(PackagedDriver):
    name = "onnxruntime"
    figures = "measured"
    packages = (Package("onnxruntime", "onnxruntime", "1.26"),)
    passes = PASSES
    script = script_beside(__file__)

    def __init__(self, provider: str = "") -> None:
        super().__init__()
        from . import runtime

        self._provider = runtime.find_provider(provider or "CPU")
        short_name = self._provider.removesuffix(runtime.SUFFIX)
        self.capabilities = ["execution", "measuredTime"] + ["hardware"] * (short_name in runtime.ACCELERATORS)
        self.options = _OPTIONS
        self.unoptimised = {"driver.optimization": "none"}
        if self._provider != runtime.CPU:
            runtime.require_loaded(self._provider)
            self.name = f"onnxruntime:{short_name}"
            self.options = (*_OPTIONS, "driver.cpuFallback", "driver.provider.*")

    def run_compiler(self, job: Job) -> Compiled:
        from .compiler import Compilation, results_of

        if job.results_only:
            return results_of(self._provider, job)
        return Compilation(self._provider, job).compiled()
