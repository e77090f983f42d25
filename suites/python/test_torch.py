import inspect

import numpy as np
import pytest
import torch
from torch import nn

import tilecheck as tc

pytestmark = pytest.mark.filterwarnings("error")


class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.up, self.drop, self.down = nn.Linear(8, 32), nn.Dropout(), nn.Linear(32, 4)

    def forward(self, x):
        hidden = self.drop(self.up(x))
        return self.down(hidden)


def test_blame_names_the_module_and_the_users_line():
    report = tc.compile(Net(), torch.randn(5, 8))
    line = inspect.getsourcelines(Net.forward)[1] + 1
    assert [(op["module"], op["location"]) for op in report.ops] == [
        ("up", f"test_torch.py:{line}"),
        ("down", f"test_torch.py:{line + 1}"),
    ]
    assert report["model.macs[module=up]"] == 5 * 8 * 32
    with pytest.raises(tc.CheckFailed, match=rf"in up +test_torch.py:{line}"):
        report.check("model.macs < 100")


def test_a_module_is_exported_for_inference_and_left_as_it_was():
    net, x = Net(), torch.randn(5, 8, requires_grad=True)
    net.down.eval()
    session = tc.Session(net, x, device="onnxruntime")
    assert net.drop.training and not net.down.training
    session.prepare()
    assert np.allclose(session.run({"x": x})["linear_1"], net.eval()(x).detach(), atol=1e-5)


def test_a_function_is_exported_and_verified_on_its_examples():
    def scaled(a, b):
        return (a @ b) * 2

    a, b = torch.randn(3, 4), torch.randn(4, 5)
    report = tc.compile(scaled, a, b, device="cpu", options={"repeat": 2})
    assert report["model.macs"] == 60 and report["time.total"] > 0
    assert all(op["location"].startswith("test_torch.py:") for op in report.ops)
    assert tc.verify(scaled, a, b)


def test_what_cannot_be_exported_says_why():
    with pytest.raises(tc.InputError, match="needs example arguments"):
        tc.compile(Net())
    with pytest.raises(tc.CompileError, match="torch cannot export Net to ONNX: .*8"):
        tc.compile(Net(), torch.randn(5, 7))
    with pytest.raises(tc.UnsupportedError, match="device='xla'"):
        tc.compile(np.sin, np.ones(3))
