"""The answers to tilecheck's requests."""

from __future__ import annotations

import dataclasses
import time
from pathlib import Path
from typing import Any

import binding
import kernel_events
import numpy
import onnx_file
import runtime
from onnx_file import DTYPES, Graph
from origins import op_records
from protocol import Message, Refusal

Feeds = dict[str, Any]

OPTIONS = ["dims", "anchors", "threads", "debug.instrument", "debug.retainDebugInformation", "debug.retainPassIr"]
OPTIONS += ["driver.optimization", "driver.profile"]
PROVIDER_OPTIONS = ["driver.cpuFallback", "driver.provider.*"]
# What ONNX Runtime's passes make, so that a rule can ask for none of them.
OP_TYPES = "BiasGelu EmbedLayerNormalization FastGelu FusedConv FusedGemm FusedMatMul MemcpyFromHost MemcpyToHost QGemm"
OP_TYPES += " QLinearAdd QuickGelu ReorderInput ReorderOutput SimplifiedLayerNormalization SkipLayerNormalization"
MOST_PROFILED = 20  # Inferences. The profiler holds every event in memory.


def smallest_model() -> bytes:
    """y = x + x, at IR version 7 and opset 13."""
    field, number = onnx_file.field, onnx_file.number_field
    node = (
        2 * field(onnx_file.NODE_INPUT, b"x") + field(onnx_file.NODE_OUTPUT, b"y") + field(onnx_file.NODE_TYPE, b"Add")
    )
    graph = field(onnx_file.GRAPH_NODE, node) + field(onnx_file.GRAPH_NAME, b"probe")
    graph += field(onnx_file.GRAPH_INPUT, onnx_file.write_input("x", 1, [1]))
    graph += field(onnx_file.GRAPH_OUTPUT, onnx_file.write_input("y", 1, [1]))
    return number(1, 7) + field(8, number(2, 13)) + field(onnx_file.MODEL_GRAPH, graph)


class Compiled:
    """One model, ready to run."""

    def __init__(self, provider: str, request: Message) -> None:
        path, self.folder = Path(request["model"]), Path(request["folder"])
        self.options: dict[str, str] = request["options"]
        self.settings = runtime.Settings.read(provider, self.options, str(path.parent))
        self.profiled = runtime.flag(self.options, "driver.profile", True)
        if "debug.instrument" in self.options and not self.profiled:
            raise Refusal("input", "debug.instrument needs the profiler, which driver.profile switches off")
        try:
            self.source = Graph(path.read_bytes())
        except ValueError as error:
            raise Refusal("compile", f"{path.name} is not an ONNX model, or is corrupt: {error}") from None
        self.shapes = binding.input_shapes(self.source, request["dims"], request["shapes"])
        binding.check_anchors(self.source, request["anchors"])
        self.warnings: list[str] = []
        self.model = self.source.edited(self.shapes, request["anchors"])
        try:
            self.session, self.graph = self.optimise(self.settings)
        except Refusal as refusal:
            # With fixed shapes it checks every branch against them, even one that is never taken.
            if refusal.kind != "compile" or "If" not in self.source_types():
                raise
            self.model = self.source.edited({}, request["anchors"])
            self.session, self.graph = self.optimise(self.settings)
            self.warnings.append(
                f"compiled with the model's open shapes, as the bound ones were refused: {refusal.what}"
            )
        self.ops = self.op_records(self.graph) if self.graph else self.ops_that_run()

    def source_types(self) -> list[str]:
        return sorted({node.type for node in onnx_file.with_nested(self.source.nodes)})

    def optimise(self, settings: runtime.Settings) -> tuple[runtime.Session, Graph | None]:
        """A provider that compiles parts of the graph, as TensorRT and QNN do, cannot save it."""
        saved = self.folder / "optimised.onnx"
        try:
            try:
                session = runtime.open_session(self.model, settings, save_to=saved)
            except Exception as error:
                if "compiled nodes" not in str(error):
                    raise
                return runtime.open_session(self.model, settings), None
        except Refusal:
            raise
        except Exception as error:
            fix = "allow it with driver.cpuFallback=true" if "fallback to CPU" in str(error) else ""
            raise Refusal("compile", str(error), fix) from None
        graph = Graph(saved.read_bytes())
        saved.with_suffix(".data").unlink(missing_ok=True)
        return session, graph

    def op_records(self, graph: Graph) -> list[Message]:
        return op_records(graph, self.source, "debug.retainDebugInformation" in self.options)

    def ops_that_run(self) -> list[Message]:
        zeros = {each.name: numpy.zeros(self.shapes[each.name], DTYPES[each.element]) for each in self.source.inputs}
        return [{"name": kernel.name, "type": kernel.type} for kernel in self.profile(zeros, self.folder, 0, 1)[0]]

    def profile(self, feeds: Feeds, folder: Path, warmup: int, repeat: int) -> list[list[kernel_events.Kernel]]:
        """In a session of its own, so that the profiler does not slow the timed inferences."""
        session = runtime.open_session(self.model, self.settings, profile_to=folder / "profile")
        for _ in range(warmup + repeat):
            session.run(None, feeds)
        return kernel_events.read_inferences(session.end_profiling())[warmup:]

    def passes(self) -> list[Message]:
        """ONNX Runtime shows its graph only after each level of optimisation, so those are the passes."""
        levels = list(runtime.LEVELS)
        records: list[Message] = [{"name": level} for level in levels[: levels.index(self.settings.level) + 1]]
        for record in records if "debug.retainPassIr" in self.options else []:
            graph = self.optimise(dataclasses.replace(self.settings, level=record["name"]))[1]
            record["ops"] = self.op_records(graph) if graph else None
        return records

    def run(self, request: Message) -> Message:
        feeds = {name: numpy.load(path) for name, path in request["inputs"].items()}
        folder, seconds = Path(request["folder"]), []
        for _ in range(request["warmup"] + request["repeat"]):
            start = time.perf_counter()
            try:
                values = self.session.run(None, feeds)
            except Exception as error:
                if type(error).__name__ == "InvalidArgument":
                    raise Refusal("input", str(error)) from None
                raise
            seconds.append(time.perf_counter() - start)
        reply: Message = {"outputs": {}, "seconds": seconds[request["warmup"] :]}
        for index, (output, value) in enumerate(zip(self.session.get_outputs(), values, strict=False)):
            if not isinstance(value, numpy.ndarray) or value.dtype.name not in DTYPES.values():
                raise Refusal("input", f"the output '{output.name}' is a {output.type}, which .npy files do not hold")
            numpy.save(folder / f"output-{index}.npy", value)
            reply["outputs"][output.name] = f"output-{index}.npy"
        if self.profiled:
            inferences = self.profile(feeds, folder, min(request["warmup"], 1), min(request["repeat"], MOST_PROFILED))
            for kernels in inferences:
                kernel_events.name_after_ops(kernels, [op for op in self.ops if "parent" not in op])
            reply["ops"] = kernel_events.op_times(inferences)
            if self.graph:
                sizes = {name: value.nbytes for name, value in feeds.items()}
                reply["metrics"] = {"memory.peak": kernel_events.peak_bytes(inferences[-1], self.graph, sizes)}
        return reply


class Driver:
    def __init__(self, provider: str) -> None:
        self.provider = runtime.find_provider(provider)
        self.short_name = self.provider.removesuffix(runtime.SUFFIX)
        self.name = "onnxruntime" if self.provider == runtime.CPU else f"onnxruntime:{self.short_name}"
        self.compiled: Compiled | None = None

    def answer(self, request: Message) -> Message:
        kind = request["request"]
        if kind == "describe":
            return self.describe()
        if kind == "compile":
            return self.compile(request)
        if kind in ("report", "run") and self.compiled:
            return self.compiled.run(request) if kind == "run" else {"report": self.report(self.compiled)}
        raise Refusal("input", f"unexpected request '{kind}'")

    def describe(self) -> Message:
        on_cpu = self.provider == runtime.CPU
        if not on_cpu:
            try:
                runtime.open_session(smallest_model(), runtime.Settings(self.provider, cpu_fallback=True))
            except Exception as error:
                raise Refusal("unavailable", str(error)) from None
        capabilities = ["execution", "measuredTime"] + (["hardware"] if self.short_name in runtime.ACCELERATORS else [])
        options = OPTIONS if on_cpu else OPTIONS + PROVIDER_OPTIONS
        return {"protocol": 1, "name": self.name, "capabilities": capabilities, "options": options}

    def compile(self, request: Message) -> Message:
        self.compiled = None  # Its memory is free before the next model needs any.
        self.compiled = Compiled(self.provider, request)
        inputs, shapes = self.compiled.source.inputs, self.compiled.shapes
        return {"inputs": [{"name": i.name, "dtype": DTYPES[i.element], "shape": shapes[i.name]} for i in inputs]}

    def report(self, compiled: Compiled) -> Message:
        device: Message = {"name": self.name, "figures": "measured", "hardware": compiled.settings.hardware()}
        return {
            "format": "tilecheck-report",
            "version": 1,
            "device": device | {"versions": {"onnxruntime": runtime.VERSION}},
            "opTypes": OP_TYPES.split(),
            "metrics": {"memory.weights": sum(compiled.graph.weights.values())} if compiled.graph else {},
            "warnings": compiled.warnings,
            "model": {"name": compiled.source.name, "opTypes": compiled.source_types()},
            "compilation": {"ops": compiled.ops, "passes": compiled.passes()},
        }
