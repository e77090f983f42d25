import numpy as np
import pytest
from models import TOO_LARGE, parse

import tilecheck as tc

SIGNATURE = "(float[n] x) => (float[n] y)"
ORIGINAL = parse(SIGNATURE, "a = Relu(x)  b = Sin(a)  y = Neg(b)")
WRONG = parse(SIGNATURE, "a = Relu(x)  b = Cos(a)  y = Neg(b)")
X = np.array([0, np.pi / 2], np.float32)


@pytest.mark.parametrize("device", ["ipu-model", "onnxruntime"])
def test_a_failure_names_the_op_at_which_a_model_leaves_its_reference(device):
    settings = {"device": device, "dims": {"n": 2}, "inputs": {"x": X}, "reference": ORIGINAL}
    tc.compile(ORIGINAL, **settings).check("accuracy.max_error < 1e-6", "outputs.nonfinite == 0")
    with pytest.raises(tc.CheckFailed, match="first part at op 'b'"):
        tc.compile(WRONG, **settings).check("accuracy.cosine > 0.9")
    assert "'b'" in repr(tc.verify(WRONG, **settings)) and tc.verify(ORIGINAL, **settings)


def test_stored_outputs_are_compared_and_nan_passes_nothing():
    session = tc.Session(ORIGINAL, dims={"n": 2})
    session.prepare()
    session.compare({"x": X}, expected={"y": [0, -1.5]}, name="off")
    assert float(session.report()["accuracy.max_error"]) == pytest.approx(0.5)
    session.compare({"x": X + np.inf}, expected={"y": [0, -1]})
    assert not session.report()["accuracy.max_error"] < 1e9
    assert not session.report()["accuracy.cosine"] != 1  # noqa: SIM202
    with pytest.raises(tc.InputError, match="no outputs"):
        session.compare({"x": X}, expected={})


def test_fit_answers_as_compiling_does():
    options = {"tilesPerIPU": 1}
    found = tc.fit(ORIGINAL, grow="n", options=options)
    assert found and found.ipus == 1 and "simulated" in repr(found)
    tc.compile(ORIGINAL, dims=found.dims, options=options)
    with pytest.raises(tc.OutOfMemoryError):
        tc.compile(ORIGINAL, dims={"n": found.dims["n"] + 1}, options=options)
    assert not tc.fit(TOO_LARGE, options=options)
