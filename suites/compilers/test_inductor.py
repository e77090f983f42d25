import inspect

import numpy as np
import pytest
import torch
from support import (
    HERE,
    assert_counts_are_the_compilers,
    assert_is_one_chain,
    assert_passes_the_protocol_test,
    command,
    follow_page,
)
from torch import nn

import tilecheck as tc

X = torch.ones(32, 32)


def compiled(model, *args, **settings):
    return tc.compile(model, *args, device="inductor", **settings)


def line_of(function, offset):
    return f"test_inductor.py:{inspect.getsourcelines(function)[1] + offset}"


def test_the_protocol():
    assert_passes_the_protocol_test("inductor")


def test_the_page_catches_a_graph_break(tmp_path):
    follow_page("inductor", tmp_path)


@pytest.mark.parametrize("name", ["resnet18", "decoder"])
def test_its_counts_are_inductors_own(name):
    report = assert_counts_are_the_compilers("inductor", f"{HERE}/torch_nets.py:{name}", name)
    assert report["fallbacks.count"] == 0
    if name == "decoder":
        assert [op["type"] for op in report.ops if "2.up/linear" in op["sources"]][0] == "addmm"
        assert report["model.macs[module=2.up]"] == 32 * 64 * 256
        assert all(op["sources"] and op["dtype"] for op in report.ops)


def test_a_kernels_type_is_the_widest_that_it_computes_in():
    assert [(op["dtype"], op["device"]) for op in compiled(lambda x: x.double().sin().float(), X).ops] == [
        ("float64", "compiled")
    ]
    assert [op["dtype"] for op in compiled(lambda x: x > 0, X).ops] == ["float32"]


def test_a_lost_fusion_is_named_first(tmp_path):
    def fused(x):
        return x.sin().cos().exp()

    def split(x):
        x = x.sin()
        torch._dynamo.graph_break()
        return x.cos().exp()

    with pytest.raises(tc.CheckFailed) as raised:
        compiled(split, X).check("ops.count <= baseline", baseline=compiled(fused, X))
    assert "These three ops were one kernel, and are now two: sin, cos, exp" in str(raised.value)


def test_a_break_in_a_called_function_counts_once():
    def inner(x):
        print("here")
        return x @ x

    def outer(x):
        return inner(x @ x) @ x

    report = compiled(outer, X)
    assert report["graph_breaks.count"] == 1 and line_of(inner, 1) in repr(report.meets("graph_breaks.count == 0"))
    assert report["model.macs"] == 3 * 32**3


def test_what_ran_eagerly_is_counted_and_leaves_totals_partial():
    def loop(x):
        for _ in range(2):
            x = x @ x
            print("trip")
        return x

    report = compiled(loop, X)
    assert (report["graph_breaks.count"], report["fallbacks.count"], report["ops.count[device=eager]"]) == (1, 2, 2)
    assert line_of(loop, 3) in repr(report.meets("graph_breaks.count == 0"))
    assert line_of(loop, 2) in repr(report.meets("fallbacks.count == 0"))
    for rule in ("model.macs < 1G", "memory.transient < 1 GiB"):
        with pytest.raises(tc.InputError, match="incomplete"):
            report.check(rule)


def test_an_op_that_inductor_cannot_compile_is_a_fall_back():
    verdict = compiled(lambda x: x.cumprod(0), X).meets("fallbacks.count == 0")
    assert not verdict and "does not compile aten.cumprod" in repr(verdict)


def test_recompiles_name_the_guard_that_failed():
    def square(x):
        return x @ x

    more = [(torch.ones(size, size),) for size in (33, 34)]
    report = compiled(square, X, more_args=more)
    assert (report["recompiles.count"], report["ops.count"], report["model.macs"]) == (1, 1, 32**3)
    assert line_of(square, 0) in repr(report.meets("recompiles.count == 0"))
    assert "size mismatch" in repr(report.meets("recompiles.count == 0"))
    dynamic = compiled(square, X, more_args=more, options={"driver.dynamic": True})
    assert (dynamic["recompiles.count"], dynamic["model.macs"]) == (0, 32**3)


def test_products_that_inductor_rewrites_are_still_counted():
    assert compiled(lambda m, v: (m @ v) @ v, X, torch.ones(32))["model.macs"] == 32 * 32 + 32
    attention = nn.MultiheadAttention(32, 4, batch_first=True).eval()
    report = compiled(lambda x: attention(x, x, x, need_weights=False)[0], X[None])
    assert "model.macs" not in report or report["model.macs"] == 4 * 32**3 + 2 * 32**3


def test_each_kernel_says_what_it_reads(tmp_path):
    net = nn.Sequential(nn.Linear(32, 64), nn.GELU(), nn.Linear(64, 32), nn.Softmax(-1))
    assert_is_one_chain(tc.compile(net, X, device="inductor"), tmp_path)


def test_a_session_runs_and_keeps_its_stages_and_buffers():
    net = nn.Sequential(nn.Linear(32, 64, bias=False), nn.Dropout(), nn.Linear(64, 32, bias=False))
    session = tc.Session(net, X, device="inductor", options={"debug.retainPassIr": True, "repeat": 3})
    session.prepare()
    output = session.run({"input": X})["output"]
    assert net.training and np.allclose(output, net.eval()(X).detach(), atol=1e-5)
    report = session.report()
    assert (report["ops.count[after=dynamo]"], report["ops.count"], report["time.total"] > 0) == (3, 2, True)
    assert report["memory.transient"] == (32 * 64 + 32 * 32) * 4
    with pytest.raises(tc.InputError, match=r"must be .*float32\[32, 32\]"):
        session.run({"input": X[:3]})


@pytest.mark.parametrize(
    ("model", "flags", "message"),
    [
        ("m.py:absent", [], "m.py has no 'absent'"),
        ("m.py:bare", [], "must return (model, args)"),
        ("m.py:broken", [], "m.py:3: ZeroDivisionError"),
        ("m.py", [], "write FILE.py:NAME"),
        ("m.py:good", ["--option", "driver.config.no_such=1"], "no such setting"),
        ("m.py:good", ["--device", "ipu-model"], "add --device inductor"),
    ],
)
def test_a_wrong_model_is_the_users_error(tmp_path, model, flags, message):
    (tmp_path / "m.py").write_text(
        "import torch\ndef bare(): return torch.sin\ndef broken(): 1 / 0\ndef good(): return abs, (1,)\n"
    )
    device = [] if "--device" in flags else ["--device", "inductor"]
    result = command("compile", model, *device, *flags, cwd=tmp_path)
    assert result.returncode == 2 and message in result.stderr
