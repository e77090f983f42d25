"""The multiply-accumulates of a captured graph, before Inductor turns small products into other ops."""

from __future__ import annotations

import re
from typing import Any

import torch
from torch._subclasses.fake_tensor import unset_fake_temporarily
from torch.fx.experimental.symbolic_shapes import optimization_hint
from torch.utils._python_dispatch import TorchDispatchMode, _disable_current_modes
from torch.utils._pytree import tree_map
from torch.utils.flop_counter import flop_registry

from ..report import SourceOp
from .origins import function_name, origin_of

_MULTIPLYING = re.compile(
    r"mm|matmul|linear|conv(?!ert)|attention|transformer|rnn|lstm|gru|einsum|dot|mv\b|inner|multi_head"
)
_KNOWN_NAMESPACES = ("aten", "prims")


def may_multiply(name: str) -> bool:
    """By an op's name, such as "aten.addmm.default". Nobody knows what a custom op does."""
    is_custom = "." in name and name.partition(".")[0] not in _KNOWN_NAMESPACES
    return is_custom or bool(_MULTIPLYING.search(name.replace("gamma", "").replace("cumm", "")))


class _Counter(TorchDispatchMode):  # type: ignore[misc, unused-ignore]
    def __init__(self) -> None:
        super().__init__()
        self.macs, self.uncounted = 0, ""

    def __torch_dispatch__(self, operator: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        result, packet = operator(*args, **(kwargs or {})), operator.overloadpacket
        if packet in flop_registry:
            self.macs += flop_registry[packet](*args, **(kwargs or {}), out_val=result) // 2
        elif packet in (torch.ops.aten.mv, torch.ops.aten.dot, torch.ops.aten.vdot, torch.ops.aten.addmv):
            self.macs += args[-2].numel()
        elif may_multiply(str(operator)) and "upsample" not in str(operator):
            self.uncounted = f"calls {operator}, whose work torch does not describe"
        return result


def _on_meta_device(value: Any) -> Any:
    """The same sizes with no data, so that a call costs nothing."""
    value = value.meta.get("example_value") if isinstance(value, torch.fx.Node) else value
    if isinstance(value, torch.SymInt):
        return optimization_hint(value) if value.node.has_hint() else None
    if isinstance(value, torch.Tensor):
        return torch.empty([_on_meta_device(size) for size in value.shape], dtype=value.dtype, device="meta")
    return value


def _count(node: Any, op: SourceOp) -> None:
    counter = _Counter()
    try:
        with unset_fake_temporarily(), _disable_current_modes():
            args, kwargs = tree_map(_on_meta_device, (tuple(node.args), dict(node.kwargs)))
            with counter:
                getattr(args[0], node.target)(*args[1:], **kwargs) if node.op == "call_method" else node.target(
                    *args, **kwargs
                )
    except Exception as error:
        counter.uncounted = f"cannot be counted: {str(error).strip().partition(chr(10))[0]}"
    op.macs, op.uncounted = (0, counter.uncounted) if counter.uncounted else (counter.macs, "")


def _full_name(node: Any) -> str:
    is_operator = isinstance(node.target, torch._ops.OpOverload | torch._ops.OpOverloadPacket)
    return str(node.target) if is_operator else function_name(node)


def source_ops(module: Any) -> list[SourceOp]:
    """Its nodes must have been labelled."""
    ops = []
    for graph in (each for each in module.modules() if hasattr(each, "graph")):
        for node in graph.graph.nodes:
            if not (origin := origin_of(node)) or not (node.op == "call_module" or may_multiply(_full_name(node))):
                continue
            op = SourceOp(origin.name, function_name(node), module=origin.module)
            if graph is module and node.op != "call_module":
                _count(node, op)
            else:
                op.uncounted = "is in a branch, a loop or a module that torch kept whole"
            if op.macs or op.uncounted:
                ops.append(op)
    return ops
