#!/usr/bin/python3
"""Time models on the cpu device beside ONNX Runtime, in one run.

usage: run_models.py MODEL.onnx...

Inputs come from the folder MODEL.inputs if there is one, and are otherwise random. Each time is the least of three
medians of nine inferences, with the two sides taking turns, so that a busy moment does not fall on one alone.
"""

import json
import os
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

TILECHECK = os.environ.get("TILECHECK", str(Path(__file__).resolve().parents[2] / "build" / "tilecheck"))
MEGABYTE = 1e6


def run(model: Path, device: str, threads: int) -> tuple[dict[str, float], float]:
    """The run's metrics, and the peak resident bytes of the process."""
    inputs = model.with_suffix(".inputs")
    with tempfile.NamedTemporaryFile(suffix=".cbor") as report:
        command = [TILECHECK, "run", str(model), "--device", device, "--threads", str(threads), "--repeat", "9"]
        command += ["--report", report.name] + (["--inputs", str(inputs)] if inputs.is_dir() else [])
        _, status, usage = os.wait4(subprocess.Popen(command, stdout=subprocess.DEVNULL).pid, 0)
        if status:
            sys.exit(f"{model} did not run on {device}")
        metrics = json.loads(subprocess.check_output([TILECHECK, "metrics", report.name, "--json"]))
        return metrics, usage.ru_maxrss * 1024


def main() -> None:
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    print(f"{'model':18}{'ours ms':>9}{'peer ms':>9}{'ratio':>7}{'2 threads':>11}{'peak MB':>9}{'weights MB':>12}")
    ratios = []
    for model in map(Path, sys.argv[1:]):
        rounds = [[run(model, "cpu", 1), run(model, "onnxruntime", 1), run(model, "cpu", 2)] for _ in range(3)]
        ours, peer, two = (min(each[side][0]["time.total"] for each in rounds) for side in range(3))
        metrics, peak = rounds[0][0]
        ratios.append(ours / peer)
        print(
            f"{model.stem:18}{ours * 1e3:9.2f}{peer * 1e3:9.2f}{ours / peer:7.2f}{ours / two:10.2f}x"
            f"{peak / MEGABYTE:9.0f}{metrics['memory.weights'] / MEGABYTE:12.0f}"
        )
    print(f"geometric mean {statistics.geometric_mean(ratios):.2f}, worst {max(ratios):.2f}")


if __name__ == "__main__":
    main()
