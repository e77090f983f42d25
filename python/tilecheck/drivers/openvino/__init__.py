"""OpenVINO, on ONNX or its own IR."""

from __future__ import annotations

from ..driver import Compiled, Job, Refusal
from ..packages import Package, PackagedDriver, script_beside


class OpenVino(PackagedDriver):
    name = "openvino"
    figures = "measured"
    capabilities: tuple[str, ...] = ("execution", "measuredTime")
    options = ("dims", "anchors", "threads", "debug.retainDebugInformation", "debug.retainPassIr", "driver.config.*")
    packages = (Package("openvino", "openvino", "2026.5"),)
    script = script_beside(__file__)

    def __init__(self, device: str = "") -> None:
        super().__init__()
        self._device = device.upper() or "CPU"
        if self._device == "CPU":
            return
        from .compiler import available_devices

        present = available_devices()
        if not any(self._device in (name, name.partition(".")[0]) for name in present):
            raise Refusal("unavailable", f"OpenVINO has no device '{device}' here, only {', '.join(present)}")
        self.name = f"openvino:{self._device}"
        self.capabilities = (*self.capabilities, "hardware")

    def run_compiler(self, job: Job) -> Compiled:
        from .compiler import Compilation

        return Compilation(self._device, job).compiled()
