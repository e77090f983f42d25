"""The multiply-accumulates of a JAX function as it was written. XLA's own count takes a loop's body once."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from jax.extend.core import jaxprs_in_params

from ..report import SourceOp

# They may multiply matrices, but JAX does not say how much.
_OPAQUE = ("pallas_call", "ffi_call", "ragged_dot", "ragged_dot_general", "scaled_matmul", "dot_product_attention")


def _own_macs(equation: Any) -> int:
    outputs = math.prod(equation.outvars[0].aval.shape)
    left, right = (operand.aval.shape for operand in equation.invars[:2])
    numbers = equation.params["dimension_numbers"]
    if equation.primitive.name == "dot_general":
        (contracted, _), _batch = numbers
        return int(outputs * math.prod(left[axis] for axis in contracted))
    # A transposed convolution spreads its input out with zeros, which are no work.
    if any(step > 1 for step in equation.params["lhs_dilation"]):
        places = math.prod(size for axis, size in enumerate(left) if axis != numbers.lhs_spec[1])
        return int(places * math.prod(right))
    return int(outputs * math.prod(right) // max(right[numbers.rhs_spec[0]], 1))


def _walk(jaxpr: Any, scopes: tuple[str, ...]) -> Iterator[SourceOp]:
    for equation in jaxpr.eqns:
        kind = equation.primitive.name
        path = (*scopes, *filter(None, str(equation.source_info.name_stack).split("/")))
        op = SourceOp("/".join([*path, kind]), kind, module=".".join(scope for scope in path if "(" not in scope))
        if kind in ("dot_general", "conv_general_dilated"):
            yield replace(op, macs=_own_macs(equation))
        elif kind.startswith(_OPAQUE):
            yield replace(op, uncounted="is a kernel whose work JAX does not describe")
        else:
            bodies = [list(_walk(body, path)) for body in jaxprs_in_params(equation.params)]
            yield from _of_bodies(equation, bodies)


def _of_bodies(equation: Any, bodies: list[list[SourceOp]]) -> list[SourceOp]:
    kind, ops = equation.primitive.name, [op for body in bodies for op in body]
    if kind == "scan":
        return [replace(op, macs=op.macs * equation.params["length"]) for op in ops]
    if kind in ("while", "custom_linear_solve"):
        return [replace(op, macs=0, uncounted="is in a loop whose trips depend on data") for op in ops]
    if kind == "cond":
        return max(bodies, key=lambda body: (any(op.uncounted for op in body), sum(op.macs for op in body)))
    if kind == "shard_map":
        return [replace(op, macs=0, uncounted="is counted for one shard only") for op in ops]
    return ops


def source_ops(jaxpr: Any) -> list[SourceOp]:
    return list(_walk(jaxpr, ()))
