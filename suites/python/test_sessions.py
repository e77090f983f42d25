import os
import signal
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import ml_dtypes
import numpy as np
import pytest
from models import GROWN, SMALL, parse

import tilecheck as tc

A = np.arange(4096, dtype="f4").reshape(64, 64) % 7
# It would take hours.
ENDLESS = parse(
    "(float[256,256] x, int64 n) => (float[256,256] y)",
    """t = Constant<value = bool {1}>()
    y = Loop(n, t, x) <body = b (int64 i, bool c, float[256,256] v) => (bool d, float[256,256] w) {
      d = Identity(c)  w = MatMul(v, v) }>""",
)


def prepared(model, **settings):
    session = tc.Session(model, **settings)
    session.prepare()
    return session


def unaligned(array):
    return np.frombuffer(b"\0" + array.tobytes(), array.dtype, offset=1).reshape(array.shape)


@pytest.mark.parametrize(
    "a",
    [A.T, A[::-1, ::-1], np.tile(A, 2)[:, ::2], np.broadcast_to(A[0], A.shape), A.astype(">f4"), unaligned(A)],
    ids=["transposed", "reversed", "sliced", "broadcast", "big-endian", "unaligned"],
)
def test_an_array_goes_in_whatever_its_layout(a):
    assert np.array_equal(prepared(SMALL).run({"a": a, "b": A})["y"], a @ A)


def test_neither_side_changes_the_others_arrays():
    session = prepared(
        parse("(float[2] x) => (float[2] y, float[2] k)", "y = Relu(x) k = Constant<value=float[2] {1,2}>()")
    )
    x = np.array([-1, 1], "f4")
    session.run({"x": x})["k"][:] = 9
    assert list(x) == [-1, 1] and list(session.run({"x": x})["k"]) == [1, 2]


def test_scalars_empty_arrays_and_truth_values():
    session = prepared(parse("(bool c, float[0,3] e) => (bool d, float[0,3] f)", "d = Not(c) f = Neg(e)"))
    outputs = session.run({"c": True, "e": np.zeros((0, 3), "f4")})
    assert (outputs["d"].shape, outputs["d"].dtype, outputs["d"].item()) == ((), np.bool_, False)
    assert outputs["f"].shape == (0, 3)


@pytest.mark.parametrize("dtype", [np.float32, ml_dtypes.bfloat16])
def test_a_type_that_numpy_lacks_travels_as_a_wider_one(dtype):
    session = prepared(parse("(bfloat16[2] x) => (bfloat16[2] y)", "y = Neg(x)"))
    # bfloat16 has 8 bits of precision, so 257 rounds to 256.
    y = session.run({"x": np.array([1.5, 257], dtype)})["y"]
    assert y.dtype == np.float32 and list(y) == [-1.5, -256]


@pytest.mark.parametrize(
    ("inputs", "message"),
    [
        ({"a": A}, "'b' is missing"),
        ({"a": A, "b": A, "c": A}, "'c' is not an input"),
        ({"a": A[:3], "b": A}, r"must be float32\[64,64\]"),
        ({"a": A.astype("f8"), "b": A}, "convert it to float32"),
        ({"a": A.astype("c8"), "b": A}, "complex64"),
        ({"a": "text", "b": A}, "give real numbers"),
    ],
)
def test_a_wrong_input_is_named(inputs, message):
    with pytest.raises(tc.InputError, match=message):
        prepared(SMALL).run(inputs)


def test_the_life_of_a_session():
    session = tc.Session(GROWN, anchors=["extra"], device="cpu")
    for too_early in (session.report, lambda: session.run({"a": A, "b": A})):
        with pytest.raises(tc.NotPreparedError, match="must have been prepared"):
            too_early()
    session.prepare()
    assert "time.total" not in session.report()
    assert np.array_equal(session.run({"a": A, "b": A}, name="first")["extra"], A @ A)
    assert session.report()["time.total[run=first]"] > 0


def test_threads_share_a_session():
    session = prepared(SMALL)
    results = ThreadPoolExecutor(8).map(lambda k: session.run({"a": A * k, "b": A})["y"], range(32))
    assert all(np.array_equal(y, k * A @ A) for k, y in enumerate(results))


def interrupt_soon():
    """The timer's thread runs only if the long call has let go of the GIL."""
    threading.Timer(0.3, os.kill, (os.getpid(), signal.SIGINT)).start()


@pytest.fixture
def ctrl_c():
    """A job in the background starts with SIGINT ignored."""
    outer = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, outer)


def test_ctrl_c_ends_a_run_and_the_session_goes_on(ctrl_c):
    session = prepared(ENDLESS, device="cpu")
    x = np.eye(256, dtype="f4")
    with pytest.raises(KeyboardInterrupt):
        interrupt_soon()
        session.run({"x": x, "n": 10**9})
    assert np.array_equal(session.run({"x": x, "n": 2})["y"], x)


def test_ctrl_c_ends_a_driver_that_hangs(ctrl_c, tmp_path):
    driver = tmp_path / "driver"
    driver.write_text(f"#!/bin/sh\necho $$ > {tmp_path}/pid\nexec sleep 1000\n")
    driver.chmod(0o755)

    def interrupt_once_started():
        while not (tmp_path / "pid").exists():
            time.sleep(0.01)
        interrupt_soon()

    with pytest.raises(KeyboardInterrupt):
        threading.Thread(target=interrupt_once_started, daemon=True).start()
        tc.compile(SMALL, device=f"driver:{driver}")
    with pytest.raises(ProcessLookupError):
        os.kill(int((tmp_path / "pid").read_text()), 0)


def test_verify_names_the_pass_that_changed_the_results():
    relu = parse("(float[4] x) => (float[4] y)", "y = Relu(x)")
    assert tc.verify(relu, inputs={"x": np.arange(4, dtype="f4")})
    plugin = os.environ["TILECHECK_BUILD"] + "/plugins/replace_relu_with_neg.so"
    verdict = tc.verify(relu, plugins=[plugin], options={"passes.ReplaceReluWithNeg": True})
    assert not verdict and "ReplaceReluWithNeg" in repr(verdict)
