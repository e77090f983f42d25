"""Which of the model's ops a compiled op stands for, and what follows from that."""

from __future__ import annotations

from collections.abc import Collection, Iterable

from ..report import Op
from .graph import Graph, Node

_MULTIPLYING = ("Conv", "ConvTranspose", "Gemm", "MatMul")
_BOOKKEEPING = ("Constant", "QuantizeLinear", "DequantizeLinear")


class Origins:
    """A compiler names only some of the ops that it fused. Each other goes to the first op that needs its result."""

    def __init__(self, source: Graph) -> None:
        self.nodes = source.nodes
        self.by_name = {node.name: index for index, node in enumerate(self.nodes)}
        self.maker = {name: index for index, node in enumerate(self.nodes) for name in node.outputs if name}
        self.taken: set[int] = set()

    def find(self, name: str) -> int | None:
        """By a node's name or its result's, to which a compiler may have added parts after a slash."""
        while name and name not in self.by_name and name not in self.maker:
            name = name.rpartition("/")[0]
        return self.by_name.get(name, self.maker.get(name))

    def take_with_ancestors(self, starts: list[int], stops: Collection[str] = ()) -> list[int]:
        found = []
        while starts:
            index = starts.pop()
            if index not in self.taken:
                self.taken.add(index)
                found.append(index)
                inputs = self.nodes[index].inputs
                starts += [self.maker[name] for name in inputs if name in self.maker and name not in stops]
        return sorted(found)

    def take_named(self, names: Iterable[str]) -> list[Node]:
        """For a compiled op whose compiler lists these sources. Several ops may list the same."""
        named = {index for name in names if (index := self.find(name)) is not None}
        found = sorted(named.union(self.take_with_ancestors(list(named))))
        return [self.nodes[index] for index in found if self.nodes[index].type != "Constant"]

    def is_quantised(self, node: Node) -> bool:
        """Whether the model asks for this product in integers, which it does by dequantising both its operands."""
        makers = [self.nodes[self.maker[name]].type if name in self.maker else "" for name in node.inputs[:2]]
        return node.type in _MULTIPLYING and makers == ["DequantizeLinear"] * 2


def main_source(sources: list[Node], op_type: str = "") -> Node | None:
    """The one that does the op's main work: one of its own type, else a product, else the last."""
    real = [node for node in sources if node.type not in _BOOKKEEPING] or sources
    ranked = sorted(real, key=lambda node: (bool(node.module), node.type == op_type, node.type in _MULTIPLYING))
    return ranked[-1] if ranked else None


def attribute(op: Op, sources: list[Node]) -> None:
    """Gives the op the names, modules and line of its sources."""
    op.sources = [node.name for node in sources]
    if main := main_source(sources, op.type):
        op.module, op.location = main.module or op.module, main.location
        op.other_modules = sorted({node.module for node in sources if node.type not in _BOOKKEEPING} - {op.module, ""})
