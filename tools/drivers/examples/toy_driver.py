#!/usr/bin/env python3
"""A whole tilecheck driver for a toy compiler, with an op type and a metric of its own. It needs NumPy.

A model has one op a line, "NAME Scale FACTOR" or "NAME Relu", and takes four floats from x to y.
"""

import json
import sys
from pathlib import Path
from typing import Any

import numpy

Json = dict[str, Any]
CYCLES = {"Scale": 40, "Relu": 10}
ENERGY = {"Scale": 3, "Relu": 1}
passes: dict[str, list[Json]] = {}  # The ops of the current model after each pass.


def parse(text: str) -> list[Json]:
    ops = []
    for number, line in enumerate(text.splitlines(), 1):
        match line.split():
            case [name, "Scale", factor] if factor.lstrip("-").isdigit():
                ops.append({"name": name, "type": "Scale", "sources": [name], "factor": int(factor)})
            case [name, "Relu"]:
                ops.append({"name": name, "type": "Relu", "sources": [name]})
            case [_, *_]:
                raise SyntaxError(f"line {number}: cannot compile {line!r}")
    return ops


def merge_scales(ops: list[Json]) -> list[Json]:
    merged: list[Json] = []
    for op in ops:
        if merged and merged[-1]["type"] == op["type"] == "Scale":
            last = merged.pop()
            op = last | {"sources": last["sources"] + op["sources"], "factor": last["factor"] * op["factor"]}
        merged.append(op)
    return merged


def describe(_: Json) -> Json:
    about = {"protocol": 1, "name": "toy", "capabilities": ["cycles", "execution"]}
    return about | {"options": ["driver.merge", "debug.retainPassIr"], "sample": "a Scale 2\nb Scale 3\nc Relu\n"}


def compile_model(request: Json) -> Json:
    merge = request["options"].get("driver.merge", "true")
    if merge not in ("true", "false"):
        return {"error": f"driver.merge must be true or false, not {merge!r}", "kind": "input"}
    try:
        passes["parse"] = parse(Path(request["model"]).read_text(errors="replace"))
    except SyntaxError as error:
        return {"error": str(error), "kind": "compile"}
    passes["merge"] = merge_scales(passes["parse"]) if merge == "true" else passes["parse"]
    return {"inputs": [{"name": "x", "dtype": "float32", "shape": [4]}]}


def report(_: Json) -> Json:
    ops = [op | {"cycles": CYCLES[op["type"]], "metrics": {"energy": ENERGY[op["type"]]}} for op in passes["merge"]]
    whole = {
        "format": "tilecheck-report",
        "version": 1,
        "device": {"name": "toy", "figures": "simulated"},
        "opTypes": ["Scale"],
        "declaredMetrics": [{"name": "energy", "unit": "other", "unitLabel": "nJ", "perOp": True}],
        "compilation": {"ops": ops, "passes": [{"name": name, "ops": after} for name, after in passes.items()]},
    }
    return {"report": whole}


def run(request: Json) -> Json:
    values = numpy.load(request["inputs"]["x"])
    for op in passes["merge"]:
        values = values * op["factor"] if op["type"] == "Scale" else numpy.maximum(values, 0)
    numpy.save(Path(request["folder"]) / "y.npy", values)
    return {"outputs": {"y": "y.npy"}}


HANDLERS = {"describe": describe, "compile": compile_model, "report": report, "run": run}
for message in map(json.loads, sys.stdin):
    handler = HANDLERS.get(message["request"])
    print(json.dumps(handler(message) if handler else {"error": "unknown request", "kind": "input"}), flush=True)
