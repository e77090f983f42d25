"""What a driver says of a compiled model. Leave out a figure that you do not know: a rule on it is then an error."""

from __future__ import annotations

import dataclasses
from dataclasses import dataclass, field
from typing import Any, Literal

Json = dict[str, Any]

FALLBACKS = "fallbacks.count"


@dataclass
class Op:
    """One op of the compiled model. Its figures are for one inference, and include those of the ops nested in it."""

    name: str
    type: str
    sources: list[str] = field(default_factory=list)
    """The ops of the model that it stands for. Filters, blame and diffs use these names."""
    module: str = ""
    other_modules: list[str] = field(default_factory=list)
    location: str = ""
    dtype: str = ""
    kernel: str = ""
    device: str = ""
    fallback: str = ""
    """Why it left the device, kernel or type that was asked for, if it did."""
    flops: int | None = None
    bytes: int | None = None
    cycles: int | None = None
    estimated_seconds: float | None = None
    inputs: list[str] = field(default_factory=list)
    outputs: list[str] = field(default_factory=list)
    parameters: dict[str, str] = field(default_factory=dict)
    metrics: dict[str, float] = field(default_factory=dict)
    """Its share of each declared metric."""
    parent: str = ""
    branch: str = ""


@dataclass
class SourceOp:
    """An op of the model as loaded that does multiply-accumulates."""

    name: str
    type: str
    macs: int = 0
    module: str = ""
    uncounted: str = ""
    """Why its MACs are not known, if they are not."""


@dataclass
class Metric:
    """A metric of the compiler's own."""

    name: str
    unit: Literal["count", "bytes", "cycles", "seconds", "flops", "fraction", "other"] = "count"
    unit_label: str = ""
    better: Literal["lower", "higher", "neither"] = "lower"
    exact: bool = True
    per_op: bool = False
    description: str = ""


@dataclass
class Remark:
    """One event that a declared metric counts and that is no op, such as a graph break."""

    metric: str
    reason: str
    location: str = ""


@dataclass
class Buffer:
    name: str
    bytes: int
    category: str = "temporary"
    op: str = ""
    type: str = ""
    space: str = ""
    always_live: bool = False
    first_step: int = 0
    last_step: int = 0


@dataclass
class MemorySpace:
    name: str
    peak: int
    capacity: int | None = None


@dataclass
class Pass:
    name: str
    ops: list[Op] | None = None
    """The graph after it."""


@dataclass
class Report:
    ops: list[Op] = field(default_factory=list)
    op_types: list[str] = field(default_factory=list)
    """The compiler's types that this model may lack, so that a rule can ask for none of one."""
    uses_onnx_types: bool = False
    counts_fallbacks: bool = False
    """Whether every op that fell back says so. The report then has `fallbacks.count`."""
    declared_metrics: list[Metric] = field(default_factory=list)
    metrics: dict[str, float] = field(default_factory=dict)
    """Totals that are given outright, in base units."""
    incomplete: dict[str, str] = field(default_factory=dict)
    """Metrics that cannot be totalled, and why."""
    remarks: list[Remark] = field(default_factory=list)
    buffers: list[Buffer] = field(default_factory=list)
    memory_spaces: list[MemorySpace] = field(default_factory=list)
    passes: list[Pass] = field(default_factory=list)
    settings: dict[str, str] = field(default_factory=dict)
    """What the compiler was really given, defaults included."""
    hardware: str = ""
    warnings: list[str] = field(default_factory=list)
    model_name: str = ""
    source_ops: list[SourceOp] | None = None
    """They give `model.macs`."""
    source_types: list[str] = field(default_factory=list)
    counts_onnx_macs: bool = False
    """Has tilecheck count `model.macs` and `model.parameters` from the ONNX file itself."""
    files: dict[str, str] = field(default_factory=dict)
    """The compiler's own files, by name, in a format that tilecheck opens. They then give the ops and buffers."""

    def to_reply(self, device: Json) -> Json:
        """The reply to the request "report"."""
        declared, ops, incomplete = list(self.declared_metrics), self.ops, dict(self.incomplete)
        if self.counts_fallbacks:
            description = "ops that left the device, kernel or type asked for"
            declared.append(Metric(FALLBACKS, per_op=True, description=description))
            ops = [dataclasses.replace(op, metrics=op.metrics | {FALLBACKS: int(bool(op.fallback))}) for op in ops]
        model: Json = {"name": self.model_name, "op_types": self.source_types, "ops": self.source_ops}
        if unknown := next((op for op in self.source_ops or [] if op.uncounted), None):
            incomplete["model.macs"] = f"op '{unknown.name}' ({unknown.type}) {unknown.uncounted}"
        elif self.source_ops is not None:
            model["macs"] = sum(op.macs for op in self.source_ops)
        compilation = {
            "options": {f"compiler.{key}": value for key, value in self.settings.items()},
            "fits": all(space.capacity is None or space.peak <= space.capacity for space in self.memory_spaces),
            "ops": ops,
            "passes": self.passes,
            "buffers": self.buffers,
            "memory_spaces": self.memory_spaces,
            "remarks": self.remarks,
        }
        report = {
            "format": "tilecheck-report",
            "version": 1,
            "device": device | {"hardware": self.hardware},
            "op_types": self.op_types,
            "only_own_op_types": not self.uses_onnx_types,
            "declared_metrics": declared,
            "metrics": self.metrics,
            "incomplete": incomplete,
            "warnings": self.warnings,
            "model": _record(model) if any(model.values()) else None,
            "compilation": _record(compilation),
        }
        return {"report": _record(report), "files": self.files or None, "countMacs": self.counts_onnx_macs}


def _camel_case(name: str) -> str:
    first, *others = name.split("_")
    return first + "".join(word.title() for word in others)


def _record(fields: Json) -> Json:
    return {_camel_case(name): _value(value) for name, value in fields.items() if value is not None and value != ""}


def _value(value: Any) -> Any:
    if dataclasses.is_dataclass(value):
        return _record(vars(value))
    return [_value(item) for item in value] if isinstance(value, list) else value


class UniqueNames:
    """Gives "add", then "add_1", and so on."""

    def __init__(self) -> None:
        self._uses: dict[str, int] = {}

    def take(self, wanted: str) -> str:
        uses = self._uses.get(wanted, 0)
        self._uses[wanted] = uses + 1
        return self.take(f"{wanted}_{uses}") if uses else wanted
