"""Each compiler as its own manual uses it, with no tilecheck. It prints the compiler's own counts.

Usage: bare.py COMPILER MODEL
"""

import importlib
import json
import re
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy  # noqa: F401  # In a conda environment it must load before any wheel from PyPI.


def python_model(name):
    file, entry = name.split(":")
    return getattr(importlib.import_module(Path(file).stem), entry)()


def inductor(name):
    import torch
    from torch._inductor.utils import run_and_get_code

    model, args = python_model(name)
    with torch.no_grad(), torch._inductor.config.patch(fx_graph_cache=False):
        (code,) = run_and_get_code(torch.compile(model), *args)[1]
    wrapper = code.partition("def call(")[2].partition("\ndef ")[0]
    calls = re.findall(r"^ +(?:\w+ = )?(cpp_fused\w*|extern_kernels\.\w+|torch\.ops\.[\w.]+)\(", wrapper, re.MULTILINE)
    return {
        "ops.count": len(calls),
        "ops.count[type=fused]": sum(call.startswith("cpp_") for call in calls),
        "graph_breaks.count": sum(torch._dynamo.utils.counters["graph_break"].values()),
    }


def xla(name):
    import jax

    function, args = python_model(name)
    compiled = jax.jit(function).lower(*args).compile()
    bodies = dict(re.findall(r"^(?:ENTRY )?%(\S+) [^\n]*\{\n(.*?)^\}", compiled.as_text(), re.MULTILINE | re.DOTALL))

    def count(body):
        opcodes = re.findall(r"^ +(?:ROOT )?%\S+ = .*?[})\]] ([a-z-]+)\(", body, re.MULTILINE)
        nested = re.findall(r"(?:body|condition)=%([\w.-]+)|\bcall\(.*to_apply=%([\w.-]+)", body)
        free = ("parameter", "constant", "tuple", "get-tuple-element", "bitcast")
        return sum(opcode not in free for opcode in opcodes) + sum(count(bodies[a or b]) for a, b in nested)

    entry = bodies[re.search(r"^ENTRY %(\S+)", compiled.as_text(), re.MULTILINE)[1]]
    return {"ops.count": count(entry), "memory.transient": compiled.memory_analysis().temp_size_in_bytes}


def openvino(path):
    import openvino

    compiled = openvino.Core().compile_model(path, "CPU", {"INFERENCE_PRECISION_HINT": "f32"})
    types = [op.get_rt_info()["layerType"].astype(str) for op in compiled.get_runtime_model().get_ordered_ops()]
    return {
        "ops.count": sum(kind not in ("Input", "Output", "Const") for kind in types),
        "ops.count[type=Reorder]": types.count("Reorder"),
    }


def onnxruntime(path):
    import onnx
    import onnxruntime

    with tempfile.TemporaryDirectory() as folder:
        options = onnxruntime.SessionOptions()
        options.optimized_model_filepath = folder + "/optimised.onnx"
        onnxruntime.InferenceSession(path, options)
        return {"ops.count": len(onnx.load(options.optimized_model_filepath).graph.node)}


def iree(path):
    from iree.compiler.tools.import_onnx import __main__ as importer

    with tempfile.TemporaryDirectory() as folder:
        importer.main(importer.parse_arguments([path, "-o", folder + "/model.mlir"]))
        target = ["--iree-hal-target-device=local", "--iree-hal-local-target-device-backends=llvm-cpu"]
        dump = ["--iree-scheduling-dump-statistics-format=json", "--iree-scheduling-dump-statistics-file=s.json"]
        command = ["iree-compile", "model.mlir", "-o", "model.vmfb", "--iree-llvmcpu-target-cpu=generic"]
        subprocess.run([*command, *target, *dump], cwd=folder, check=True)
        totals = json.loads(Path(folder, "s.json").read_text())["stream-aggregate"]
    return {
        "ops.count": totals["execution"]["dispatch-count"],
        "memory.transient": totals["execution"]["transient-memory-size"],
        "memory.weights": totals["global"]["constant-size"],
    }


def vela(path):
    with tempfile.TemporaryDirectory() as folder:
        command = ["vela", path, "--accelerator-config=ethos-u55-256", "--verbose-performance", "--output-dir", folder]
        printed = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    counts = {
        "ops.count": len(re.findall(r"^\w+ +\w+ +[CN]PU +\d", printed, re.MULTILINE)),
        "fallbacks.count": int(re.search(r"CPU operators = (\d+)", printed)[1]),
    }
    if not counts["fallbacks.count"]:
        counts["model.macs"] = int(re.search(r"Neural network macs +(\d+)", printed)[1])
    return counts


if __name__ == "__main__":
    print(json.dumps(globals()[sys.argv[1]](sys.argv[2])))
