"""One model through iree-compile, and its runs."""

from __future__ import annotations

import json
import shlex
import subprocess
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy
import onnx
import onnx.external_data_helper
import onnx.version_converter
from iree.compiler import ir
from iree.compiler.extras import onnx_importer
from iree.compiler.tools.binaries import find_tool

from ..driver import Compiled, Job, Refusal, Tensors
from ..onnx_files.binding import BoundModel, require_known
from ..packages import host_hardware
from ..python_models import numbered
from ..report import Pass, Report
from . import phases

_OLDEST_OPSET = 17  # That IREE's importer knows well.
_MOST_LINES_OF_ERROR = 6
_LONGEST_LINE = 300
_MLIR_SUFFIXES = (".mlir", ".mlirbc")
_STAGES = ("input", "global-optimization")
# Without it, IREE takes an ONNX model's input of float64 and reads its bytes as float32.
_KEEP_FLOAT64 = "--iree-input-demote-f64-to-f32=false"


def _is_mlir(path: Path) -> bool:
    with path.open("rb") as file:
        start = file.read(4096)
    return path.suffix in _MLIR_SUFFIXES or start.startswith((b"ML\xefR", b"module", b"func.func", b"#loc"))


class _Imported(NamedTuple):
    path: Path
    dtypes: dict[str, numpy.dtype[Any]]  # Of the inputs and outputs.


def _import_onnx(source: BoundModel, job: Job) -> _Imported:
    """Every node is named first, because a node's name is the location by which it is known later."""
    path = job.folder / "model.mlirbc"
    try:
        model = onnx.load_from_string(source.graph.edited(source.shapes, job.anchors))
        model.graph.name = "main"
        if next((each.version for each in model.opset_import if not each.domain), _OLDEST_OPSET) < _OLDEST_OPSET:
            model = onnx.version_converter.convert_version(model, _OLDEST_OPSET)
        for output in model.graph.output:
            output.type.tensor_type.ClearField("shape")  # It may name dimensions that are now bound.
        model = onnx.shape_inference.infer_shapes(model, data_prop=True)
        onnx.external_data_helper.load_external_data_for_model(model, str(job.model.parent))
        info = onnx_importer.ModelInfo(model)
        module = info.create_module(context=ir.Context()).operation
        onnx_importer.NodeImporter.define_function(info.main_graph, module).import_all()
    except Exception as error:
        raise Refusal("compile", f"IREE cannot import {job.model.name}: {error}") from error
    with path.open("wb") as file:
        module.write_bytecode(file)
    codes = {each.name: each.type.tensor_type.elem_type for each in [*model.graph.input, *model.graph.output]}
    return _Imported(path, {name: onnx.helper.tensor_dtype_to_np_dtype(code) for name, code in codes.items() if code})


class Compilation:
    def __init__(self, job: Job) -> None:
        self._job = job
        self._onnx = None if _is_mlir(job.model) else BoundModel.of(job)
        if not self._onnx:
            require_known("open dimension", list(job.dims), [])
            require_known("tensor that can be returned", job.anchors, [])
        self._flags = [
            "--iree-hal-target-device=local",
            "--iree-hal-local-target-device-backends=llvm-cpu",
            f"--iree-llvmcpu-target-cpu={job.options.get('driver.cpu', 'generic')}",
            f"--iree-opt-level={job.choice('driver.optLevel', ('O0', 'O1', 'O2', 'O3'))}",
            *shlex.split(job.options.get("driver.flags", "")),
        ]
        path, self._dtypes = _import_onnx(self._onnx, job) if self._onnx else (job.model, {})
        if numpy.dtype("float64") in self._dtypes.values():
            self._flags.append(_KEEP_FLOAT64)
        self._compile(path)
        self._inputs = self._onnx.inputs() if self._onnx else self._stream.inputs()

    @cached_property
    def _stream(self) -> phases.Phase:
        return phases.Phase(self._phase_text("stream"))

    def _compile(self, model: Path) -> None:
        folder = self._job.folder
        evidence = [
            "--iree-scheduling-dump-statistics-format=json",
            f"--iree-scheduling-dump-statistics-file={folder / 'statistics.json'}",
            f"--dump-compilation-phases-to={folder / 'phases'}",
            "--mlir-print-debuginfo",
            "--mlir-elide-elementsattrs-if-larger=8",
            "--mlir-elide-resource-strings-if-larger=8",
        ]
        command = [find_tool("iree-compile"), str(model), "-o", str(folder / "model.vmfb"), *self._flags]
        result = subprocess.run(command if self._job.results_only else command + evidence, capture_output=True)
        lines = result.stderr.decode(errors="backslashreplace").splitlines()[:_MOST_LINES_OF_ERROR]
        words = "\n".join(line[:_LONGEST_LINE] for line in lines)
        if result.returncode < 0:
            raise RuntimeError(f"iree-compile was killed by signal {-result.returncode}: {words}")
        if result.returncode != 0:
            raise Refusal("compile", words)

    def _phase_text(self, name: str) -> str:
        (path,) = (self._job.folder / "phases").glob(f"*.{name}.mlir")
        return path.read_text(errors="backslashreplace")

    def compiled(self) -> Compiled:
        if self._job.results_only:
            return Compiled(Report(), self._inputs, self._run)
        statistics = json.loads((self._job.folder / "statistics.json").read_text())["stream-aggregate"]
        graph = self._onnx.graph if self._onnx else None
        ops, buffers = phases.dispatches(self._stream, phases.Phase(self._phase_text("dispatch-creation")), graph)
        if len(ops) != (counted := statistics["execution"]["dispatch-count"]):
            raise RuntimeError(f"IREE counts {counted} dispatches, but {len(ops)} were found in its IR")
        report = Report(
            ops=ops,
            op_types=phases.OP_TYPES,
            buffers=buffers,
            metrics={"ops.count": len(ops), "memory.weights": statistics["global"]["constant-size"]},
            settings={"flags": shlex.join(self._flags)},
            hardware=host_hardware(),
            model_name=self._job.model.stem,
        )
        if self._stream.has_sizes_set_at_run_time():
            report.incomplete["memory.transient"] = "some sizes depend on data, and IREE's figure leaves those out"
        else:
            report.metrics["memory.transient"] = statistics["execution"]["transient-memory-size"]
        if self._job.flag("debug.retainPassIr"):
            report.passes = [Pass(name, phases.Phase(self._phase_text(name)).work()) for name in _STAGES]
            report.passes.append(Pass("stream", ops))
        if self._onnx:
            self._onnx.describe(report)
        return Compiled(report, self._inputs, self._run)

    @cached_property
    def _function(self) -> Any:
        import iree.runtime

        module = iree.runtime.load_vm_flatbuffer((self._job.folder / "model.vmfb").read_bytes(), driver="local-task")
        return module["main" if self._onnx else self._stream.entry()]

    def _run(self, tensors: Tensors) -> Tensors:
        results = self._function(*(tensors[each.name] for each in self._inputs))
        arrays = [numpy.array(each.to_host()) for each in (results if isinstance(results, tuple) else [results])]
        if not self._onnx:
            return dict(zip(numbered("output", len(arrays)), arrays, strict=True))
        outputs = self._onnx.graph.outputs
        names = [*outputs, *(name for name in self._job.anchors if name not in outputs)]
        return {  # IREE returns unsigned integers as signed ones.
            name: array.view(self._dtypes.get(name, array.dtype)) if array.dtype.kind == "i" else array
            for name, array in zip(names, arrays, strict=True)
        }
