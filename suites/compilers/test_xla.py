import json

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from support import HERE, assert_counts_are_the_compilers, assert_passes_the_protocol_test, command, follow_page

import tilecheck as tc

X = jnp.ones((64, 64))


def compiled(function, *args, **settings):
    return tc.compile(function, *args, device="xla", **settings)


def test_the_protocol():
    assert_passes_the_protocol_test("xla")


def test_its_outputs_are_compared_with_expected_ones():
    session = tc.Session(jnp.tanh, X, device="xla")
    session.prepare()
    (name,) = session.compare()
    assert compiled(jnp.tanh, X, expected={name: np.tanh(X)}).meets("accuracy.max_error < 1e-5")
    assert not compiled(jnp.sin, X, expected={name: np.tanh(X)}).meets("accuracy.max_error < 1e-5")


def test_each_comparison_stays_with_its_own_run():
    session = tc.Session(jnp.exp, X, device="xla")
    session.prepare()
    (name,) = session.compare()
    session.compare(expected={name: np.exp(X)}, name="good")
    session.compare(expected={name: -np.exp(X)}, name="bad")
    assert session.report().meets("accuracy.cosine[run=good] > 0.99")
    assert session.report().meets("accuracy.cosine[run=bad] < -0.99")


def test_the_page_catches_a_lost_fusion_and_a_larger_temporary(tmp_path):
    follow_page("xla", tmp_path)


@pytest.mark.parametrize("name", ["resnet18", "decoder"])
def test_its_counts_are_xlas_own(name):
    report = assert_counts_are_the_compilers("xla", f"{HERE}/jax_nets.py:{name}", name)
    if name == "decoder":
        assert report["model.macs[module=mlp]"] == 2 * 8 * 32 * 64**2
        assert report["ops.count[module=mlp]"] >= 2 and report["ops.count[type=while]"] == 1


def test_macs_follow_control_flow():
    assert compiled(lambda x: jax.lax.cond(x[0, 0] > 0, lambda: x @ x @ x, lambda: x @ x), X)["model.macs"] == 2 * 64**3
    assert compiled(jax.vmap(jax.checkpoint(lambda row: row @ X)), X)["model.macs"] == 64**3
    spread = compiled(
        lambda x, k: jax.lax.conv_transpose(x, k, (2, 2), "SAME"), jnp.ones((1, 8, 8, 3)), jnp.ones((4, 4, 3, 5))
    )
    assert spread["model.macs"] == 8 * 8 * 4 * 4 * 3 * 5
    with pytest.raises(tc.InputError, match="trips depend on data"):
        compiled(lambda x: jax.lax.while_loop(lambda h: h[0, 0] < 9, lambda h: h @ h, x), X).check("model.macs < 1G")


def test_an_onnx_type_is_a_mistake_and_not_a_zero():
    report = compiled(lambda x: x @ x, X)
    assert report["ops.count[type=copy]"] == 0
    with pytest.raises(tc.InputError, match="no op type 'Transpose'"):
        report.check("ops.count[type=Transpose] == 0")


def test_options_reach_xla_and_stages_are_kept():
    def chain(x):
        return jnp.sin(x) * jnp.cos(x)

    report = compiled(chain, X, options={"debug.retainPassIr": True})
    assert (report["ops.count[after=input]"], report["ops.count[after=fusion]"], report["ops.count"]) == (3, 1, 1)
    assert compiled(chain, X, options={"driver.xla_disable_hlo_passes": "fusion"})["ops.count"] == 3
    with pytest.raises(tc.CompileError, match="xla_no_such"):
        compiled(chain, X, options={"driver.xla_no_such": 1})


def test_a_jitted_function_keeps_its_static_arguments_and_runs():
    session = tc.Session(jax.jit(lambda x, power: x**power, static_argnums=1), X, 3, device="xla")
    session.prepare()
    assert np.array_equal(session.run({"input": 2 * np.ones((64, 64), "f4")})["output"], 8 * X)


def test_stablehlo_compiles_and_runs(tmp_path):
    (tmp_path / "f.mlir").write_text(jax.jit(lambda a, b: a @ b + 1).lower(X, X).as_text())
    session = tc.Session(tmp_path / "f.mlir", device="xla")
    session.prepare()
    assert np.array_equal(session.run({"input.0": X, "input.1": X})["output"], 65 * X)
    assert session.report()["ops.count"] >= 1


def test_a_snapshot_says_that_the_compiler_has_changed(tmp_path):
    (tmp_path / "m.py").write_text(
        "import jax.numpy as np\ndef one(): return np.sin, (np.ones(4),)\ndef two(): return np.sort, (np.ones(4),)\n"
    )
    flags = ["--device=xla", "--baseline=b.json", "--expect=memory.peak <= baseline"]
    assert command("check", "m.py:one", *flags, "--accept", cwd=tmp_path).returncode == 0
    stored = (tmp_path / "b.json").read_text()
    assert json.loads(stored)["device"]["versions"]["jax"] == jax.__version__
    (tmp_path / "b.json").write_text(stored.replace(jax.__version__, "0.9.0"))
    assert "is up to date" in command("check", "m.py:one", *flags, "--accept", cwd=tmp_path).stdout
    assert f"jax was 0.9.0 and is now {jax.__version__}" in command("check", "m.py:two", *flags, cwd=tmp_path).stdout
