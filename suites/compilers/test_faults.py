"""reduce and hunt on real compilers. Each finding is confirmed without tilecheck."""

import json
import subprocess
import sys

import numpy as np
import onnx
import pytest
from onnx import helper, numpy_helper

import tilecheck as tc


def model_of(nodes, shape, output_shape, dtype="f4", **weights):
    kind = helper.np_dtype_to_tensor_dtype(np.dtype(dtype))
    graph = helper.make_graph(
        nodes,
        "net",
        [helper.make_tensor_value_info("x", kind, shape)],
        [helper.make_tensor_value_info("y", kind, output_shape)],
        [numpy_helper.from_array(np.asarray(value), name) for name, value in weights.items()],
    )
    return helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8)


def pad_into_pool():
    """ONNX Runtime 1.26 takes the zeros for the pool's own padding, which is not zero."""
    nodes = [
        helper.make_node("Exp", ["x"], ["e"]),
        helper.make_node("Neg", ["e"], ["p"]),
        helper.make_node("Pad", ["p", "pads"], ["padded"]),
        helper.make_node("MaxPool", ["padded"], ["q"], kernel_shape=[3, 3]),
        helper.make_node("Sin", ["q"], ["y"]),
    ]
    return model_of(nodes, [1, 2, 8, 8], [1, 2, 8, 8], pads=np.int64([0, 0, 1, 1, 0, 0, 1, 1]))


def repro_status(folder):
    return subprocess.run([sys.executable, "repro.py"], cwd=folder, capture_output=True).returncode


def test_a_wrong_fusion_is_reduced_and_blamed(tmp_path):
    search = tc.reduce(pad_into_pool(), device="onnxruntime", out=tmp_path / "bug")
    (finding,) = search.findings
    assert not search
    assert (finding.kind, finding.blamed_pass, finding.op_types) == ("wrong", "Pad_Fusion", ("MaxPool", "Pad"))
    assert "import tilecheck" not in (finding.folder / "repro.py").read_text()
    assert repro_status(finding.folder) == 1

    record = json.loads((finding.folder / "finding.json").read_text())
    assert record["versions"]["onnxruntime"].startswith("1.26")
    (finding.folder / "finding.json").write_text(json.dumps(record | {"options": {"passes.Pad_Fusion": "false"}}))
    assert repro_status(finding.folder) == 0


def test_switching_the_pass_off_cures_it_and_a_misspelt_pass_is_an_error(tmp_path):
    assert tc.reduce(pad_into_pool(), device="onnxruntime", options={"passes.Pad_Fusion": False}, out=tmp_path)
    with pytest.raises(tc.InputError, match="no pass 'PadFusion'"):
        tc.compile(pad_into_pool(), device="onnxruntime", options={"passes.PadFusion": False})


def test_a_type_that_it_never_claimed_is_no_finding(tmp_path):
    model = model_of([helper.make_node("Conv", ["x", "w"], ["y"])], [1, 1, 2], [1, 1, 2], "f8", w=np.ones((1, 1, 1)))
    with pytest.raises(tc.UnsupportedError, match="even alone"):
        tc.reduce(model, device="onnxruntime", out=tmp_path / "bug")


@pytest.mark.parametrize("device", ["openvino", "iree"])
def test_the_script_of_each_compiler_runs_a_model_that_it_gets_right(tmp_path, device):
    """The finding only serves as a model whose true values are known."""
    (finding,) = tc.reduce(pad_into_pool(), device="onnxruntime", out=tmp_path / "bug").findings
    driver = __import__(f"tilecheck.drivers.{device}.standalone", fromlist=["run"])
    subprocess.run([sys.executable, "-P", driver.__file__], check=True)  # Its imports also work in a new process.
    inputs = {path.stem: np.load(path) for path in (finding.folder / "inputs").iterdir()}
    record = json.loads((finding.folder / "finding.json").read_text()) | {"device": device}
    outputs = driver.run(str(finding.folder / "model.onnx"), inputs, record)
    for path in (finding.folder / "expected").iterdir():
        np.testing.assert_array_equal(outputs[path.stem], np.load(path))


def test_openvino_is_fed_an_input_that_it_has_renamed(tmp_path):
    model = model_of([helper.make_node("Dropout", ["x"], ["y"])], [4], [4])
    assert tc.reduce(model, device="openvino", out=tmp_path)


@pytest.mark.filterwarnings("ignore::tilecheck.ReportWarning")
def test_a_short_hunt_leaves_valid_models_whose_scripts_fail(tmp_path):
    search = tc.hunt(device="onnxruntime", count=300, out=tmp_path)
    assert search.findings
    for finding in search.findings:
        onnx.checker.check_model(onnx.load(finding.folder / "model.onnx"), full_check=True)
        assert repro_status(finding.folder) != 0, finding


def test_verify_suggests_an_option():
    nodes = [helper.make_node("Mul", ["x", "k"], ["a"]), helper.make_node("Mul", ["a", "k"], ["b"])]
    model = model_of([*nodes, helper.make_node("Atan", ["b"], ["y"])], [8], [8], k=np.float32(1000))
    verdict = tc.verify(model, options={"precision": "fp16"}, suggest=True)
    assert not verdict
    assert tc.verify(model, options={"precision": "fp16", "fp16SkipOps": verdict.keep_in_float32})
