"""One model in ONNX Runtime: its optimised graph, its runs and its profile."""

from __future__ import annotations

import dataclasses

import numpy

from ..driver import Compiled, Job, Profile, Refusal, Tensors
from ..onnx_files.binding import BoundModel
from ..onnx_files.graph import DTYPES, Graph, with_nested
from ..report import Op, Pass, Report
from . import kernel_events, runtime
from .origins import ops_of

# What ONNX Runtime's passes make, so that a rule can ask for none of them.
OP_TYPES = "BiasGelu EmbedLayerNormalization FastGelu FusedConv FusedGemm FusedMatMul MemcpyFromHost MemcpyToHost QGemm"
OP_TYPES += " QLinearAdd QuickGelu ReorderInput ReorderOutput SimplifiedLayerNormalization SkipLayerNormalization"
NPY_TYPES = {numpy.dtype(name) for name in DTYPES.values()}
MOST_PROFILED = 20  # Inferences. The profiler holds every event in memory.


def results_of(provider: str, job: Job) -> Compiled:
    """A plain session. Whatever it raises is its own word on this model, and leaves the driver fit for the next."""
    source = BoundModel.of(job)
    try:
        session = runtime.open_session(source.graph.edited(source.shapes, []), runtime.Settings.read(provider, job))
    except Exception as error:
        raise Refusal("compile", str(error)) from None

    def run(inputs: Tensors) -> Tensors:
        try:
            values = session.run(None, inputs)
        except Exception as error:
            raise Refusal("input", str(error)) from None
        return {output.name: value for output, value in zip(session.get_outputs(), values, strict=True)}

    return Compiled(Report(), source.inputs(), run)


class Compilation:
    def __init__(self, provider: str, job: Job) -> None:
        self.job, self.settings = job, runtime.Settings.read(provider, job)
        self.profiled = job.flag("driver.profile", True)
        if "debug.instrument" in job.options and not self.profiled:
            raise Refusal("input", "debug.instrument needs the profiler, which driver.profile switches off")
        self.source = BoundModel.of(job)
        self.warnings: list[str] = []
        self.model = self.source.graph.edited(self.source.shapes, job.anchors)
        try:
            self.session, self.graph = self.optimise(self.settings)
        except Refusal as refusal:
            # With fixed shapes it checks every branch against them, even one that is never taken.
            if refusal.kind != "compile" or all(node.type != "If" for node in with_nested(self.source.graph.nodes)):
                raise
            self.model = self.source.graph.edited({}, job.anchors)
            self.session, self.graph = self.optimise(self.settings)
            self.warnings.append(
                f"compiled with the model's open shapes, as the bound ones were refused: {refusal.what}"
            )
        self.ops = self.final_ops()
        self.output_names = [output.name for output in self.session.get_outputs()]

    def compiled(self) -> Compiled:
        report = Report(
            ops=self.ops,
            op_types=OP_TYPES.split(),
            uses_onnx_types=True,
            counts_fallbacks=all(op.device for op in self.ops),
            metrics={"memory.weights": sum(self.graph.weights.values())} if self.graph else {},
            passes=self.passes(),
            settings={"provider": self.settings.provider, "optimization": self.settings.level},
            hardware=self.settings.hardware(),
            warnings=self.warnings,
        )
        self.source.describe(report)
        return Compiled(report, self.source.inputs(), self.run, self.profile if self.profiled else None)

    def optimise(self, settings: runtime.Settings) -> tuple[runtime.Session, Graph | None]:
        """A provider that compiles parts of the graph, as TensorRT and QNN do, cannot save it."""
        saved = self.job.folder / "optimised.onnx"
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

    def final_ops(self) -> list[Op]:
        """Only the profiler says where each op runs, so that takes an inference if there is a choice."""
        ops = ops_of(self.graph, self.source.graph) if self.graph else []
        placed = {op.name: self.settings.provider for op in ops}
        if not self.graph or self.settings.cpu_fallback:
            zeros = {each.name: numpy.zeros(each.shape, each.dtype) for each in self.source.inputs()}
            kernels = self.watch(zeros, 0, 1)[0]
            ops = ops or [Op(kernel.name, kernel.type) for kernel in kernels]
            kernel_events.name_after_ops(kernels, ops)
            placed = {kernel.name: kernel.provider for kernel in kernels}
        for op in ops:
            provider = placed.get(op.name, "")
            op.device = provider.removesuffix(runtime.SUFFIX)
            if provider not in ("", self.settings.provider):
                op.fallback = f"on the {op.device}: {self.settings.provider} did not take it"
        if unplaced := next((op.name for op in ops if not op.device), None):
            self.warnings.append(
                f"op '{unplaced}' did not run on zeros, so its provider and fallbacks.count are unknown"
            )
        return ops

    def passes(self) -> list[Pass]:
        """ONNX Runtime shows its graph only after each level of optimisation, so those are the passes."""
        levels = list(runtime.LEVELS)
        passes = [Pass(level) for level in levels[: levels.index(self.settings.level) + 1]]
        for each in passes if self.job.flag("debug.retainPassIr") else []:
            graph = self.optimise(dataclasses.replace(self.settings, level=each.name))[1]
            each.ops = ops_of(graph, self.source.graph) if graph else None
        return passes

    def run(self, inputs: Tensors) -> Tensors:
        try:
            values = self.session.run(None, inputs)
        except Exception as error:
            if type(error).__name__ == "InvalidArgument":
                raise Refusal("input", str(error)) from None
            raise
        for name, value in zip(self.output_names, values, strict=True):
            if not isinstance(value, numpy.ndarray) or value.dtype not in NPY_TYPES:
                raise Refusal("input", f"the output '{name}' is not a tensor of a type that .npy files hold")
        return dict(zip(self.output_names, values, strict=True))

    def watch(self, inputs: Tensors, warmup: int, repeat: int) -> list[list[kernel_events.Kernel]]:
        """In a session of its own, so that the profiler does not slow the timed inferences."""
        session = runtime.open_session(self.model, self.settings, profile_to=self.job.folder / "profile")
        for _ in range(warmup + repeat):
            session.run(None, inputs)
        return kernel_events.read_inferences(session.end_profiling())[warmup:]

    def profile(self, inputs: Tensors, repeat: int) -> Profile:
        inferences = self.watch(inputs, int(repeat > 1), min(repeat, MOST_PROFILED))
        for kernels in inferences:
            kernel_events.name_after_ops(kernels, self.ops)
        profile = Profile(kernel_events.op_times(inferences))
        if self.graph:
            sizes = {name: value.nbytes for name, value in inputs.items()}
            profile.metrics["memory.peak"] = kernel_events.peak_bytes(inferences[-1], self.graph, sizes)
        return profile
