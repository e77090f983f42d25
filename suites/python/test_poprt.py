import subprocess
import sys

import numpy as np
import onnx
import pytest
from models import parse

import tilecheck as tc
from tilecheck.compat import poprt

RELU = parse("(float[2] x) => (float[2] y)", "y = Relu(x)")
PASS = """
import poprt

@poprt.register("to_neg")
class ToNeg(poprt.Pass):
    def run(self, model):
        model.graph.node[0].op_type = "Neg"
        return model
"""


def execute(popef):
    runner = poprt.runtime.Runner(popef)
    outputs = {each.name: np.zeros(each.shape, each.numpy_data_type()) for each in runner.get_execute_outputs()}
    runner.execute({runner.get_execute_inputs()[0].name: np.array([-1, 2], "f4")}, outputs)
    return list(outputs["y"])


@pytest.mark.parametrize(
    ("flags", "expected"),
    [([], [0, 2]), (["--custom_pass_config", "my_pass.py", "--passes", "to_neg,inPlace"], [1, -2])],
)
@pytest.mark.parametrize("program", [["poprt"], ["python", "-m", "poprt.cli"]])
def test_the_command_exports_what_the_runner_runs(tmp_path, program, flags, expected):
    onnx.save(RELU, tmp_path / "m.onnx")
    (tmp_path / "my_pass.py").write_text(PASS)
    words = [sys.executable, "-m", "tilecheck.compat", *program, "-i", "m.onnx", "--export_popef", *flags]
    subprocess.run(words, cwd=tmp_path, check=True)
    assert execute(tmp_path / "executable.popef") == expected
    assert (tmp_path / "m.onnx.optimized.onnx").exists()


def test_the_compiler(tmp_path):
    compiler = poprt.compiler.Compiler
    compiler.compile_and_export(RELU.SerializeToString(), ["y"], tmp_path / "e.popef", poprt.compiler.CompilerOptions())
    assert execute(tmp_path / "e.popef") == execute(compiler.compile(RELU.SerializeToString(), ["y"])) == [0, 2]
    with pytest.raises(tc.UnsupportedError, match="stream_buffering_depth is not covered"):
        poprt.compiler.CompilerOptions().stream_buffering_depth = 32
    with pytest.raises(tc.InputError, match="must be float32"):
        poprt.runtime.Runner(tmp_path / "e.popef").execute({"x": np.zeros(2, "f4")}, {"y": np.zeros(2, "i4")})
