"""One model in OpenVINO: its inputs, its runs and its profile."""

from __future__ import annotations

import statistics
from functools import cache, cached_property
from typing import Any

import numpy  # noqa: F401  # First, for the reason in packages.py.
import openvino

from ..driver import Compiled, Input, Job, Profile, Refusal, Tensors
from ..onnx_files.binding import BoundModel, require_known
from ..packages import host_hardware
from ..report import Op, Pass, Report
from . import runtime_graph
from .standalone import feed

_MOST_PROFILED = 20


@cache
def _core() -> Any:
    return openvino.Core()


def available_devices() -> list[str]:
    return list(_core().available_devices)


def _own_words(error: Exception) -> str:
    """Without the lines that say where in OpenVINO's source it was raised."""
    lines = [line for line in str(error).splitlines() if line.strip() and not line.startswith("Exception from ")]
    return "\n".join(lines)


class Compilation:
    def __init__(self, device: str, job: Job) -> None:
        self._device, self._job = device, job
        self._onnx = None if job.model.suffix.lower() == ".xml" else BoundModel.of(job)
        # Left alone, the CPU plug-in picks bfloat16 on some processors, and the figures would follow the machine.
        self._config = {"INFERENCE_PRECISION_HINT": "f32"} if device == "CPU" else {}
        if "threads" in job.options:
            self._config["INFERENCE_NUM_THREADS"] = job.options["threads"]
        self._config |= job.options_under("driver.config.")
        try:
            self._model = _core().read_model(job.model)
            self._bind_shapes()
            self._model.add_outputs(job.anchors)
            self._compiled = _core().compile_model(self._model, device, self._config)
        except RuntimeError as error:
            raise Refusal("compile", _own_words(error)) from None

    @cached_property
    def _ops(self) -> list[Op]:
        return runtime_graph.ops_of(self._compiled, self._onnx.graph if self._onnx else None)

    def _bind_shapes(self) -> None:
        if not self._onnx:
            require_known("open dimension", list(self._job.dims), [])
            require_known("input", list(self._job.shapes), [port.any_name for port in self._model.inputs])
        shapes = self._onnx.shapes if self._onnx else self._job.shapes
        wanted = {port: shapes[name] for port in self._model.inputs for name in port.names if name in shapes}
        if any(port.partial_shape != openvino.PartialShape(shape) for port, shape in wanted.items()):
            self._model.reshape({port: openvino.PartialShape(shape) for port, shape in wanted.items()})
        for port in self._model.inputs:
            if port.partial_shape.is_dynamic:
                fix = f"give its whole shape with --shape {port.any_name}=1x3x..."
                raise Refusal("input", f"the input '{port.any_name}' has an open dimension", fix)

    def compiled(self) -> Compiled:
        if self._job.results_only:
            return Compiled(Report(), self._inputs(), self._run_or_refuse)
        is_cpu = self._device == "CPU"
        threads = int(self._config.get("INFERENCE_NUM_THREADS", 0))
        report = Report(
            ops=self._ops,
            op_types=runtime_graph.OP_TYPES,
            counts_fallbacks=True,
            settings=self._config,
            hardware=host_hardware(threads) if is_cpu else _core().get_property(self._device, "FULL_DEVICE_NAME"),
            model_name=self._job.model.stem,
        )
        if self._job.flag("debug.retainPassIr"):
            report.passes = [Pass("read", runtime_graph.ops_as_read(self._model)), Pass("compiled", self._ops)]
        if self._onnx:
            self._onnx.describe(report)
        return Compiled(report, self._inputs(), self._run, self._profile)

    def _inputs(self) -> list[Input]:
        if self._onnx:
            return self._onnx.inputs()
        return [
            Input(port.any_name, port.element_type.to_dtype().name, list(port.shape)) for port in self._model.inputs
        ]

    @cached_property
    def _outputs(self) -> dict[str, Any]:
        """Each output's port, by the model's name for it."""
        if self._onnx:
            return {name: self._compiled.output(name) for name in [*self._onnx.graph.outputs, *self._job.anchors]}
        ports = enumerate(self._compiled.outputs)
        outputs = {port.any_name if port.names else f"output.{index}": port for index, port in ports}
        return outputs | {name: self._compiled.output(name) for name in self._job.anchors}

    @cached_property
    def _request(self) -> Any:
        return self._compiled.create_infer_request()

    def _run(self, inputs: Tensors) -> Tensors:
        results = self._request.infer(self._fed(inputs))
        return {name: results[port] for name, port in self._outputs.items()}

    def _fed(self, inputs: Tensors) -> dict[int, Any]:
        return feed(self._compiled, {each.name: inputs[each.name] for each in self._inputs()})

    def _run_or_refuse(self, inputs: Tensors) -> Tensors:
        try:
            return self._run(inputs)
        except RuntimeError as error:
            raise Refusal("input", _own_words(error)) from None

    def _profile(self, inputs: Tensors, repeat: int) -> Profile:
        """With a second compilation, so that the counters do not slow the timed inferences."""
        watched = _core().compile_model(self._model, self._device, self._config | {"PERF_COUNT": "YES"})
        request = watched.create_infer_request()
        # Its passes number the ops that they add, so the names differ from one compilation to the next.
        names = dict(zip(runtime_graph.node_names(watched), (op.name for op in self._ops), strict=True))
        samples: dict[str, list[float]] = {name: [] for name in names.values()}
        for _ in range(1 + min(repeat, _MOST_PROFILED)):
            request.infer(self._fed(inputs))
            for node in request.get_profiling_info():
                if node.node_name in names:
                    samples[names[node.node_name]].append(node.real_time.total_seconds())
        # An op on constants runs once, at loading, and the counters leave it out.
        return Profile({name: statistics.median(seconds[1:] or [0]) for name, seconds in samples.items()})
