import os
import subprocess
import tempfile
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import numpy


def run(model: str, _inputs: dict[str, Any], finding: dict[str, Any]) -> dict[str, Any]:
    """The compiler is tilecheck's own. The variable TILECHECK names the command, if that is not on the path."""
    flags = [f"--device={finding['device']}", *(f"--plugin={path}" for path in finding["plugins"])]
    flags += [f"--option={key}={value}" for key, value in finding["options"].items()]
    with tempfile.TemporaryDirectory() as folder:
        files = [f"--inputs={Path(model).with_name('inputs')}", f"--outputs={folder}"]
        action = ["compile", model] if finding["device"] == "none" else ["run", model, *files]
        subprocess.run([os.environ.get("TILECHECK", "tilecheck"), *action, *flags], check=True)
        return {unquote(path.stem): numpy.load(path) for path in Path(folder).glob("*.npy")}
