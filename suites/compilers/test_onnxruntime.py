import onnx
import pytest
from onnx_models import dense, quantised_conv
from support import assert_counts_are_the_compilers, exported, follow_page

import tilecheck as tc
from tilecheck.drivers import Job
from tilecheck.drivers.onnxruntime import compiler, runtime


def test_the_page_catches_a_lost_fusion(tmp_path):
    follow_page("onnxruntime", tmp_path)


@pytest.mark.parametrize("name", ["resnet18", "decoder"])
def test_its_counts_are_onnx_runtimes_own_and_its_times_add_up(name, tmp_path):
    model = exported(name, tmp_path)
    assert_counts_are_the_compilers("onnxruntime", model, name)
    report = tc.compile(model, device="onnxruntime", options={"repeat": 5})
    assert 0 < sum(op["seconds"] for op in report.ops) <= 1.001 * report["time.total"]


def test_a_quantised_op_that_stays_in_floats_is_a_fall_back():
    tc.compile(quantised_conv(), device="onnxruntime").check("fallbacks.count == 0")
    verdict = tc.compile(quantised_conv("uint16"), device="onnxruntime").meets("fallbacks.count == 0")
    assert not verdict and "computes it in floats" in repr(verdict)


def test_an_op_that_a_provider_leaves_to_the_cpu_is_a_fall_back(tmp_path, monkeypatch):
    """This build has only the CPU's provider. So another is asked for, and the real session takes none of its ops."""
    real = runtime.open_session
    monkeypatch.setattr(
        runtime, "open_session", lambda model, _, **files: real(model, runtime.Settings(runtime.CPU), **files)
    )
    onnx.save(dense(), tmp_path / "m.onnx")
    job = Job(tmp_path / "m.onnx", tmp_path, {"driver.cpuFallback": "true"})
    ops = compiler.Compilation("QNNExecutionProvider", job).ops
    assert ops and {(op.device, op.fallback) for op in ops} == {
        ("CPU", "on the CPU: QNNExecutionProvider did not take it")
    }

    # As if they were in a branch that zeros do not take.
    monkeypatch.setattr(compiler.Compilation, "watch", lambda *_: ([],))
    report = compiler.Compilation("QNNExecutionProvider", job).compiled().report
    assert not report.counts_fallbacks and "fallbacks.count are unknown" in report.warnings[-1]
