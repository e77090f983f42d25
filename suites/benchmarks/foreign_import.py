#!/usr/bin/python3
"""Times the import of other tools' files: foreign_import.py [FORMAT...]

A million kernels of Nsight Systems are timed beside the sqlite3 command printing them. Then each format is timed at one
size and at ten times that. Start-up flatters that ratio, so it is also given without the time of a file with one entry.
"""

import json
import os
import sqlite3
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
TILECHECK = os.environ.get("TILECHECK", str(ROOT / "build" / "tilecheck"))
KERNEL_COLUMNS = (
    "start, end, deviceId, streamId, correlationId, globalPid, demangledName, gridX, gridY, gridZ, "
    "blockX, blockY, blockZ, registersPerThread, staticSharedMemory, dynamicSharedMemory"
)
ROUNDS = 7


def nsight(path: Path, count: int) -> None:
    """Kernels of 200 names on four streams, each with its launch."""
    with closing(sqlite3.connect(path)) as database, database:
        database.execute("CREATE TABLE StringIds (id INTEGER PRIMARY KEY, value TEXT)")
        names = [(i, f"void ops::kernel_{i}<float, 4>(const float *, float *, int)") for i in range(200)]
        database.executemany("INSERT INTO StringIds VALUES (?, ?)", [*names, (200, "cudaLaunchKernel_v7000")])
        database.execute(f"CREATE TABLE CUPTI_ACTIVITY_KIND_KERNEL ({KERNEL_COLUMNS})")
        database.executemany(
            "INSERT INTO CUPTI_ACTIVITY_KIND_KERNEL VALUES (?, ?, 0, ?, ?, 1 << 24, ?, 64, 1, 1, 256, 1, 1, 32, 0, 0)",
            ((i * 5000 + 3000, i * 5000 + 7000, 7 + i % 4, i, i % 200) for i in range(count)),
        )
        database.execute("CREATE TABLE CUPTI_ACTIVITY_KIND_RUNTIME (start, end, nameId, globalTid, correlationId)")
        database.executemany(
            "INSERT INTO CUPTI_ACTIVITY_KIND_RUNTIME VALUES (?, ?, 200, (1 << 24) + 1, ?)",
            ((i * 5000 + 1, i * 5000 + 10_000, i) for i in range(count)),
        )


def nvprof(path: Path, count: int) -> None:
    """Each kernel has PyProf's marker round its launch."""
    with closing(sqlite3.connect(path)) as database, database:
        database.executescript((ROOT / "suites/import/samples/nsight/nvprof.sql").read_text())
        rows = {
            "RUNTIME": "(?1 + 100, ?1 + 200, 211, 5, -2, ?1)",
            "CONCURRENT_KERNEL": "(?1 + 1000, ?1 + 3000, 0, 7, ?1, 1)",
            "MARKER": "(?1, 2, ?1 + 50, 2, x'05000000FEFFFFFF'), (?1, 4, ?1 + 250, 0, x'05000000FEFFFFFF')",
        }
        for table, row in rows.items():
            starts = ((i * 5000,) for i in range(1, count))
            database.executemany(f"INSERT INTO CUPTI_ACTIVITY_KIND_{table} VALUES {row}", starts)


def varint(value: int) -> bytes:
    return bytes([value]) if value < 128 else bytes([value & 127 | 128]) + varint(value >> 7)


def field(number: int, value: int | bytes) -> bytes:
    if isinstance(value, int):
        return varint(number << 3) + varint(value)
    return varint(number << 3 | 2) + varint(len(value)) + value


def xplane(path: Path, count: int) -> None:
    events = b"".join(field(4, field(1, 1) + field(2, i * 9000) + field(3, 5000)) for i in range(count))
    name = field(4, field(1, 1) + field(2, field(2, b"fusion")))
    path.write_bytes(field(1, field(2, b"/device:TPU:0") + field(3, field(2, b"XLA Ops") + events) + name))


def tensorrt(path: Path, count: int) -> None:
    def tensors(i: int) -> list[dict[str, object]]:
        return [{"Name": f"t{i}", "Dimensions": [1, 8], "Format/Datatype": "Half"}]

    layers = [
        {"Name": f"a{i} + b{i}", "LayerType": "gemm", "Inputs": tensors(i), "Outputs": tensors(i + 1)}
        for i in range(count)
    ]
    path.mkdir()
    (path / "layers").write_text(json.dumps({"Layers": layers}))
    (path / "profile").write_text(json.dumps([{"name": layer["Name"], "averageMs": 0.1} for layer in layers]))


def text(head: str, entry: str, tail: str = "") -> Callable[[Path, int], object]:
    def write(path: Path, count: int) -> int:
        entries = (entry.format(i=i, next=i + 1, share=100 / count) for i in range(count))
        return path.write_text(head + "".join(entries) + tail)

    return write


# With the smaller of the two counts of entries.
FORMATS: dict[str, tuple[Callable[[Path, int], object], int]] = {
    "nsight": (nsight, 100_000),
    "nvprof": (nvprof, 50_000),
    "xplane": (xplane, 100_000),
    "jax": (
        text(
            '{"metadata":{"highres-ticks":true},"traceEvents":['
            '{"ph":"M","pid":1,"name":"process_name","args":{"name":"/host:CPU"}},',
            '{{"ph":"X","pid":1,"tid":1,"ts":{i},"dur":0.5,"name":"dot","args":{{"hlo_op":"dot"}}}},\n',
            "{}]}",
        ),
        50_000,
    ),
    "tensorrt": (tensorrt, 10_000),
    "trtexec": (
        text(
            "&&&& RUNNING TensorRT.trtexec\n[I] === Profile (10 iterations ) ===\n[I] Layer Time Avg. %\n",
            "[I] layer{i} 1.0 0.1 0.1\n",
            "[I] Total 1.0 0.1 100\n&&&& PASSED TensorRT.trtexec\n",
        ),
        10_000,
    ),
    "ptxas": (
        text(
            "",
            "ptxas info    : Compiling entry function 'k{i}' for 'sm_80'\n"
            "ptxas info    : Function properties for k{i}\n"
            "    0 bytes stack frame, 0 bytes spill stores, 0 bytes spill loads\nptxas info    : Used 8 registers\n",
        ),
        10_000,
    ),
    "ncu": (
        text(
            "ID,Process Name,Kernel Name,Metric Name,Metric Unit,Metric Value\n",
            "{i},app,k{i},Duration,us,5\n{i},app,k{i},Registers Per Thread,register/thread,32\n",
        ),
        10_000,
    ),
    "vela": (
        text("TFLite_operator,NNG Operator,Op Cycles,Network%,MAC Count,Name\n", "ADD,Add,10,{share},0,a{i}\n"),
        10_000,
    ),
    "xla": (
        text(
            "HloModule m\n\nENTRY %main (v0: f32[8]) -> f32[8] {\n  %v0 = f32[8]{0} parameter(0)\n",
            "  %v{next} = f32[8]{{0}} tanh(%v{i})\n",
            "  ROOT %y = f32[8]{0} tanh(%v0)\n}\n",
        ),
        10_000,
    ),
    "tflite": (
        text(
            "Inference timings in us: Inference (avg): 9\n=== Run Order ===\n\t[node type]\t[avg ms]\t[Name]\n",
            "\tADD\t0.1\t[a{i}]\n",
            "\n=== Summary ===\n\n",
        ),
        10_000,
    ),
}


def fastest(*commands: list[str]) -> list[float]:
    """The least seconds that each whole process takes, over interleaved rounds."""
    best = [float("inf")] * len(commands)
    for _ in range(ROUNDS):
        for i, command in enumerate(commands):
            start = time.perf_counter()
            subprocess.run(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, check=True)
            best[i] = min(best[i], time.perf_counter() - start)
    return best


def measure(name: str, folder: Path) -> None:
    write, count = FORMATS[name]
    paths = [folder / size for size in ("one", "small", "large")]
    for path, entries in zip(paths, (1, count, 10 * count), strict=True):
        write(path, entries)
    commands = [[TILECHECK, "metrics", str(path)] for path in paths]
    if name == "nsight":
        commands.append(["sqlite3", "-readonly", str(paths[2]), "SELECT * FROM CUPTI_ACTIVITY_KIND_KERNEL"])
    start_up, small, large, *peer = fastest(*commands)
    growth = (large - start_up) / (small - start_up)
    ratios = f"{large / small:.1f} times the time, or {growth:.1f} without start-up"
    print(f"{name:9} {count:7,} in {small:.3f} s, ten times as many in {large:.3f} s: {ratios}")
    if peer:
        print(f"{'':9} sqlite3 prints those kernels in {peer[0]:.3f} s: we take {large / peer[0]:.2f} times that")


if __name__ == "__main__":
    for each in sys.argv[1:] or FORMATS:
        with tempfile.TemporaryDirectory() as scratch:
            measure(each, Path(scratch))
