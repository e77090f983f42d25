import numpy as np
import pytest
from onnx_models import dense, parse
from support import assert_counts_are_the_compilers, assert_passes_the_protocol_test, exported, follow_page

import tilecheck as tc

MLIR = """func.func @scale(%x: tensor<4xf32>, %y: tensor<4xf32>) -> tensor<4xf32> {
  %product = arith.mulf %x, %y : tensor<4xf32>
  return %product : tensor<4xf32>
}
"""


def test_the_protocol():
    assert_passes_the_protocol_test("iree")


def test_the_page_catches_a_lost_fusion(tmp_path):
    follow_page("iree", tmp_path)


@pytest.mark.parametrize("name", ["resnet18", "decoder"])
def test_its_counts_are_irees_own(name, tmp_path):
    report = assert_counts_are_the_compilers("iree", exported(name, tmp_path), name)
    if name == "decoder":
        # The two layers share their kernels, and each dispatch still has its own layer's ops.
        assert report["ops.count[module=1.up]"] == report["ops.count[module=2.up]"] >= 1
        assert report["ops.count[module=1,op=/2/*]"] <= 1


def test_dims_sources_types_and_stages():
    report = tc.compile(dense("batch"), device="iree", dims={"batch": 8}, options={"debug.retainPassIr": True})
    assert [(op["type"], op["dtype"], op["sources"]) for op in report.ops] == [
        ("matmul", "float32", ["FF", "ACT"]),
        ("softmax", "float32", ["Y"]),
    ]
    assert report["ops.count[after=input]"] >= 3


def test_memory_is_blamed_on_each_result_and_not_on_the_allocation_that_they_share():
    model = parse(
        "net (float[32,64] x) => (float[32,4] y) { wide = MatMul(x, a)  thin = MatMul(wide, b)  y = MatMul(thin, c) }",
        a=np.arange(64 * 16, dtype="f4").reshape(64, 16),
        b=np.arange(16 * 8, dtype="f4").reshape(16, 8),
        c=np.arange(8 * 4, dtype="f4").reshape(8, 4),
    )
    with pytest.raises(AssertionError, match=r"(?s)\b2 KiB +WIDE.*\b1 KiB +THIN.*512 B +Y"):  # 32 rows of floats.
        tc.compile(model, device="iree").check("memory.transient < 1 KiB")


def test_sizes_that_depend_on_data_leave_memory_incomplete():
    model = parse("net (float[1] x, int64[1] n) => (float[m] y) { e = Expand(x, n)  y = Neg(e) }")
    with pytest.raises(tc.InputError, match="depend on data"):
        tc.compile(model, device="iree").check("memory.transient < 1 MiB")


def test_unsigned_integers_and_float64_keep_their_values():
    model = parse("net (double[2] x, uint8[2] u) => (double[2] y, uint8[2] v) { y = Add(x, x)  v = Add(u, u) }")
    session = tc.Session(model, device="iree")
    session.prepare()
    outputs = session.run({"x": np.array([1.5, 1e300]), "u": np.array([1, 100], "u1")})
    assert outputs["y"].tolist() == [3, 2e300]
    assert outputs["v"].tolist() == [2, 200]


def test_mlir(tmp_path):
    (tmp_path / "m.mlir").write_text(MLIR)
    session = tc.Session(tmp_path / "m.mlir", device="iree")
    session.prepare()
    x = np.arange(4, dtype="f4")
    assert np.array_equal(session.run({"input.0": x, "input.1": x})["output"], x * x)
    assert session.report().ops[0]["location"].endswith("m.mlir:2")
    (tmp_path / "m.mlir").write_text(MLIR.replace("mulf", "no_such"))
    with pytest.raises(tc.CompileError, match="m.mlir:2"):
        tc.compile(tmp_path / "m.mlir", device="iree")
