import os
import subprocess
import sys

import pytest
from support import ROOT, assert_passes_the_protocol_test, command

import tilecheck as tc
from tilecheck.drivers import Compiled, Profile, Report
from tilecheck.drivers.vela import relu_model

EXAMPLE = ROOT / "tools/drivers/examples/kit_driver.py"
TOY = f"driver:{sys.executable} {EXAMPLE}"


def test_a_whole_driver_takes_about_fifty_lines():
    assert len(EXAMPLE.read_text().splitlines()) <= 55
    assert_passes_the_protocol_test(TOY)


def test_its_report_is_judged_like_any_other():
    model = b"a Scale 2\nb Scale 3\nc Sort\n"
    merged, apart = (tc.compile(model, device=TOY, options={"driver.merge": merge}) for merge in (True, False))
    assert (merged["ops.count"], merged["ops.count[op=b]"], merged["cycles.total[device=npu]"]) == (2, 1, 40)
    assert "These two ops were one kernel, and are now two: a, b" in tc.diff(merged, apart)
    assert "the NPU cannot sort" in repr(merged.meets("fallbacks.count == 0"))
    with pytest.raises(tc.InputError, match="fell back"):
        merged.check("cycles.total < 1M")


def test_a_profiler_cannot_make_ops_add_up_to_more_than_the_whole():
    compiled = Compiled(Report(), run=dict, profile=lambda inputs, repeat: Profile({"a": 30.0, "b": 10.0}))
    record = compiled.measure({}, 0, 1, is_timed=True)[1]
    assert [op["seconds"] / record["seconds"][0] for op in record["ops"]] == pytest.approx([0.75, 0.25])


def test_the_kit_needs_no_compiled_library():
    code = "import sys, tilecheck.drivers.built_in; assert 'tilecheck._core' not in sys.modules"
    subprocess.run(
        [sys.executable, "-S", "-c", code], env=os.environ | {"PYTHONPATH": str(ROOT / "python")}, check=True
    )


def test_a_missing_package_gets_the_command_that_installs_it(tmp_path):
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", tmp_path / "bare"], check=True)
    environment = os.environ | {"TILECHECK_PYTHON": str(tmp_path / "bare/bin/python")}
    listing = command("devices", env=environment).stdout
    assert "unavailable: ethos-u-vela is not installed" in listing
    assert f"{tmp_path}/bare/bin/python -m pip install iree-base-compiler iree-base-runtime onnx" in listing
    assert "unavailable" not in command("devices").stdout


def test_an_untested_version_gets_a_warning(tmp_path):
    (tmp_path / "ethos_u_vela-99.0.dist-info").mkdir()
    (tmp_path / "ethos_u_vela-99.0.dist-info/METADATA").write_text("Name: ethos-u-vela\nVersion: 99.0\n")
    (tmp_path / "m.tflite").write_bytes(relu_model())
    environment = os.environ | {"PYTHONPATH": f"{tmp_path}:{os.environ['PYTHONPATH']}"}
    result = command("check", tmp_path / "m.tflite", "--device=vela", "--expect=ops.count == 1", env=environment)
    assert result.returncode == 0 and "ethos-u-vela 99.0 is untested" in result.stderr
