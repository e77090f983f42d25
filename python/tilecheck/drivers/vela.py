"""Arm's Vela, which compiles a .tflite model for an Ethos-U. It runs nothing, and its cycles are estimates."""

from __future__ import annotations

import shlex
import subprocess
import sys
from pathlib import Path
from typing import Any

from .driver import Compiled, Job, Refusal
from .packages import Package, PackagedDriver
from .report import Report

_FLAGS = {
    "driver.config": "--config",
    "driver.systemConfig": "--system-config",
    "driver.memoryMode": "--memory-mode",
    "driver.optimise": "--optimise",
    "driver.arenaCacheSize": "--arena-cache-size",
}
_TFLITE_MARK = slice(4, 8), b"TFL3"
_MOST_LINES_OF_ERROR = 5


class Vela(PackagedDriver):
    name = "vela"
    figures = "simulated"
    capabilities = ("cycles",)
    options = (*_FLAGS, "driver.flags")
    packages = (Package("ethos-u-vela", "ethosu.vela", "5.2"),)

    def __init__(self, accelerator: str = "") -> None:
        super().__init__()
        self._accelerator = accelerator.lower() or "ethos-u55-256"
        self.name = f"vela:{self._accelerator}"

    def run_compiler(self, job: Job) -> Compiled:
        output = job.folder / "vela"
        words = ["--accelerator-config", self._accelerator, *shlex.split(job.options.get("driver.flags", ""))]
        words += [word for key, flag in _FLAGS.items() if key in job.options for word in (flag, job.options[key])]
        command = [
            sys.executable,
            "-m",
            "ethosu.vela",
            _model_file(job),
            "--output-dir",
            output,
            "--verbose-performance",
        ]
        result = subprocess.run([*map(str, command), *words], stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
        printed = result.stdout.decode(errors="backslashreplace")
        tables = {path.name: path.read_text(errors="backslashreplace") for path in output.glob("*.csv")}
        if result.returncode != 0 or not tables:
            lines = [line for line in printed.splitlines() if line.strip() and not line.startswith(("usage:", "   "))]
            raise Refusal("compile", "\n".join(lines[-_MOST_LINES_OF_ERROR:]) or f"Vela ended with {result.returncode}")
        return Compiled(Report(files=tables | {"vela.log": printed}, settings={"flags": shlex.join(words)}))

    def write_sample(self, folder: Path) -> str:
        (folder / "sample.tflite").write_bytes(relu_model())
        return str(folder / "sample.tflite")


def _model_file(job: Job) -> Path:
    """Vela goes by the end of a file's name."""
    if job.model.suffix in (".tflite", ".tosa"):
        return job.model
    place, mark = _TFLITE_MARK
    content = job.model.read_bytes()
    if content[place] != mark:
        raise Refusal(
            "compile", f"{job.model.name} is not a TensorFlow Lite model", "give a quantised .tflite or .tosa"
        )
    (job.folder / "model.tflite").write_bytes(content)
    return job.folder / "model.tflite"


def relu_model() -> bytes:
    """One int8 ReLU, in TensorFlow Lite's format."""
    import flatbuffers
    import numpy
    from ethosu.vela.tflite import BuiltinOperator, TensorType

    builder = flatbuffers.Builder()

    def table(schema: str, **fields: Any) -> Any:
        module = __import__(f"ethosu.vela.tflite.{schema}", fromlist=[schema])
        getattr(module, f"{schema}Start")(builder)
        for name, value in fields.items():
            getattr(module, f"{schema}Add{name}")(builder, value)
        return getattr(module, f"{schema}End")(builder)

    def numbers(dtype: str, *values: float) -> Any:
        return builder.CreateNumpyVector(numpy.array(values, dtype))

    def tables(*offsets: Any) -> Any:
        builder.StartVector(4, len(offsets), 4)
        for offset in reversed(offsets):
            builder.PrependUOffsetTRelative(offset)
        return builder.EndVector()

    def tensor(name: str) -> Any:
        scale = table("QuantizationParameters", Scale=numbers("float32", 1), ZeroPoint=numbers("int64", 0))
        shape, int8 = numbers("int32", 1, 8, 8, 16), TensorType.TensorType.INT8
        return table("Tensor", Name=builder.CreateString(name), Shape=shape, Type=int8, Quantization=scale)

    ends = {"Inputs": numbers("int32", 0), "Outputs": numbers("int32", 1)}
    graph = table(
        "SubGraph", Tensors=tables(tensor("x"), tensor("y")), Operators=tables(table("Operator", **ends)), **ends
    )
    relu = BuiltinOperator.BuiltinOperator.RELU
    code = table("OperatorCode", BuiltinCode=relu, DeprecatedBuiltinCode=relu)
    model = table(
        "Model", Version=3, OperatorCodes=tables(code), Subgraphs=tables(graph), Buffers=tables(table("Buffer"))
    )
    builder.Finish(model, _TFLITE_MARK[1])
    return bytes(builder.Output())
