"""Sessions of ONNX Runtime on one provider, with no falling back to another."""

from __future__ import annotations

import os
import platform
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import onnxruntime  # type: ignore[import-untyped, import-not-found, unused-ignore]
from protocol import Refusal

SUFFIX = "ExecutionProvider"
CPU = "CPU" + SUFFIX
# OpenVINO, CoreML and NNAPI are left out: they may choose the CPU.
ACCELERATORS = {
    "CUDA",
    "Tensorrt",
    "NvTensorRTRTX",
    "ROCM",
    "MIGraphX",
    "Dml",
    "QNN",
    "CANN",
    "VitisAI",
    "Rknpu",
    "VSINPU",
}
LEVELS = {"none": "DISABLE_ALL", "basic": "ENABLE_BASIC", "extended": "ENABLE_EXTENDED", "all": "ENABLE_ALL"}
VERSION: str = onnxruntime.__version__
ERRORS_ONLY = 3
Session = Any


def find_provider(name: str) -> str:
    """From "cuda" or "CUDAExecutionProvider"."""
    present: list[str] = onnxruntime.get_available_providers()
    for provider in present:
        if name.lower() in (provider.lower(), provider.removesuffix(SUFFIX).lower()):
            return provider
    others = ", ".join(provider.removesuffix(SUFFIX) for provider in present)
    raise Refusal("unavailable", f"ONNX Runtime {VERSION} has no provider '{name}' here, only {others}")


def processor_name() -> str:
    info = Path("/proc/cpuinfo")
    lines = info.read_text().splitlines() if info.exists() else []
    return next((line.split(":", 1)[1].strip() for line in lines if line.startswith("model name")), platform.machine())


def flag(options: dict[str, str], key: str, default: bool) -> bool:
    text = options.get(key, str(default)).lower()
    if text not in ("true", "on", "yes", "1", "false", "off", "no", "0"):
        raise Refusal("input", f"option {key}: expected true or false, found '{options[key]}'")
    return text in ("true", "on", "yes", "1")


@dataclass
class Settings:
    provider: str
    level: str = "all"
    threads: int = 0
    cpu_fallback: bool = False
    provider_options: dict[str, str] = field(default_factory=dict)
    weights_folder: str = ""

    @staticmethod
    def read(provider: str, options: dict[str, str], weights_folder: str) -> Settings:
        level = options.get("driver.optimization", "all").lower()
        if level not in LEVELS:
            raise Refusal("input", f"option driver.optimization: unknown level '{level}'", "use " + ", ".join(LEVELS))
        prefix = "driver.provider."
        own = {key.removeprefix(prefix): value for key, value in options.items() if key.startswith(prefix)}
        fallback = flag(options, "driver.cpuFallback", False)
        return Settings(provider, level, int(options.get("threads", 0)), fallback, own, weights_folder)

    def hardware(self) -> str:
        threads = self.threads or os.cpu_count()
        host = f"{processor_name()}, {threads} thread{'' if threads == 1 else 's'}"
        board = os.environ.get("TILECHECK_BOARD")
        return host if self.provider == CPU else f"{self.provider}{f' on board {board}' if board else ''}, {host}"


def open_session(
    model: bytes, settings: Settings, save_to: Path | None = None, profile_to: Path | None = None
) -> Session:
    options = onnxruntime.SessionOptions()
    options.log_severity_level = ERRORS_ONLY
    options.intra_op_num_threads = settings.threads
    options.graph_optimization_level = getattr(onnxruntime.GraphOptimizationLevel, "ORT_" + LEVELS[settings.level])
    if settings.weights_folder:
        options.add_session_config_entry(
            "session.model_external_initializers_file_folder_path", settings.weights_folder
        )
    if settings.provider != CPU and not settings.cpu_fallback:
        options.add_session_config_entry("session.disable_cpu_ep_fallback", "1")
    if save_to:
        options.optimized_model_filepath = str(save_to)
        options.add_session_config_entry(
            "session.optimized_model_external_initializers_file_name", save_to.stem + ".data"
        )
    if profile_to:
        options.enable_profiling = True
        options.profile_file_prefix = str(profile_to)
    providers = [(settings.provider, settings.provider_options)]
    session = onnxruntime.InferenceSession(model, options, providers=providers, enable_fallback=False)
    session.disable_fallback()
    if settings.provider not in session.get_providers():
        raise Refusal("unavailable", f"{settings.provider} is installed, but its libraries or its device did not load")
    return session
