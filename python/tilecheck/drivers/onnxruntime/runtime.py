"""Sessions of ONNX Runtime on one provider, with no falling back to another."""

from __future__ import annotations

import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import onnxruntime

from ..driver import Job, Refusal
from ..onnx_files import graph as wire
from ..onnx_files.binding import require_known
from ..packages import host_hardware, refuse_misspelt
from .passes import PASSES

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
    known = [provider.removesuffix(SUFFIX).lower() for provider in onnxruntime.get_all_providers()]
    refuse_misspelt(name.lower().removesuffix(SUFFIX.lower()), known, "ONNX Runtime has no provider")
    others = ", ".join(provider.removesuffix(SUFFIX) for provider in present)
    raise Refusal("unavailable", f"ONNX Runtime {VERSION} has no provider '{name}' here, only {others}")


@dataclass
class Settings:
    provider: str
    level: str = "all"
    threads: int = 0
    cpu_fallback: bool = False
    provider_options: dict[str, str] = field(default_factory=dict)
    weights_folder: str = ""
    passes_off: list[str] = field(default_factory=list)

    @staticmethod
    def read(provider: str, job: Job) -> Settings:
        switched = list(job.options_under("passes."))
        require_known("pass", switched, list(PASSES), owner="ONNX Runtime")
        return Settings(
            provider,
            level=job.choice("driver.optimization", list(reversed(LEVELS))),
            threads=int(job.options.get("threads", 0)),
            cpu_fallback=job.flag("driver.cpuFallback"),
            provider_options=job.options_under("driver.provider."),
            weights_folder=str(job.model.parent),
            passes_off=[name for name in switched if not job.flag(f"passes.{name}")],
        )

    def hardware(self) -> str:
        host = host_hardware(self.threads)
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
    session = onnxruntime.InferenceSession(
        model, options, providers=providers, enable_fallback=False, disabled_optimizers=settings.passes_off
    )
    session.disable_fallback()
    if settings.provider not in session.get_providers():
        raise Refusal("unavailable", f"{settings.provider} is installed, but its libraries or its device did not load")
    return session


def smallest_model() -> bytes:
    """y = x + x, at IR version 7 and opset 13."""
    field, number = wire.field, wire.number_field
    node = 2 * field(wire.NODE_INPUT, b"x") + field(wire.NODE_OUTPUT, b"y") + field(wire.NODE_TYPE, b"Add")
    graph = field(wire.GRAPH_NODE, node) + field(wire.GRAPH_NAME, b"probe")
    graph += field(wire.GRAPH_INPUT, wire.write_input("x", 1, [1]))
    graph += field(wire.GRAPH_OUTPUT, wire.write_input("y", 1, [1]))
    return number(1, 7) + field(8, number(2, 13)) + field(wire.MODEL_GRAPH, graph)


def require_loaded(provider: str) -> None:
    """A provider can be listed though its libraries or its device are missing."""
    try:
        open_session(smallest_model(), Settings(provider, cpu_fallback=True))
    except Exception as error:
        raise Refusal("unavailable", str(error)) from None
