"""OpenVINO, on ONNX or its own IR."""

from __future__ import annotations

from ..driver import Compiled, Job, Refusal
from ..packages import Package, PackagedDriver, refuse_misspelt, script_beside

DEVICES = ("CPU", "GPU", "NPU")
# These hand the model on to other devices, and a report would not say to which.
VIRTUAL_DEVICES = ("AUTO", "BATCH", "HETERO", "MULTI")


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
        if self._device.partition(":")[0] in VIRTUAL_DEVICES:
            raise Refusal("input", f"OpenVINO's '{device}' chooses among devices", "name one, as in openvino:GPU")
        from .compiler import available_devices

        present = available_devices()
        if not any(self._device in (name, name.partition(".")[0]) for name in present):
            refuse_misspelt(self._device.partition(".")[0], DEVICES, "OpenVINO has no device")
            raise Refusal("unavailable", f"OpenVINO has no device '{device}' here, only {', '.join(present)}")
        self.name = f"openvino:{self._device}"
        self.capabilities = (*self.capabilities, "hardware")

    def run_compiler(self, job: Job) -> Compiled:
        from .compiler import Compilation

        return Compilation(self._device, job).compiled()
