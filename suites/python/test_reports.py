import copy
import json
import pickle
import subprocess
import sys

import numpy as np
import onnx
import pandas
import pytest
from models import GROWN, SMALL, SQUARES, TOO_LARGE, command, parse

import tilecheck as tc


@pytest.fixture
def files(tmp_path):
    onnx.save(SMALL, tmp_path / "small.onnx")
    onnx.save(GROWN, tmp_path / "grown.onnx")
    return tmp_path / "small.onnx", tmp_path / "grown.onnx"


def test_every_form_of_a_model_gives_the_commands_figures(files):
    expected = json.loads(command("metrics", files[0], "--json").stdout)
    assert expected["model.macs"] == 64**3
    for model in (files[0], str(files[0]), SMALL, SMALL.SerializeToString(), bytearray(SMALL.SerializeToString())):
        assert tc.compile(model).metrics == expected


def test_what_is_no_model_is_named():
    with pytest.raises(tc.InputError, match="a dict is not a model"):
        tc.compile({})
    with pytest.raises(tc.InputError, match="device='cpu'"):
        tc.compile(SMALL, "cpu")
    with pytest.raises(tc.InputError, match="absent.onnx"):
        tc.compile("absent.onnx")
    with pytest.raises(tc.InputError, match=r"bad\\xff"):
        tc.compile("bad\udcff.onnx")
    with pytest.raises(tc.UnsupportedError, match="StringSplit"):
        tc.compile(parse(SQUARES, "y = StringSplit(a)"))


def test_dims_and_options_reach_the_compiler():
    model = parse("(float[batch,8] a, float[8,8] b) => (float[batch,8] y)", "y = MatMul(a, b)")
    assert tc.compile(model, dims={"batch": 3})["model.macs"] == 3 * 8 * 8
    assert tc.compile(model, options={"shape.a": (5, 8), "passes.inPlace": False})["model.macs"] == 5 * 8 * 8
    with pytest.raises(tc.InputError, match="tilesPerIPU"):
        tc.compile(SMALL, options={"tilesPerIpu": 4})


def test_the_device_comes_from_the_call_and_then_the_environment(monkeypatch):
    assert tc.compile(SMALL).label == "ipu-model, simulated"
    monkeypatch.setenv("TILECHECK_DEVICE", "none")
    assert tc.compile(SMALL).label.startswith("none")
    assert tc.compile(SMALL, device="cpu", options={"repeat": 3})["time.total"] > 0


def test_a_driver_runs_in_this_interpreters_environment(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    assert tc.compile(SMALL, device="onnxruntime")["ops.count"] == 1


def test_a_model_that_does_not_fit_raises_with_its_report():
    with pytest.raises(tc.OutOfMemoryError, match="Out of memory on tile 0") as raised:
        tc.compile(TOO_LARGE, options={"tilesPerIPU": 1})
    report = pickle.loads(pickle.dumps(raised.value)).report
    assert report["memory.max_tile"] >= 4 * 2**20
    with pytest.raises(tc.CheckFailed, match="Out of memory"):
        report.check("ops.count == 1")


def test_a_figure_is_a_number():
    macs = tc.compile(SMALL)["model.macs"]
    assert isinstance(macs, int) and repr(macs) == "262144" and json.dumps(macs) == "262144"
    assert macs / 2 == 131072 and macs in {262144} and macs == pytest.approx(262000, rel=0.01)
    assert -1 < macs < float("inf") and not macs < 5 and macs != 5 and macs != "text"
    assert type(copy.deepcopy(macs)) is int
    seconds = tc.compile(SMALL)["time.total"]
    assert isinstance(seconds, float) and 1e-9 < seconds < 1e22


def test_a_budget_on_what_is_not_there_does_not_pass():
    report = tc.compile(SMALL)
    assert report["ops.count[op=typo]"] == 0
    with pytest.raises(tc.InputError, match="nothing to limit"):
        assert report["ops.count[op=typo]"] <= 3
    with pytest.raises(tc.InputError, match="nothing to limit"):
        assert 3 >= report["ops.count[op=typo]"]  # noqa: SIM300
    with pytest.raises(tc.InputError, match="nothing to limit"):
        assert report["ops.count"] >= report["ops.count[op=typo]"]
    with pytest.raises(tc.InputError, match="nothing to limit"):
        assert report["ops.count[op=typo]"] <= np.array(3)
    with pytest.raises(tc.InputError, match="does not have this metric"):
        tc.compile(SMALL, device="none")["cycles.total"]


def test_a_query_is_in_a_report_that_can_answer_it():
    report = tc.compile(SMALL)
    assert "cycles.total[op=*]" in report and "cycles.total[op=typo]" not in report and "cycles.totl" not in report
    with pytest.raises(tc.InputError, match="argument of its own"):
        report.check(["ops.count < 9"])


def test_a_trace_that_lost_events_is_not_judged(tmp_path):
    kernel = {"ph": "X", "cat": "kernel", "name": "k", "pid": 0, "tid": 7, "ts": 0, "dur": 5}
    (tmp_path / "cut.json").write_text(json.dumps({"schemaVersion": 1, "traceEvents": [kernel] * 3})[:-20])
    with pytest.warns(tc.ReportWarning):
        report = tc.load(tmp_path / "cut.json")
    for judge in (lambda: report["kernels.count"] <= 2, lambda: report.meets("kernels.count <= 2")):
        with pytest.raises(tc.InputError, match="partial"):
            judge()
    report.check("trace.skipped <= 1", "kernels.count == 2")


def test_a_verdict_is_a_truth_value_that_explains_itself():
    old, new = tc.compile(SMALL), tc.compile(GROWN)
    verdict = new.meets("cycles.total <= baseline", baseline=old)
    assert not verdict and "extra" in repr(verdict) and "simulated" in repr(verdict)
    assert old.meets("cycles.total <= baseline", baseline=new).passed
    with pytest.raises(tc.InputError, match="there is no baseline"):
        new.meets("cycles.total <= baseline")


def test_check_fails_with_the_commands_text_after_the_cause(files):
    rules = ["ops.count >= 1", "model.macs <= baseline"]
    printed = command("check", files[1], "--baseline", files[0], *(f"--expect={rule}" for rule in rules)).stdout
    with pytest.raises(AssertionError) as raised:
        tc.compile(GROWN).check(*rules, baseline=tc.compile(SMALL))
    cause, _name, *lines = str(raised.value).splitlines()
    assert cause.startswith("model.macs is 524,288")
    assert lines == printed.splitlines()[1:]


def test_a_baseline_without_rules_lets_nothing_get_worse():
    tc.compile(SMALL).check(baseline=tc.compile(GROWN))
    with pytest.raises(tc.CheckFailed, match="extra"):
        tc.compile(GROWN).check(baseline=tc.compile(SMALL))


@pytest.mark.parametrize("rules", [[], ["cycles.totl < 1"], ["cycles.total <"], ["ops.count <= baseline"]])
def test_a_check_that_cannot_be_made_is_an_error(rules):
    with pytest.raises(tc.InputError):
        tc.compile(SMALL).check(*rules)


def test_diff_prints_as_the_command_does(files):
    printed = command("diff", *files).stdout
    assert "extra" in printed
    assert repr(tc.diff(tc.compile(SMALL), tc.compile(GROWN))) == tc.diff(*files) == printed
    assert tc.diff(files[0], tc.compile(GROWN)) == printed
    assert json.loads(tc.diff(*files, metrics="ops.count", format="json"))["metrics"][0]["new"] == 2


@pytest.mark.parametrize("name", ["report.json", "report.cbor"])
def test_a_saved_report_opens_whole(tmp_path, name):
    tc.compile(GROWN).save(tmp_path / name)
    assert tc.load(tmp_path / name) == tc.compile(GROWN) != tc.compile(SMALL)


def test_the_columns_of_ops_add_up_though_ops_nest():
    branch = "b () => (float[64,64] r) { r = MatMul(a, a) }"
    model = parse(
        "(float[64,64] a, bool c) => (float[64,64] y)", f"y = If(c) <then_branch={branch}, else_branch={branch}>"
    )
    frame = pandas.DataFrame(tc.compile(model).ops)
    assert list(frame.columns) == list(tc.Op.__annotations__)
    assert list(frame["type"]) == ["If", "MatMul", "MatMul"]
    assert list(frame["flops"]) == [0, 2 * 64**3, 2 * 64**3]
    assert set(frame["figures"]) == {"simulated"} and frame["seconds"].isna().all()


def test_a_notebook_draws_the_costliest_ops_as_text():
    model = copy.deepcopy(GROWN)
    model.graph.node[0].name = "<script>alert(1)</script>"
    html = tc.compile(model)._repr_html_()
    assert "<script>" not in html and "&lt;script&gt;" in html
    assert "Costliest, by cycles.total (ipu-model, simulated)" in html and "memory.max_tile" in html


def test_importing_loads_nothing_heavy():
    code = "import sys, tilecheck; print({'tilecheck._core', 'numpy', 'onnx', 'pytest'} & set(sys.modules))"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "set()\n"


def test_the_library_can_be_loaded_before_the_environments_own():
    code = "from tilecheck import compile; import onnx, onnxruntime, pandas"
    subprocess.run([sys.executable, "-c", code], check=True)


def test_every_public_name_is_there_and_documented():
    assert command("--version").stdout.split() == ["tilecheck", tc.__version__]
    assert all(getattr(tc, name).__doc__ for name in tc.__all__)


def test_the_stub_names_all_that_the_extension_has():
    import ast
    from pathlib import Path

    from tilecheck import _core

    def declared(body):
        named = (each.targets[0] if isinstance(each, ast.Assign) else getattr(each, "target", each) for each in body)
        return {name for each in named if (name := getattr(each, "name", getattr(each, "id", "_")))[0] != "_"}

    def defined(thing):
        return {name for name in getattr(thing, "__members__", vars(thing)) if name[0] != "_"}

    stub = ast.parse(Path(tc.__file__).with_name("_core.pyi").read_text())
    assert declared(stub.body) == defined(_core)
    for each in stub.body:
        if isinstance(each, ast.ClassDef):
            assert declared(each.body) == defined(getattr(_core, each.name))
