"""Time per op and peak memory, from the file that ONNX Runtime's profiler writes."""

from __future__ import annotations

import json
import math
import re
import statistics
from dataclasses import dataclass
from pathlib import Path

from ..onnx_files.graph import Graph
from ..report import Json, Op

SUFFIX = "_kernel_time"
CONTROL_FLOW = ("If", "Loop", "Scan")
RAW_NAME = re.compile(r'(?<="name" :").*?(?=","args" : )', re.DOTALL)


@dataclass
class Kernel:
    name: str
    type: str
    start: int  # Microseconds.
    seconds: float
    output_bytes: list[int]
    provider: str


def tensor_bytes(described: dict[str, list[int]]) -> int:
    """From {"float16": [2, 3]}."""
    ((element, shape),) = described.items()
    digits = re.search(r"\d+", element)
    bits = int(digits[0]) if digits else {"float": 32, "double": 64}.get(element, 8)
    return (math.prod(shape) * bits + 7) // 8


def read_events(path: str) -> list[Json]:
    """The profiler writes names without escaping them, so one with a quote in it breaks the JSON."""
    text = Path(path).read_bytes().decode(errors="backslashreplace")
    events: list[Json]
    try:
        events = json.loads(text, strict=False)
    except ValueError:
        events = json.loads(RAW_NAME.sub(lambda name: json.dumps(name[0])[1:-1], text), strict=False)
    return events


def read_inferences(path: str) -> list[list[Kernel]]:
    """The main graph's kernels in each inference. An event is written when it ends, so a loop follows its body."""
    inferences: list[list[Kernel]] = [[]]
    for event in read_events(path):
        kernels = inferences[-1]
        if event["cat"] == "Session" and event["name"] == "model_run":
            inferences.append([])
        elif event["cat"] == "Node" and event["name"].endswith(SUFFIX):
            kind = event["args"]["op_name"]
            while kind in CONTROL_FLOW and kernels and kernels[-1].start >= event["ts"]:
                kernels.pop()
            sizes = [tensor_bytes(each) for each in event["args"].get("output_type_shape", [])]
            name, provider = event["name"].removesuffix(SUFFIX), event["args"]["provider"]
            kernels.append(Kernel(name, kind, event["ts"], event["dur"] / 1e6, sizes, provider))
    return inferences[:-1]


def name_after_ops(kernels: list[Kernel], ops: list[Op]) -> None:
    """The profiler makes up a name for an op that has none. Such a kernel takes that of the next op of its type."""
    ops = [op for op in ops if not op.parent]
    names, seen = {op.name for op in ops}, {kernel.name for kernel in kernels}
    spare = [op for op in ops if op.name not in seen]
    for kernel in kernels:
        if kernel.name not in names:
            match = next((op for op in spare if op.type == kernel.type), None)
            if match is None:
                raise RuntimeError(f"the profile has '{kernel.name}' ({kernel.type}), which is not in the graph")
            spare.remove(match)
            kernel.name = match.name


def op_times(inferences: list[list[Kernel]]) -> dict[str, float]:
    samples: dict[str, list[float]] = {}
    for kernels in inferences:
        for kernel in kernels:
            samples.setdefault(kernel.name, []).append(kernel.seconds)
    return {name: statistics.median(seconds) for name, seconds in samples.items()}


def peak_bytes(kernels: list[Kernel], graph: Graph, inputs: dict[str, int]) -> int:
    """The weights, plus the most that the tensors which are still needed take at one time."""
    nodes = {node.name: node for node in graph.nodes}
    last_read = {name: step for step, kernel in enumerate(kernels) for name in nodes[kernel.name].inputs}
    last_read |= dict.fromkeys(graph.outputs, len(kernels))
    live = dict(inputs)
    peak = sum(live.values())
    for step, kernel in enumerate(kernels):
        live.update(zip(filter(None, nodes[kernel.name].outputs), kernel.output_bytes, strict=False))
        peak = max(peak, sum(live.values()))
        live = {name: size for name, size in live.items() if last_read.get(name, 0) > step}
    return peak + sum(graph.weights.values())
