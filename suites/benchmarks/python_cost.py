"""What Python adds: to `import numpy`, and to the library's own time to compile.

Usage: PYTHON python_cost.py BUILD_FOLDER MODEL.onnx...  with a PYTHON that has tilecheck installed.
"""

import os
import subprocess
import sys
import time
from pathlib import Path
from statistics import median

import tilecheck as tc

ROUNDS = 41


def seconds_of(call, *arguments):
    start = time.perf_counter()
    call(*arguments)
    return time.perf_counter() - start


def compare_imports():
    programs = ["import numpy", "import numpy, tilecheck", "import numpy; from tilecheck import compile"]
    rounds = [
        [seconds_of(subprocess.check_call, [sys.executable, "-c", code]) for code in programs] for _ in range(ROUNDS)
    ]
    medians = [median(column) for column in zip(*rounds, strict=True)]
    for code, seconds in zip(programs, medians, strict=True):
        print(f"{code:45} {seconds * 1e3:6.1f} ms  {(seconds - medians[0]) * 1e3:+6.1f} ms")


def compare_compiles(build, models):
    program = Path(build, "suites/python/compile_call")
    with subprocess.Popen([program], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as peer:

        def in_cpp(model):
            print(model, file=peer.stdin, flush=True)
            return float(peer.stdout.readline())

        for model in models:
            rounds = [(in_cpp(model), seconds_of(tc.compile, model)) for _ in range(ROUNDS)]
            cpp, python = (median(column) for column in zip(*rounds, strict=True))
            print(f"{Path(model).stem:20} C++ {cpp * 1e3:7.2f} ms  Python {python * 1e3:7.2f} ms  {python / cpp:.3f}")


# On one core, which the peer inherits, so that neither has the quieter of two.
os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
compare_imports()
compare_compiles(sys.argv[1], sys.argv[2:])
