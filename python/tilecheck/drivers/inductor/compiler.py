"""Calls a model under torch.compile, and reports what its first call launched."""

from __future__ import annotations

import contextlib
import inspect
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import torch
import torch._dynamo
import torch._inductor.config
from torch._inductor.compile_fx import compile_fx
from torch.utils._pytree import tree_flatten, tree_leaves, tree_unflatten

from .. import python_models
from ..driver import Compiled, Input, Job, Refusal, Tensors
from ..packages import host_hardware, source_line
from ..report import Metric, Op, Pass, Report, SourceOp, UniqueNames
from ..torch_modes import for_inference
from . import dynamo_events, kernels, macs, origins
from .eager_ops import EagerOps
from .kernels import Graph

# Nothing may come from a cache, or the hooks would not run. Compiled C++ is still cached.
_NO_CACHES = {"fx_graph_cache": False, "fx_graph_remote_cache": False}
_OP_TYPES = ["addmm", "bmm", "convolution", "fused", "mm"]
_DECLARED = [
    Metric(dynamo_events.GRAPH_BREAKS, description="places at which torch.compile had to leave its graph"),
    Metric(dynamo_events.RECOMPILES, description="times that a function was compiled again for other arguments"),
]


def _tensors_in(value: Any) -> list[Any]:
    return [leaf for leaf in tree_leaves(value) if isinstance(leaf, torch.Tensor)]


class Compilation:
    def __init__(self, job: Job) -> None:
        self._job, self._source = job, python_models.load(job)
        self._model = getattr(self._source.model, "_orig_mod", self._source.model)  # What torch.compile wrapped.
        self._model = getattr(self._model, "_torchdynamo_orig_callable", self._model)
        self._function = getattr(self._model, "forward", self._model)
        self._settings = job.options_under("driver.config.")
        self._config = _NO_CACHES | {key: python_models.python_value(text) for key, text in self._settings.items()}
        for key in self._settings:
            if key not in torch._inductor.config.get_config_copy():
                raise Refusal("input", f"option driver.config.{key}: torch._inductor.config has no such setting")
        self._origins = origins.Origins(self._model)
        self._launched: list[Graph | Op] = []
        self._eager = EagerOps(self._launched.append)
        self._events = dynamo_events.DynamoEvents(self._own_line())
        self._hooks = kernels.Hooks()

        torch._dynamo.reset()
        dynamic = job.flag("driver.dynamic") if "driver.dynamic" in job.options else None
        self._compiled = torch.compile(self._model, backend=self._backend, dynamic=dynamic)
        try:
            self._make_calls()
        except Exception as error:
            is_compilers = isinstance(
                error, torch._dynamo.exc.BackendCompilerFailed | torch._inductor.exc.InductorError
            )
            raise Refusal("compile" if is_compilers else "input", python_models.describe_error(error)) from error

    def _own_line(self) -> str:
        code = getattr(inspect.unwrap(self._function), "__code__", None)
        is_users = code and python_models.is_users_file(code.co_filename)
        return source_line(code.co_filename, code.co_firstlineno) if code and is_users else ""

    def _make_calls(self) -> None:
        with contextlib.ExitStack() as stack:
            for context in (
                for_inference(self._model),
                torch.no_grad(),
                self._events.watching(),
                self._hooks.installed(),
            ):
                stack.enter_context(context)
            with self._eager:
                self._compiled(*self._source.calls[0])
                self._first_call = list(self._launched)
                for args in self._source.calls[1:]:
                    self._compiled(*args)

    def _backend(self, module: Any, example_inputs: list[Any]) -> Callable[..., Any]:
        graph = Graph(captured=self._origins.label(module), source_ops=macs.source_ops(module))
        with self._hooks.filling(graph), torch._functorch.config.patch(enable_autograd_cache=False):
            compiled = compile_fx(module, example_inputs, config_patches=self._config)

        def call(*args: Any) -> Any:
            with self._eager.inside(graph):
                return compiled(*args)

        return call

    def compiled(self) -> Compiled:
        args = self._source.calls[0]
        tensors = _tensors_in(args)
        self._names = python_models.leaf_names(self._function, args, _tensors_in)
        inputs = [
            Input(name, kernels.dtype_name(tensor.dtype), list(tensor.shape))
            for name, tensor in zip(self._names, tensors, strict=True)
        ]
        report = self._report()
        on_gpu = next((tensor.device for tensor in tensors if tensor.is_cuda), None)
        report.hardware = torch.cuda.get_device_name(on_gpu) if on_gpu else host_hardware(torch.get_num_threads())
        return Compiled(report, inputs, self._run)

    def _report(self) -> Report:
        remarks = self._events.remarks
        report = Report(
            op_types=_OP_TYPES,
            counts_fallbacks=True,
            declared_metrics=_DECLARED,
            metrics={metric.name: sum(each.metric == metric.name for each in remarks) for metric in _DECLARED},
            remarks=remarks,
            settings=self._settings | {"grad": "off"},
            model_name=self._source.name,
            source_ops=[],
        )
        self._add_launches(report)
        graphs = [each for each in self._first_call if isinstance(each, Graph)]
        self._add_memory(report, graphs)
        if self._job.flag("debug.retainPassIr"):
            for name, stages in (
                ("dynamo", [each.captured for each in graphs]),
                ("aten", [each.aten for each in graphs]),
            ):
                names = UniqueNames()
                report.passes.append(
                    Pass(name, [replace(op, name=names.take(op.name)) for ops in stages for op in ops])
                )
            report.passes.append(Pass("fusion", report.ops))
        if not report.ops:
            report.metrics |= {"ops.count": 0, "fallbacks.count": 0}
        return report

    def _add_launches(self, report: Report) -> None:
        """A graph that is called twice launches its kernels twice."""
        names, source_ops = UniqueNames(), list[SourceOp]()
        for each in self._first_call:
            if isinstance(each, Op):
                report.ops.append(replace(each, name=names.take(each.name)))
                if macs.may_multiply(each.kernel):
                    source_ops.append(SourceOp(report.ops[-1].name, each.type, uncounted="ran eagerly"))
                continue
            new_names = {op.name: names.take(op.name) for op in each.kernels}
            first_step = len(report.ops)
            for op in each.kernels:
                inputs, outputs = ([new_names[name] for name in side] for side in (op.inputs, op.outputs))
                report.ops.append(replace(op, name=new_names[op.name], inputs=inputs, outputs=outputs))
            report.buffers += [
                replace(
                    buffer,
                    op=new_names.get(buffer.op, ""),
                    first_step=first_step + buffer.first_step,
                    last_step=first_step + buffer.last_step,
                )
                for buffer in each.buffers
            ]
            source_ops += each.source_ops
        report.source_ops = source_ops

    def _add_memory(self, report: Report, graphs: list[Graph]) -> None:
        """Inductor plans each graph alone, so its estimate is of the whole only if one graph is the whole."""
        if len(self._first_call) == len(graphs) == 1 and graphs[0].peak_bytes is not None:
            report.metrics["memory.transient"] = graphs[0].peak_bytes
        else:
            report.incomplete["memory.transient"] = "the model is not one graph whose buffers Inductor has planned"

    def _run(self, tensors: Tensors) -> Tensors:
        leaves, structure = tree_flatten(self._source.calls[0])
        given = iter(self._names)
        for index, leaf in enumerate(leaves):
            if isinstance(leaf, torch.Tensor):
                # With the example's strides and flags, or it would be compiled again.
                fresh = torch.empty_like(leaf).copy_(torch.from_numpy(tensors[next(given)].copy()))
                leaves[index] = fresh.requires_grad_(leaf.requires_grad)
        with for_inference(self._model), torch.no_grad():
            results = [each.detach().cpu() for each in _tensors_in(self._compiled(*tree_unflatten(leaves, structure)))]
        arrays = [(each.float() if each.dtype == torch.bfloat16 else each).numpy() for each in results]
        return dict(zip(python_models.numbered("output", len(arrays)), arrays, strict=True))
