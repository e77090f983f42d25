"""What the tests of all the compilers share."""

import json
import os
import re
import subprocess
import sys
import warnings
from pathlib import Path

import pytest
from sizes import MACS

import tilecheck as tc

HERE = Path(__file__).parent
ROOT = HERE.parents[1]


def shared(relative):
    path = Path(os.environ.get("TILECHECK_SHARED", ROOT.parent / "shared"))
    if not path.exists():
        pytest.skip(f"the real data is not in {path}")
    return path / relative


def command(*arguments, **settings):
    words = [sys.executable, "-m", "tilecheck", *map(str, arguments)]
    return subprocess.run(words, capture_output=True, text=True, **settings)


def exported(name, folder):
    """One of torch_nets.py, as ONNX. The older exporter takes a tenth of the time."""
    import torch
    import torch_nets

    model, args = getattr(torch_nets, name)()
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        torch.onnx.export(model, args, folder / f"{name}.onnx", dynamo=False, opset_version=17)
    return folder / f"{name}.onnx"


def assert_counts_are_the_compilers(compiler, model, name=None):
    """Gives the report."""
    report = tc.compile(model, device=compiler)
    printed = subprocess.run([sys.executable, HERE / "bare.py", compiler, model], stdout=subprocess.PIPE, check=True)
    own = json.loads(printed.stdout.splitlines()[-1])
    assert {query: report[query] for query in own} == own
    assert not name or report["model.macs"] == MACS[name]
    return report


def assert_is_one_chain(report, folder):
    report.save(folder / "chain.json")
    ops = json.loads((folder / "chain.json").read_text())["compilation"]["ops"]
    assert len(ops) > 1
    assert [op["inputs"] for op in ops[1:]] == [op["outputs"] for op in ops[:-1]]


def assert_passes_the_protocol_test(device):
    result = command("devices", "--test", device)
    assert result.returncode == 0 and "ok    compiles a model" in result.stdout, result.stdout + result.stderr


def follow_page(compiler, folder, files=()):
    """Runs the example that opens the compiler's page. It must fail, and print each line that the page shows."""
    opening = (ROOT / f"docs/compilers/{compiler}.md").read_text().partition("\n## ")[0]
    blocks = re.findall(r"```(\w+)\n(.*?)```", opening, re.DOTALL)
    for path in files:
        (folder / path.name).symlink_to(path)
    for text in (text for language, text in blocks if language == "python"):
        (folder / re.match(r"# (\S+)\n", text)[1]).write_text(text)
    (script,), (shown,) = ([text for language, text in blocks if language == wanted] for wanted in ("sh", "text"))
    path = f"{Path(tc.__file__).parent / 'bin'}:{os.environ['PATH']}"
    environment = os.environ | {"PATH": path}
    result = subprocess.run(["bash", "-ec", script], cwd=folder, env=environment, capture_output=True, text=True)
    assert result.returncode == 1, result.stdout + result.stderr

    def plain(text):
        """Kernels and sizes follow the processor."""
        return " ".join(re.sub(r"(avx|sse)\w+|\d[\d,.]*", "N", text).split())

    for part in shown.split("...\n"):
        assert plain(part) in plain(result.stdout), result.stdout
