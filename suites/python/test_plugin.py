import json

import onnx
import pytest
from models import GROWN, SMALL

SUFFIX = ".ipu-model.ipu2-1x1472.json"
ONE_SNAPSHOT = "def test_a(tilecheck_snapshot): assert tc.compile(MODEL) == tilecheck_snapshot"


class Project:
    def __init__(self, pytester):
        self.pytester, self.folder = pytester, pytester.path / "snapshots" / "test_net"
        self.use(SMALL)

    def use(self, model):
        onnx.save(model, self.pytester.path / "model.onnx")

    def write(self, *lines):
        self.pytester.makepyfile(test_net="\n".join(["import pytest, tilecheck as tc", "MODEL = 'model.onnx'", *lines]))

    def run(self, *flags, **outcomes):
        result = self.pytester.runpytest_subprocess("-Werror", "-rs", "--tb=short", *flags)
        result.assert_outcomes(**outcomes)
        return result.stdout.str()

    def files(self):
        return sorted(path.name for path in self.folder.iterdir())


@pytest.fixture
def project(pytester):
    return Project(pytester)


def test_a_snapshot_is_missing_then_written_then_held_then_broken(project):
    project.write(ONE_SNAPSHOT)
    assert "Run with --tilecheck-update" in project.run(failed=1)
    assert "1 snapshot written" in project.run("--tilecheck-update", passed=1)
    assert json.loads((project.folder / f"test_a{SUFFIX}").read_text())["format"] == "tilecheck-snapshot"
    assert "tilecheck:" not in project.run(passed=1)
    project.use(GROWN)
    first_line = next(line for line in project.run(failed=1).splitlines() if line.startswith("E "))
    assert "cycles.total: +" in first_line and "(simulated), led by extra" in first_line


def test_each_snapshot_has_its_own_file_under_xdist(project):
    project.write(
        "@pytest.mark.parametrize('key', ['a/b', 'a.b', 'a_b', 'x' * 300])",
        "def test_p(tilecheck_snapshot, key): assert tc.compile(MODEL) == tilecheck_snapshot",
        "class TestOne:\n " + ONE_SNAPSHOT.replace("(tile", "(self, tile"),
        ONE_SNAPSHOT,
        "def test_two(tilecheck_snapshot):",
        " assert tilecheck_snapshot('first') == tc.compile(MODEL)",
        " assert tilecheck_snapshot('second') == tc.compile(MODEL, device='none')",
    )
    assert "8 snapshots written" in project.run("--tilecheck-update", "-n2", passed=7)
    assert {f"TestOne-test_a{SUFFIX}", f"test_a{SUFFIX}", "test_two.second.none.json"} < set(project.files())
    assert "unused" not in project.run("-n2", passed=7)


def test_tolerances_and_chosen_metrics(project):
    project.write(
        "def test_a(tilecheck_snapshot): assert tc.compile(MODEL) == tilecheck_snapshot(metrics=['model.parameters'])",
        "def test_b(tilecheck_snapshot):",
        " assert tc.compile(MODEL) == tilecheck_snapshot(metrics='ops.count', tolerances='100%')",
        "def test_c(tilecheck_snapshot): assert tc.compile(MODEL) == tilecheck_snapshot(metrics='ops.count')",
    )
    project.run("--tilecheck-update", passed=3)
    project.use(GROWN)
    assert "test_c" in project.run(passed=2, failed=1)


def test_no_misuse_of_a_snapshot_passes(project):
    project.write(
        "def test_differs(tilecheck_snapshot): assert tc.compile(MODEL) != tilecheck_snapshot",
        "def test_comma(tilecheck_snapshot): assert tilecheck_snapshot, tc.compile(MODEL)",
        "def test_number(tilecheck_snapshot): assert tc.compile(MODEL)['ops.count'] == tilecheck_snapshot",
        "def test_twice(tilecheck_snapshot):",
        " assert tc.compile(MODEL) == tilecheck_snapshot",
        " assert tc.compile(MODEL, options={'precision': 'fp16'}) == tilecheck_snapshot",
    )
    assert "two different snapshots of one name" in project.run("--tilecheck-update", failed=4)


def test_a_snapshot_is_called_unused_only_on_evidence(project):
    names = ("kept", "skipped", "failing", "removed", "emptied", "renamed")
    project.write(*(ONE_SNAPSHOT.replace("test_a", f"test_{name}") for name in names))
    project.run("--tilecheck-update", passed=6)
    project.run("--tilecheck-update", "--tilecheck-device=none", "-k", "kept", passed=1)
    (project.folder / "another_plugins.json").write_text("{}")
    gone = project.folder.with_name("test_gone") / "test_x.json"
    gone.parent.mkdir()
    gone.write_text((project.folder / f"test_kept{SUFFIX}").read_text())
    project.write(
        ONE_SNAPSHOT.replace("test_a", "test_kept"),
        "def test_skipped(tilecheck_snapshot): pytest.skip('no board')",
        "def test_failing(tilecheck_snapshot): assert False",
        "def test_emptied(): pass",
        "def test_renamed(tilecheck_snapshot): assert tc.compile(MODEL) == tilecheck_snapshot('new')",
    )

    def unused(*flags, **outcomes):
        listing = project.run("--tilecheck-update", *flags, **outcomes).partition("which you can delete")[2]
        return [line.split("/")[-1].removesuffix(SUFFIX) for line in listing.splitlines() if line.startswith("snap")]

    expected = ["test_x.json", "test_emptied", "test_removed", "test_renamed"]
    assert unused(passed=3, skipped=1, failed=1) == unused("-n2", passed=3, skipped=1, failed=1) == expected
    assert unused("-k", "kept", passed=1) == ["test_x.json", "test_removed"]
    assert unused("test_net.py::test_kept", passed=1) == ["test_x.json"]


def test_skips_say_why(project):
    project.write(
        "@pytest.mark.tilecheck_requires('tile_model', ipus=2)\ndef test_tiles(): pass",
        "def test_device(tilecheck_device): assert tc.compile(MODEL).label.startswith(tilecheck_device)",
        "def test_compile(): tc.compile(MODEL)",
        "def test_plain(): pass",
    )
    project.run(passed=4)
    assert "needs a device with tile_model, which cpu lacks" in project.run(
        "--tilecheck-device=cpu", passed=3, skipped=1
    )
    absent = "--tilecheck-device=driver:./absent"
    assert "the device is unavailable: driver:./absent" in project.run(absent, passed=1, skipped=3)
    project.run(absent, "--tilecheck-require-device", passed=1, failed=1, errors=2)


def test_a_misspelt_device_or_capability_is_no_skip(project):
    project.write("@pytest.mark.tilecheck_requires('hardwar')\ndef test_a(): pass")
    assert "there is no capability 'hardwar'" in project.run(errors=1)
    result = project.pytester.runpytest_subprocess("--tilecheck-device=ipu-modl")
    assert result.ret == pytest.ExitCode.USAGE_ERROR and "ipu-model" in result.stderr.str()


def test_a_failed_comparison_names_the_ops(project):
    project.use(GROWN)
    project.write("def test_a(): assert tc.compile(MODEL)['model.macs'] <= 300_000")
    output = project.run(failed=1)
    assert "assert 524288 <= 300000" in output and "262,144  extra  MatMul" in output


def test_it_is_silent_and_loads_nothing_when_unused(project):
    project.pytester.makepyfile("import sys\ndef test_a(): assert 'tilecheck._core' not in sys.modules")
    assert "tilecheck" not in project.run("-q", passed=1)
