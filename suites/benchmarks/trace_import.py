#!/usr/bin/python3
"""Time `tilecheck metrics` on traces beside Python's json.load: trace_import.py TRACE.json..."""

import os
import subprocess
import sys
import time
from pathlib import Path

TILECHECK = os.environ.get("TILECHECK", str(Path(__file__).resolve().parents[2] / "build" / "tilecheck"))


def best_of_three(*command: str) -> tuple[float, float]:
    """Seconds and peak resident MiB of the fastest whole process."""
    runs = []
    for _ in range(3):
        start = time.perf_counter()
        _, status, usage = os.wait4(subprocess.Popen(command, stdout=subprocess.DEVNULL).pid, 0)
        if status:
            sys.exit(f"failed: {' '.join(command)}")
        runs.append((time.perf_counter() - start, usage.ru_maxrss / 1024))
    return min(runs)


def main() -> None:
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    for trace in sys.argv[1:]:
        ours = best_of_three(TILECHECK, "metrics", trace)
        peer = best_of_three(sys.executable, "-c", "import json, sys; json.load(open(sys.argv[1]))", trace)
        print(f"{trace}, {Path(trace).stat().st_size / 1e6:.0f} MB")
        print(f"  time    {ours[0]:7.2f} s    json.load {peer[0]:7.2f} s    ratio {ours[0] / peer[0]:.2f}")
        print(f"  memory  {ours[1]:7.0f} MiB  json.load {peer[1]:7.0f} MiB  ratio {ours[1] / peer[1]:.2f}")


if __name__ == "__main__":
    main()
