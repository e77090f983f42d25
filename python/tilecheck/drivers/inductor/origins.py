"""Names each op that Dynamo captured after its module, so that an edit elsewhere does not rename it."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import Any, NamedTuple

from ..packages import source_line
from ..python_models import is_users_file
from ..report import Op, UniqueNames

_LABEL = "tilecheck"
_FRAME = re.compile(r'File "(.*)", line (\d+)')


class Origin(NamedTuple):
    name: str
    module: str
    location: str


def function_name(node: Any) -> str:
    return str(getattr(node.target, "__name__", node.target)).partition(".")[0].strip("_")


def origin_of(node: Any) -> Origin | None:
    """torch copies a node's "custom" notes to all that it makes of the node."""
    label = node.meta.get("custom", {}).get(_LABEL)
    return Origin(*label) if label else None


def attribute(op: Op, nodes: Iterable[Any], main: Any = None) -> None:
    origins = list(dict.fromkeys(origin for node in nodes if (origin := origin_of(node))))
    op.sources = [origin.name for origin in origins]
    if leader := (main and origin_of(main)) or (origins[0] if origins else None):
        op.module, op.location = leader.module, leader.location
        op.other_modules = sorted({origin.module for origin in origins} - {op.module, ""})


class Origins:
    def __init__(self, model: Any) -> None:
        named = model.named_modules() if hasattr(model, "named_modules") else []
        self._paths = {str(id(module)): path for path, module in named}
        self._names = UniqueNames()

    def _module_of(self, node: Any) -> str:
        stack = node.meta.get("nn_module_stack")
        if not stack:
            return ""
        key, (path, _) = list(stack.items())[-1]
        if (identity := key.partition("@")[0]) in self._paths:
            return str(self._paths[identity])
        # Such as L['self']._modules['blocks'][0].up, for a module that a function was given or has in reach.
        parts = re.findall(r"\w+", re.sub(r"^(getattr\()*[LG]", "", path))
        return ".".join(part for part in parts if part not in ("self", "fn", "_modules"))

    def label(self, module: Any) -> list[Op]:
        """Gives the captured ops."""
        ops = []
        graphs = [each.graph for each in module.modules() if hasattr(each, "graph")]
        for node in (node for graph in graphs for node in graph.nodes if node.op.startswith("call_")):
            path, kind = self._module_of(node), function_name(node)
            frames = [each for each in _FRAME.findall(node.meta.get("stack_trace") or "") if is_users_file(each[0])]
            origin = Origin(
                self._names.take(f"{path}/{kind}" if path else kind), path, source_line(*frames[-1]) if frames else ""
            )
            node.meta["custom"] = node.meta.get("custom", {}) | {_LABEL: tuple(origin)}
            ops.append(Op(origin.name, kind, module=path, location=origin.location))
        return ops
