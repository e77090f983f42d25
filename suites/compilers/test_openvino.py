import numpy as np
import onnx
import openvino
import pytest
from onnx_models import dense, parse, quantised_conv
from support import (
    assert_counts_are_the_compilers,
    assert_is_one_chain,
    assert_passes_the_protocol_test,
    exported,
    follow_page,
)

import tilecheck as tc


def test_the_protocol():
    assert_passes_the_protocol_test("openvino")


def test_the_page_catches_an_int8_op_gone_to_float(tmp_path):
    follow_page("openvino", tmp_path)


@pytest.mark.parametrize("name", ["resnet18", "decoder"])
def test_its_counts_are_openvinos_own(name, tmp_path):
    model = exported(name, tmp_path)
    report = assert_counts_are_the_compilers("openvino", model, name)
    assert [op["name"] for op in report.ops] == [op["name"] for op in tc.compile(model, device="openvino").ops]
    assert tc.verify(model, device="openvino", against="cpu")
    if name == "resnet18":
        assert report["ops.count[op=/4/Add,type=Convolution,module=4.conv2]"] == 1


def test_each_op_says_what_it_reads(tmp_path):
    assert_is_one_chain(tc.compile(dense(), device="openvino"), tmp_path)


def test_a_change_of_type_is_named_in_a_diff_and_fails_a_snapshot():
    old, new = (tc.compile(quantised_conv(kind), device="openvino") for kind in ("uint8", "uint16"))
    old.check("fallbacks.count == 0", "ops.count[op=CONV,dtype=uint8] == 1")
    assert "computed in uint8, and now does in float32" in tc.diff(old, new)


def test_a_diff_across_compilers_speaks_of_the_models_ops():
    text = "net (float[1,1,8,8] x) => (float[1,1,8,8] act) { conv = Conv(x, w)  act = Relu(conv) }"
    model = parse(text, w=np.ones((1, 1, 1, 1), "f4"))
    unfused = tc.compile(model, device="onnxruntime", options={"driver.optimization": "none"})
    difference = tc.diff(unfused, tc.compile(model, device="openvino"))
    assert "These two ops were two kernels, and are now one: CONV, ACT" in difference


def test_a_run_has_each_ops_share_of_its_time():
    report = tc.compile(dense("batch"), device="openvino", dims={"batch": 4096}, options={"repeat": 5})
    assert 0 < report["time.total[op=FF]"] <= sum(op["seconds"] for op in report.ops) <= 1.001 * report["time.total"]


def test_its_own_ir(tmp_path):
    onnx.save(dense("batch"), tmp_path / "m.onnx")
    openvino.save_model(openvino.Core().read_model(tmp_path / "m.onnx"), tmp_path / "m.xml", compress_to_fp16=False)
    with pytest.raises(tc.InputError, match="--shape x="):
        tc.compile(tmp_path / "m.xml", device="openvino")
    session = tc.Session(tmp_path / "m.xml", device="openvino", options={"shape.x": (2, 64)})
    session.prepare()
    assert np.allclose(session.run({"x": np.zeros((2, 64), "f4")})["y"], 1 / 16)


def test_an_absent_device_or_a_wrong_setting():
    with pytest.raises(tc.DeviceUnavailableError, match="no device 'ABACUS'"):
        tc.compile(dense(), device="openvino:ABACUS")
    with pytest.raises(tc.InputError, match="did you mean 'GPU'"):
        tc.compile(dense(), device="openvino:gppu.1")
    with pytest.raises(tc.InputError, match="chooses among devices"):
        tc.compile(dense(), device="openvino:HETERO:GPU,CPU")
    with pytest.raises(tc.CompileError, match="NO_SUCH"):
        tc.compile(dense(), device="openvino", options={"driver.config.NO_SUCH": "1"})
