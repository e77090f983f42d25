"""Running the tilecheck command, and ONNX Runtime beside it."""

import json
import os
import subprocess
import tempfile
from pathlib import Path

import numpy as np
import onnxruntime


class Refused(Exception):
    """tilecheck ended with status 2."""


def npy_name(tensor):
    return tensor.replace("%", "%25").replace("/", "%2F") + ".npy"


def run_tilecheck(model, inputs, outputs, *flags):
    """Gives the named outputs, and the report."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for tensor, values in inputs.items():
            np.save(folder / npy_name(tensor), values)
        files = ["--inputs", folder, "--outputs", folder / "out", "--report", folder / "report.json"]
        command = [os.environ["TILECHECK"], "run", model, *files, *flags]
        done = subprocess.run(command, text=True, capture_output=True, check=False)
        if done.returncode == 2:
            raise Refused(done.stderr)
        assert done.returncode == 0, f"status {done.returncode}: {done.stderr}"
        results = {tensor: np.load(folder / "out" / npy_name(tensor)) for tensor in outputs}
        return results, json.loads((folder / "report.json").read_text())


def run_onnxruntime(model, inputs):
    """With its optimiser off, so that it runs the ops that the file has."""
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.log_severity_level = 3
    session = onnxruntime.InferenceSession(str(model), options, providers=["CPUExecutionProvider"])
    return dict(zip([output.name for output in session.get_outputs()], session.run(None, inputs), strict=True))


def expect_agreement(model, inputs, tolerance, *flags):
    """The tolerance is a share of an output's largest value. Gives ONNX Runtime's outputs, and our report."""
    expected = run_onnxruntime(model, inputs)
    actual, report = run_tilecheck(model, inputs, expected, *flags)
    for name, values in expected.items():
        assert (actual[name].shape, actual[name].dtype) == (values.shape, values.dtype), f"{name}: {actual[name].shape}"
        largest = np.abs(values.astype(float)).max(initial=0)
        np.testing.assert_allclose(actual[name], values, rtol=0, atol=tolerance * largest, err_msg=name)
    return expected, report
