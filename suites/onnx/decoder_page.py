"""Do what docs/decoder.md says. Each failure must name the broken module first, as the page shows."""

import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PAGE = re.findall(r"```(\w*)\n(.*?)```", (ROOT / "docs/decoder.md").read_text(), re.DOTALL)
PATH = os.pathsep.join(
    [str(Path(sys.executable).parent), str(Path(os.environ["TILECHECK"]).parent), os.environ["PATH"]]
)
ENVIRONMENT = os.environ | {"PATH": PATH, "TILECHECK_SOURCE": str(ROOT), "TILECHECK_PYTHON": sys.executable}
SUBJECTS_THAT_FAIL = 12  # Two sections, at three lengths, on two devices.


def type_in(line, folder):
    done = subprocess.run(
        ["bash", "-c", line], cwd=folder, env=ENVIRONMENT, text=True, capture_output=True, check=False
    )
    print(f"$ {line}\n{done.stdout}{done.stderr}", flush=True)
    assert done.returncode == int(line.endswith("# fails")), f"status {done.returncode}"
    return done.stdout


def expect_blame(output, module, rule):
    failures = re.findall(rf"FAIL  {re.escape(rule)}.*\n((?: {{8}}.*\n)+)", output)
    assert len(failures) == SUBJECTS_THAT_FAIL, f"{len(failures)} failures of {rule}"
    for failure in failures:
        first = re.search(r"layers[./]\d[\w./]*", failure)[0]
        assert first.replace("/", ".").startswith(module), f"{first} is named before {module}"


def without_figures(text):
    return re.sub(r"\s+", " ", re.sub(r"(?<![\w.])\d[\d.,]*", "N", text))


with tempfile.TemporaryDirectory() as folder:
    outputs = {}
    for language, text in PAGE:
        if language == "ini":
            Path(folder, "tilecheck.rules").write_text(text)
        for line in text.splitlines() if language == "sh" else []:
            last = outputs[text] = type_in(line, folder)
        if not language:
            assert without_figures(text).strip() in without_figures(last), f"the page shows another failure:\n{text}"
    _, passing, left, spoilt = outputs.values()
    assert passing.count(" on ipu-model\n") == passing.count(" on onnxruntime\n") == 12
    expect_blame(left, "layers.1.mlp.up_proj", "ops.count[type=*MatMul, module=*_proj, dtype!=*int8]")
    expect_blame(spoilt, "layers.0.attention.o_proj", "accuracy.cosine > 0.995")
