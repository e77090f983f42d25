"""What a check costs beside the bare compile, each as a whole process.

Usage: suites/python/run's Python, with build/python on PYTHONPATH:  driver_cost.py [COMPILER...]
"""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

SUITE = Path(__file__).resolve().parents[1] / "compilers"
ROUNDS = 3
sys.path.insert(0, str(SUITE))

from support import exported, shared  # noqa: E402


def seconds_of(*words):
    start = time.perf_counter()
    subprocess.run([sys.executable, *map(str, words)], check=True, capture_output=True)
    return time.perf_counter() - start


with tempfile.TemporaryDirectory() as folder:
    names = ("resnet18", "decoder")
    in_onnx = [exported(name, Path(folder)) for name in names]
    models = {
        "inductor": [f"{SUITE}/torch_nets.py:{name}" for name in names],
        "xla": [f"{SUITE}/jax_nets.py:{name}" for name in names],
        "vela": sorted(shared("data/tflite").glob("*.tflite")),
        **dict.fromkeys(("iree", "onnxruntime", "openvino"), in_onnx),
    }
    for compiler in sys.argv[1:] or models:
        for model in models[compiler]:
            ours = ("-m", "tilecheck", "check", model, "--device", compiler, "--expect", "ops.count > 0")
            rounds = [(seconds_of(SUITE / "bare.py", compiler, model), seconds_of(*ours)) for _ in range(ROUNDS)]
            bare, check = map(min, zip(*rounds, strict=True))
            times = f"bare {bare:5.2f} s  check {check:5.2f} s  of {1.2 * bare + 1:5.2f} s allowed"
            print(f"{compiler:12} {Path(model).name:26} {times}", flush=True)
