"""Hooks into Inductor's code generation, which note each kernel that a graph launches."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import accumulate
from typing import Any
from unittest import mock

import torch
from torch._inductor import ir, memory
from torch._inductor.codegen.cpp import CppScheduling
from torch._inductor.codegen.wrapper import PythonWrapperCodegen
from torch._inductor.graph import GraphLowering
from torch._inductor.scheduler import BaseScheduling, Scheduler

from ..report import Buffer, Op, SourceOp, UniqueNames
from .origins import attribute, function_name, origin_of

# Inductor calls these libraries by choice, through the same mechanism as the ops that it cannot compile.
_CHOSEN_LIBRARIES = ("aten._scaled_dot_product", "mkldnn.", "mkl.", "onednn.", "aten.mkldnn_", "_c10d")
_NO_LAUNCH = (ir.MultiOutput, ir.AssertScalar, ir.DynamicScalar, ir.Conditional, ir.WhileLoop, ir.InvokeSubgraph)


@dataclass
class Graph:
    """One graph that Dynamo captured."""

    captured: list[Op]
    source_ops: list[SourceOp]
    aten: list[Op] = field(default_factory=list)
    kernels: list[Op] = field(default_factory=list)
    buffers: list[Buffer] = field(default_factory=list)
    peak_bytes: int | None = None


def dtype_name(dtype: Any) -> str:
    return str(dtype).removeprefix("torch.")


def computing_dtype(results: list[Any], operands: list[Any]) -> str:
    """The widest float among the results, or else the last one's type. A comparison computes in its operands' type."""
    dtypes = [each.dtype for each in results if isinstance(each, torch.Tensor)]
    if all(dtype == torch.bool for dtype in dtypes):
        dtypes = [each.dtype for each in operands if isinstance(each, torch.Tensor)][:1] or dtypes
    widest = sorted(dtypes, key=lambda dtype: dtype.itemsize if dtype.is_floating_point else 0)
    return dtype_name(widest[-1]) if widest else ""


def _dtype_of(nodes: list[Any]) -> str:
    values = [node.meta.get("val") for node in nodes]
    results = [each for value in values for each in (value[:1] if isinstance(value, tuple | list) else [value])]
    return computing_dtype(results, [each.meta.get("val") for node in nodes for each in node.all_input_nodes])


class Hooks:
    def __init__(self) -> None:
        self._graph: Graph | None = None
        self._names = UniqueNames()
        self._scheduled: list[Any] = []  # The nodes of the kernel whose call is written next.
        self._steps: dict[str, int] = {}  # From a scheduler's node to the place of its kernel.

    @contextlib.contextmanager
    def filling(self, graph: Graph) -> Iterator[None]:
        self._graph, self._names, self._scheduled, self._steps = graph, UniqueNames(), [], {}
        try:
            yield
        finally:
            self._graph = None

    @contextlib.contextmanager
    def installed(self) -> Iterator[None]:
        hooks: list[tuple[type, str, Callable[..., None]]] = [
            (CppScheduling, "codegen_comment", self._on_schedule),
            (BaseScheduling, "codegen_comment", self._on_schedule),
            (PythonWrapperCodegen, "generate_kernel_call", self._on_generated_call),
            (Scheduler, "codegen_extern_call", self._on_external_call),
            (GraphLowering, "codegen", self._on_graph),
        ]
        with contextlib.ExitStack() as stack:
            for owner, method, hook in hooks:
                stack.enter_context(mock.patch.object(owner, method, self._followed_by(getattr(owner, method), hook)))
            yield

    def _followed_by(self, method: Callable[..., Any], hook: Callable[..., None]) -> Callable[..., Any]:
        def both(*args: Any, **kwargs: Any) -> Any:
            result = method(*args, **kwargs)
            if self._graph is not None:
                hook(self._graph, *args, **kwargs)
            return result

        return both

    def _on_schedule(self, graph: Graph, scheduling: Any, node_schedule: list[Any], *args: Any, **kwargs: Any) -> None:
        self._scheduled = [leaf for node in node_schedule if hasattr(node, "get_nodes") for leaf in node.get_nodes()]

    def _on_generated_call(self, graph: Graph, wrapper: Any, kernel_name: str, *args: Any, **kwargs: Any) -> None:
        nodes = sorted({origin for each in self._scheduled if each.node for origin in each.node.get_origins()})
        op = Op(self._names.take(kernel_name), "fused", kernel=kernel_name, dtype=_dtype_of(nodes))
        attribute(op, nodes)
        self._add(graph, op, self._scheduled)
        self._scheduled = []

    def _on_external_call(self, graph: Graph, scheduler: Any, scheduled: Any) -> None:
        node = scheduled.node
        if isinstance(node, _NO_LAUNCH):
            return
        operator = str(getattr(node, "op_overload", None) or "")
        kernel = node.python_kernel_name or operator or type(node).__name__
        kind = operator.split(".")[1] if "." in operator else kernel.rpartition(".")[2]
        # Its origins include the ops that made its inputs, which belong to other kernels.
        own = [each for each in sorted(node.get_origins()) if function_name(each) == kind.strip("_")]
        nodes = own[-1:] or ([node.origin_node] if node.origin_node else sorted(node.get_origins()))
        op = Op("", kind, kernel=kernel, dtype=_dtype_of(nodes))
        attribute(op, nodes)
        op.name = self._names.take(op.sources[-1] if op.sources else kind)
        if isinstance(node, ir.FallbackKernel) and not operator.startswith(_CHOSEN_LIBRARIES):
            op.fallback = f"Inductor does not compile {operator}, and calls its eager kernel"
        self._add(graph, op, [scheduled])

    def _add(self, graph: Graph, op: Op, scheduled: list[Any]) -> None:
        self._steps |= {each.get_name(): len(graph.kernels) for each in scheduled}
        op.device = "compiled"
        graph.kernels.append(op)

    def _on_graph(self, graph: Graph, lowering: Any) -> None:
        for node in lowering.orig_gm.graph.nodes:
            if node.op == "call_function":
                graph.aten.append(Op(node.name, function_name(node), dtype=_dtype_of([node])))
                attribute(graph.aten[-1], [node] if origin_of(node) else [])
        self._add_buffers(graph, lowering)
        self._connect(graph, lowering.scheduler)

    def _connect(self, graph: Graph, scheduler: Any) -> None:
        """A kernel's result has the kernel's name. A node that launches nothing passes on what it reads."""
        makers: dict[str, list[str]] = {}
        for node in (leaf for fused in scheduler.nodes for leaf in fused.get_nodes()):
            read = sorted(dependency.name for dependency in node.read_writes.reads)
            made_by = list(dict.fromkeys(name for buffer in read for name in makers.get(buffer, [])))
            if node.get_name() in self._steps:
                kernel = graph.kernels[self._steps[node.get_name()]]
                kernel.inputs += [name for name in made_by if name != kernel.name and name not in kernel.inputs]
                kernel.outputs = made_by = [kernel.name]
            makers |= dict.fromkeys(node.get_buffer_names(), made_by)

    def _add_buffers(self, graph: Graph, lowering: Any) -> None:
        """By Inductor's own estimate of lifetimes, without the buffers that fusion removed."""
        nodes, outputs = lowering.scheduler.nodes, set(lowering.get_output_names())
        memory.prepare_planning_info(
            nodes, lowering.scheduler.name_to_buf, lowering.scheduler.name_to_fused_node, set(), outputs
        )
        kernel_at, latest = [], 0
        for node in nodes:
            latest = max([latest, *(self._steps.get(each.get_name(), 0) for each in node.get_nodes())])
            kernel_at.append(latest)
        changes = [0] * (len(nodes) + 1)
        for lifetime in memory.compute_memory_timeline(nodes, {}, outputs)[0]:
            name, last = lifetime.buffer.get_name(), lifetime.end_step % len(nodes)
            if name in lowering.removed_buffers or not graph.kernels:
                continue
            changes[lifetime.start_step] += lifetime.size_alloc
            changes[last + 1] -= lifetime.size_free
            if lifetime.size_free:
                first_step = kernel_at[lifetime.start_step]
                maker = graph.kernels[first_step].name
                graph.buffers.append(
                    Buffer(name, lifetime.size_free, op=maker, first_step=first_step, last_step=kernel_at[last])
                )
        graph.peak_bytes = max(accumulate(changes))
