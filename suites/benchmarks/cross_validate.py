"""Cross-validate the simulator's fitted constants on PopLibs' table of matmuls and convolutions.

Usage: PYTHON cross_validate.py FOLDER  with a PYTHON that has tilecheck and onnx. FOLDER has matmul.csv and conv.csv.

The rows are dealt into five folds, and those of one shape stay together. For each fold the constants are fitted to the
other four, starting well away from the shipped ones, and the fold is then scored with them.
"""

import csv
import json
import math
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from onnx import TensorProto, helper

import tilecheck as tc

SHIPPED = {
    "matrixLoadCycles": 200,
    "vectorMacBytes": 3.2,
    "productCycles": 1900,
    "passCycles": 5000,
    "unrollCyclesPerByte": 2.1,
    "outputCyclesPerElement": 0.65,
    "reduceCycles": 1000,
    "reduceCyclesPerByte": 0.4,
    "cyclesPerTemporaryByte": 0.1,
}
FOLDS, STEPS = 5, 5
START_FACTOR, PROBE, LONGEST_STEP = 2, 0.3, 0.5  # The last two are in logarithms.


@dataclass
class Benchmark:
    row: dict
    shape: tuple
    models: list[bytes]  # One for each pass.
    other_cycles: float = 0  # A training step also rearranges its tensors and updates its weights.


def model_of(row, shapes, *nodes):
    kind = TensorProto.FLOAT16 if row["dtype"] == "half" else TensorProto.FLOAT
    inputs = [helper.make_tensor_value_info(name, kind, shape) for name, shape in zip("abc", shapes, strict=False)]
    graph = helper.make_graph(nodes, "pass", inputs, [helper.make_tensor_value_info("y", kind, None)])
    return helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)]).SerializeToString()


def product(row, m, k, n):
    return model_of(row, [(row["groups"], m, k), (row["groups"], k, n)], helper.make_node("MatMul", "ab", "y"))


def training(row, shape, models, x, w, y):
    size = 2 if row["dtype"] == "half" else 4
    return Benchmark(row, shape, models, row["groups"] * size * (0.42 * (x + w + y) + w / 8) / row["tiles"])


def matmul_benchmark(row):
    m, k, n = row["m"], row["k"], row["n"]
    shape = tuple(sorted((m, k, n)))
    if row["passes"] != "fwd+add":
        models = [product(row, *sizes) for sizes in ((m, k, n), (m, n, k), (k, m, n))]
        return training(row, shape, models, m * k, k * n, m * n)
    nodes = helper.make_node("MatMul", "ab", "p"), helper.make_node("Add", "pc", "y")
    return Benchmark(row, shape, [model_of(row, [(row["groups"], *s) for s in ((m, k), (k, n), (m, n))], *nodes)])


def conv_benchmark(row):
    before, after, kernel, strides = ((row[f"{key}_h"], row[f"{key}_w"]) for key in ("in", "out", "kernel", "stride"))
    pads = [row[f"pad_{side}"] for side in ("top", "left", "bottom", "right")]
    groups, inputs, outputs = row["groups"], row["in_channels_per_group"], row["out_channels_per_group"]

    def convolution(field, narrow, wide, padding):
        node = helper.make_node("Conv", "ab", "y", group=groups, strides=strides, pads=padding)
        return model_of(row, [(row["batch"], groups * narrow, *field), (groups * wide, narrow, *kernel)], node)

    pixels, depth = row["batch"] * math.prod(after), inputs * math.prod(kernel)
    gradient = product(row, pixels, outputs, depth)
    if strides == (1, 1) and kernel[1] < before[1]:
        gradient = convolution(after, outputs, inputs, [kernel[i % 2] - 1 - pad for i, pad in enumerate(pads)])
    models = [convolution(before, inputs, outputs, pads), gradient, product(row, depth, pixels, outputs)]
    sizes = row["batch"] * math.prod(before) * inputs, depth * outputs, pixels * outputs
    return training(row, (before, kernel, strides, groups, inputs, outputs), models, *sizes)


def read_benchmarks(folder):
    for name, benchmark_of in (("matmul.csv", matmul_benchmark), ("conv.csv", conv_benchmark)):
        with Path(folder, name).open() as file:
            for row in csv.DictReader(file):
                yield benchmark_of({key: int(text) if text.isdigit() else text for key, text in row.items()})


def report_of(model, options):
    try:
        return tc.compile(model, options=options)
    except tc.OutOfMemoryError as error:  # Poplar recorded figures for such rows too.
        return error.report


def errors(benchmarks, logarithms):
    """For each benchmark, ln(simulated / recorded) of cycles and of memory. A training step has none of memory."""
    found = np.full((len(benchmarks), 2), np.nan)
    constants = dict(zip(SHIPPED, np.exp(logarithms), strict=True))
    with tempfile.TemporaryDirectory() as folder:
        for base in ("ipu1", "ipu2"):
            Path(folder, base).write_text(json.dumps({"version": 1, "name": "trial", "base": base, **constants}))
        for i, each in enumerate(benchmarks):
            options = {"ipuVersion": str(Path(folder, each.row["target"])), "tilesPerIPU": each.row["tiles"]}
            reports = [report_of(model, options) for model in each.models]
            cycles = sum(report["cycles.total"] - report["cycles.host"] for report in reports)
            found[i, 0] = math.log((cycles + each.other_cycles) / each.row["cycles"])
            if len(reports) == 1:
                found[i, 1] = math.log(reports[0]["memory.total"] / each.row["total_memory_bytes"])
    return found


def improved(logarithms, slopes, residuals):
    """One damped Gauss-Newton step, weighted so that it lowers the sum of absolute errors."""
    known = ~np.isnan(residuals)
    slopes, residuals = slopes[known], residuals[known]
    step = np.zeros(len(logarithms))
    for _ in range(20):
        weighted = slopes.T / np.maximum(abs(residuals + slopes @ step), 0.03)
        step = np.linalg.solve(weighted @ slopes + 0.5 * np.eye(len(step)), -weighted @ residuals)
    return logarithms + np.clip(step, -LONGEST_STEP, LONGEST_STEP)


def print_score(title, found):
    scores = [np.nanpercentile(abs(column), (50, 90)) for column in found.T]
    print(f"{title:24}" + "".join(f"{median:10.3f}{p90:7.2f}" for median, p90 in scores))


def main():
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    benchmarks = np.array(list(read_benchmarks(sys.argv[1])))
    shapes = list(dict.fromkeys(each.shape for each in benchmarks))
    folds = np.array([shapes.index(each.shape) % FOLDS for each in benchmarks])
    shipped = np.log(list(SHIPPED.values()))
    start = shipped + math.log(START_FACTOR) * (-1) ** np.arange(len(shipped))
    at_start = errors(benchmarks, start)
    slopes = (
        np.stack([errors(benchmarks, start + probe) - at_start for probe in PROBE * np.eye(len(start))], -1) / PROBE
    )
    held_out = np.empty_like(at_start)
    for fold in range(FOLDS):
        fitted, used = start, folds != fold
        for step in range(STEPS):
            fitted = improved(fitted, slopes[used], errors(benchmarks[used], fitted) if step else at_start[used])
        held_out[~used] = errors(benchmarks[~used], fitted)
        print(f"fold {fold}:", *(f"{value:.3g}" for value in np.exp(fitted)), flush=True)
    print(f"{len(benchmarks)} rows of {len(shapes)} shapes. Median and 90th percentile, of cycles and of memory:")
    print_score("at the start", at_start)
    print_score("cross-validated", held_out)
    print_score("shipped, on fitted rows", errors(benchmarks, shipped))


if __name__ == "__main__":
    main()
