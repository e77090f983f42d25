"""Has XLA dump what it compiles. tilecheck reads that as it reads any XLA dump, so the two cannot disagree."""

from __future__ import annotations

import os
import re
from collections.abc import Callable
from typing import Any

import jax
import numpy
from jax.extend import backend

from .. import python_models
from ..driver import Compiled, Input, Job, Refusal, Tensors
from ..packages import host_hardware
from ..report import Report
from .macs import source_ops

_FINAL_FILES = re.compile(r".*after_optimizations(-buffer-assignment|-live-range)?\.txt")
_STAGE_FILES = re.compile(r".*(\.before_optimizations|\.\d{4}\..*)\.txt")
_KINDS = {"f": "float", "bf": "bfloat", "s": "int", "u": "uint"}


def compile_job(job: Job) -> Compiled:
    settings = {f"xla_{key}": text for key, text in job.options_under("driver.xla_").items()}
    options = {key: python_models.python_value(text) for key, text in settings.items()}
    options["xla_dump_to"] = str(job.folder / "dump")
    if job.flag("debug.retainPassIr"):
        options["xla_dump_hlo_pass_re"] = ".*"
    is_python = job.live or job.entry or job.model.suffix == ".py"
    # A model that comes from JAX's cache on disk is not compiled, and so not dumped.
    was_caching = jax.config.jax_enable_compilation_cache
    jax.config.update("jax_enable_compilation_cache", False)
    try:
        compiled = _compile_function(job, options) if is_python else _compile_text(job, options)
    except Refusal:
        raise
    except Exception as error:
        raise Refusal("compile", python_models.describe_error(error)) from error
    finally:
        jax.config.update("jax_enable_compilation_cache", was_caching)
    report, device = compiled.report, jax.devices()[0]
    report.files = _dumped_files(job)
    report.settings = settings | {"platform": device.platform}
    report.hardware = host_hardware() if device.platform == "cpu" else device.device_kind
    return compiled


def _dumped_files(job: Job) -> dict[str, str]:
    paths = sorted((job.folder / "dump").glob("*.txt"))
    wanted = [path for path in paths if _FINAL_FILES.fullmatch(path.name)]
    if not wanted:
        raise RuntimeError("XLA compiled the model, but dumped nothing; check XLA_FLAGS for other --xla_dump flags")
    if job.flag("debug.retainPassIr"):
        wanted += [path for path in paths if _STAGE_FILES.fullmatch(path.name)]
    here = f'"{os.getcwd()}{os.sep}'
    return {path.name: path.read_text(errors="backslashreplace").replace(here, '"') for path in wanted}


def _runner(inputs: list[Input], execute: Callable[[list[Any]], Any]) -> Callable[[Tensors], Tensors]:
    def run(tensors: Tensors) -> Tensors:
        results = jax.tree.leaves(execute([jax.numpy.asarray(tensors[each.name], each.dtype) for each in inputs]))
        arrays = [numpy.asarray(result) for result in results]
        plain = [array.astype("float32") if array.dtype.kind == "V" else array for array in arrays]
        return dict(zip(python_models.numbered("output", len(plain)), plain, strict=True))

    return run


def _compile_function(job: Job, options: dict[str, Any]) -> Compiled:
    source = python_models.load(job)
    if len(source.calls) > 1:
        raise Refusal("input", "XLA compiles for one set of arguments, and several are given", "return (model, args)")
    args = source.calls[0]
    # One that the user has wrapped keeps its static and donated arguments.
    jitted = source.model if hasattr(source.model, "trace") else jax.jit(source.model)
    traced = jitted.trace(*args)
    executable = traced.lower().compile(compiler_options=options)

    arguments, structure = jax.tree.flatten(executable.args_info)
    names = python_models.leaf_names(source.model, args, jax.tree.leaves)
    if len(names) != len(arguments):
        names = python_models.numbered("input", len(arguments))
    inputs = [Input(name, each.dtype.name, list(each.shape)) for name, each in zip(names, arguments, strict=True)]

    def execute(leaves: list[Any]) -> Any:
        positional, named = jax.tree.unflatten(structure, leaves)
        return executable(*positional, **named)

    report = Report(model_name=source.name, source_ops=source_ops(traced.jaxpr.jaxpr))
    return Compiled(report, inputs, _runner(inputs, execute))


def _compile_text(job: Job, options: dict[str, Any]) -> Compiled:
    import jaxlib.xla_client

    compile_options = backend.get_compile_options(1, 1, env_options_overrides=options)
    devices = jaxlib.xla_client.DeviceList((jax.devices()[0],))
    executable = backend.get_backend().compile_and_load(job.model.read_bytes(), devices, compile_options)
    signature = executable.hlo_modules()[0].to_string().partition("entry_computation_layout={")[2].partition("->")[0]
    arrays = re.findall(r"(pred|bf|f|s|u)(\d*)\[([\d,]*)\]", signature)
    inputs = [
        Input(name, _KINDS.get(kind, "bool") + bits, [int(size) for size in sizes.split(",") if size])
        for name, (kind, bits, sizes) in zip(python_models.numbered("input", len(arrays)), arrays, strict=True)
    ]
    return Compiled(Report(model_name=job.model.stem), inputs, _runner(inputs, executable.execute))
