"""Holds a request's dims, shapes and anchors to the model."""

from __future__ import annotations

from dataclasses import dataclass

from ..driver import Input, Job, Refusal
from ..report import Report
from .graph import DTYPES, DeclaredInput, Graph, with_nested


def require_known(noun: str, wanted: list[str], known: list[str], owner: str = "the model") -> None:
    for name in wanted:
        if name not in known:
            some = ", ".join(known[:12]) + (", ..." if len(known) > 12 else "")
            raise Refusal("input", f"{owner} has no {noun} '{name}'", f"use one of {some}" if known else "drop it")


def take_sizes(each: DeclaredInput, given: list[int], sizes: dict[str, int]) -> None:
    """Checks a whole shape against the declared one, and notes the sizes that it gives to named dimensions."""
    if each.shape is None:
        return
    expected = [sizes.get(dim, dim) if isinstance(dim, str) else dim for dim in each.shape]
    if len(given) != len(expected) or any(isinstance(a, int) and a != b for a, b in zip(expected, given, strict=False)):
        raise Refusal("input", f"the input '{each.name}' has the shape {expected}, so it cannot be {given}")
    sizes.update({dim: size for dim, size in zip(each.shape, given, strict=False) if isinstance(dim, str) and dim})


def bound_shape(each: DeclaredInput, sizes: dict[str, int]) -> list[int]:
    whole = f"give its whole shape with --shape {each.name}=1x3x..."
    if each.shape is None:
        raise Refusal("input", f"the input '{each.name}' has no shape", whole)
    for dim in each.shape:
        if isinstance(dim, str) and dim not in sizes:
            what = f"the input '{each.name}' has an open dimension" + (f" '{dim}'" if dim else "")
            raise Refusal("input", what, f"bind it with --dim {dim}=N" if dim else whole)
    return [sizes[dim] if isinstance(dim, str) else dim for dim in each.shape]


def input_shapes(graph: Graph, dims: dict[str, int], shapes: dict[str, list[int]]) -> dict[str, list[int]]:
    named = {dim for each in graph.inputs for dim in each.shape or [] if isinstance(dim, str) and dim}
    require_known("open dimension", list(dims), sorted(named))
    require_known("input", list(shapes), [each.name for each in graph.inputs])
    sizes = dict(dims)
    for each in graph.inputs:
        if each.element not in DTYPES:
            raise Refusal("input", f"the input '{each.name}' is not a tensor of a type that .npy files hold")
        if each.name in shapes:
            take_sizes(each, shapes[each.name], sizes)
    return {each.name: shapes[each.name] if each.name in shapes else bound_shape(each, sizes) for each in graph.inputs}


def check_anchors(graph: Graph, anchors: list[str]) -> None:
    made = [name for node in graph.nodes for name in node.outputs if name]
    require_known("tensor", anchors, made + [each.name for each in graph.inputs] + list(graph.weights))


@dataclass
class BoundModel:
    """A job's ONNX model, with a shape for each input."""

    graph: Graph
    shapes: dict[str, list[int]]

    @staticmethod
    def of(job: Job) -> BoundModel:
        try:
            graph = Graph(job.model.read_bytes())
        except ValueError as error:
            raise Refusal("compile", f"{job.model.name} is not an ONNX model, or is corrupt: {error}") from None
        shapes = input_shapes(graph, job.dims, job.shapes)
        check_anchors(graph, job.anchors)
        return BoundModel(graph, shapes)

    def inputs(self) -> list[Input]:
        return [Input(each.name, DTYPES[each.element], self.shapes[each.name]) for each in self.graph.inputs]

    def describe(self, report: Report) -> None:
        report.model_name, report.counts_onnx_macs = self.graph.name, True
        report.source_types = sorted({node.type for node in with_nested(self.graph.nodes)})
