"""Does what docs/python-tutorial.md says, with its own files and commands. The package is installed already."""

import re
import subprocess
from pathlib import Path

PAGE = (Path(__file__).resolve().parents[2] / "docs/python-tutorial.md").read_text()


def without_figures(line):
    """A better simulator, or another torch, may change them."""
    return re.sub(r"\d[\d,.]*", "N", " ".join(line.split()))


def test_the_tutorial(tmp_path):
    output, status, failures_shown = "", 0, 0
    for language, text in re.findall(r"```(\w+)\n(.*?)```", PAGE, re.DOTALL):
        if language == "python":
            name = re.match(r"# (\S+)\n", text)[1]
            with (tmp_path / name).open("a") as file:
                file.write(text)
        elif language == "sh" and not text.startswith("pip install"):
            assert status == 0, output
            result = subprocess.run(["bash", "-e", "-c", text], cwd=tmp_path, capture_output=True, text=True)
            output, status = result.stdout + result.stderr, result.returncode
        elif language == "text":
            assert status == 1, output
            errors = [without_figures(line) for line in output.splitlines() if line.startswith("E ")]
            shown = [without_figures(line) for line in text.splitlines() if line.strip() != "..."]
            assert errors[: len(shown)] == shown
            status, failures_shown = 0, failures_shown + 1
    assert (status, failures_shown) == (0, 1), output
