"""XLA, through JAX, on a Python function or on StableHLO."""

from __future__ import annotations

from pathlib import Path

from ..driver import Compiled, Job
from ..packages import Package, PackagedDriver

_SAMPLE = """import jax.numpy as jnp
def sample():
    return (lambda x: jnp.tanh(x @ x)), (jnp.ones((8, 8)),)
"""


class Xla(PackagedDriver):
    name = "xla"
    figures = "measured"
    capabilities = ("execution", "measuredTime")
    options = ("debug.retainDebugInformation", "debug.retainPassIr", "driver.xla_*")
    packages = (Package("jax", "jax", "0.10"), Package("jaxlib", "jaxlib", "0.10"))

    def run_compiler(self, job: Job) -> Compiled:
        from .compiler import compile_job

        return compile_job(job)

    def write_sample(self, folder: Path) -> str:
        (folder / "sample.py").write_text(_SAMPLE)
        return f"{folder}/sample.py:sample"
