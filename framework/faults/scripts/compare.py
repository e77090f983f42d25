import faulthandler
import json
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import numpy

HERE = Path(__file__).resolve().parent


def arrays_in(folder: str) -> dict[str, Any]:
    return {unquote(path.stem): numpy.load(path) for path in (HERE / folder).glob("*.npy")}


def is_right(got: Any, expected: Any, allowed: Any) -> bool:
    """`allowed` is how far rounding may move each element. It is infinite where any value will do."""
    if got is None or got.shape != expected.shape:
        return False
    with numpy.errstate(invalid="ignore"):
        is_near = (allowed > 0) & (abs(got.astype("f8") - expected.astype("f8")) <= allowed)
    return bool(numpy.all((got == expected) | is_near | numpy.isinf(allowed)))


def main(run: Callable[[str, dict[str, Any], dict[str, Any]], dict[str, Any]]) -> int:
    finding = json.loads((HERE / "finding.json").read_text(encoding="utf-8"))
    faulthandler.enable()
    faulthandler.dump_traceback_later(2 * finding["timeoutSeconds"], exit=True)
    outputs, allowed = run(str(HERE / "model.onnx"), arrays_in("inputs"), finding), arrays_in("allowed")
    for name, expected in arrays_in("expected").items():
        if not is_right(outputs.get(name), expected, allowed[name]):
            print(f"{name} is\n{outputs.get(name)}\nbut should be\n{expected}", file=sys.stderr)
            return 1
    print("The fault is gone.")
    return 0
