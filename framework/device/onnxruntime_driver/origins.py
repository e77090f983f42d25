"""Which source ops each optimised op stands for. ONNX Runtime does not say, but most tensors keep their names."""

from __future__ import annotations

import re
from collections.abc import Iterator

from onnx_file import Graph, Node
from protocol import Message

# An op in the CPU's blocked layout is named after the tensor that the op it replaced made.
BLOCKED = re.compile(r"(.+?)(?:_bn|_mul)?_nchwc(?:_token_\d+)?")
BLOCKED_CONV_SUM_INPUT = 3


class Origins:
    """Gives each source op to the first optimised op that needs its result."""

    def __init__(self, source: Graph) -> None:
        self.nodes = source.nodes
        self.by_name = {node.name: index for index, node in enumerate(self.nodes)}
        self.maker = {name: index for index, node in enumerate(self.nodes) for name in node.outputs if name}
        self.first_reader = {name: i for i, node in reversed(list(enumerate(self.nodes))) for name in node.inputs}
        self.taken: set[int] = set()

    def take_with_ancestors(self, starts: list[int], stops: list[str]) -> list[int]:
        found = []
        while starts:
            index = starts.pop()
            if index not in self.taken:
                self.taken.add(index)
                found.append(index)
                starts += [
                    self.maker[name] for name in self.nodes[index].inputs if name in self.maker and name not in stops
                ]
        return sorted(found)

    def take_next(self, found: list[int], kinds: tuple[str, ...]) -> None:
        """A blocked convolution keeps its name when it takes in the sum or activation that follows it."""
        last = self.nodes[found[-1]]
        reader = self.first_reader.get(last.outputs[0])
        if last.type not in kinds and reader is not None and self.nodes[reader].type in kinds:
            self.taken.add(reader)
            found.append(reader)

    def take(self, node: Node) -> list[Node]:
        blocked = BLOCKED.fullmatch(node.name)
        starts = [self.maker[name] for name in ([blocked[1]] if blocked else node.outputs) if name in self.maker]
        if node.name in self.by_name:
            starts.append(self.by_name[node.name])
        found = self.take_with_ancestors(starts, node.inputs)
        if found and blocked and node.type == "Conv":
            if len(node.inputs) > BLOCKED_CONV_SUM_INPUT:
                self.take_next(found, ("Add", "Sum"))
            self.take_next(found, (node.parameters.get("activation", ""),))
        return [self.nodes[index] for index in found]


def module_of(node: Node, sources: list[Node]) -> str:
    """That of the source which does its main work: one of its own type, or else the last."""
    alike = [each for each in sources if each.type == node.type]
    return next((each.module for each in reversed([node, *sources, *alike]) if each.module), "")


def inherit_modules(records: list[Message]) -> None:
    """An op that ONNX Runtime added, such as a cast, belongs to the module that first reads its result."""
    readers: dict[str, str] = {}
    for record in reversed(records):
        record["module"] = record["module"] or next(
            (readers[name] for name in record["outputs"] if name in readers), ""
        )
        if record["module"]:
            readers.update(dict.fromkeys(filter(None, record["inputs"]), record["module"]))


def plain_record(node: Node, name: str) -> Message:
    return {
        "name": name,
        "type": node.type,
        "inputs": node.inputs,
        "outputs": node.outputs,
        "parameters": node.parameters,
    }


def nested_records(node: Node, parent: Message, taken: set[str]) -> Iterator[Message]:
    for attribute, body in node.bodies.items():
        for part in body:
            name = part.name
            while name in taken:
                name = f"{parent['name']}/{name}"
            taken.add(name)
            record = plain_record(part, name) | {"parent": parent["name"], "module": part.module or parent["module"]}
            if node.type == "If":
                record["branch"] = attribute
            yield record
            yield from nested_records(part, record, taken)


def op_records(optimised: Graph, source: Graph, with_locations: bool) -> list[Message]:
    origins, outer = Origins(source), []
    for node in optimised.nodes:
        sources = origins.take(node)
        record = plain_record(node, node.name) | {"module": module_of(node, sources)}
        if [each.name for each in sources] != [node.name]:
            record["sources"] = [each.name for each in sources]
        if with_locations:
            record["location"] = next((each.location for each in sources if each.location), "")
        outer.append(record)
    inherit_modules(outer)

    records, taken = [], {node.name for node in optimised.nodes}
    for node, record in zip(optimised.nodes, outer, strict=True):
        records += [record, *nested_records(node, record, taken)]
    return records
