#!/usr/bin/python3
"""What the fixtures cost, beside GoogleTest alone: to include their header, and to run a whole test.

Usage: fixture_cost.py [BUILD], after building the target fixture_benchmark. Times are of the processor.
"""

import os
import resource
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
ROUNDS = 3
REPEATS = 2000
BODY = "TEST(A, B) { EXPECT_THAT(1, ::testing::Le(2)); }\n"


def seconds(command: list[str], text: str = "") -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run(command, input=text, text=True, check=True, stdout=subprocess.DEVNULL)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def compile_seconds(header: str) -> float:
    includes = [f"-I{folder}" for folder in [*ROOT.glob("framework/*/include"), ROOT / "fixtures/include"]]
    command = [os.environ.get("CXX", "g++"), "-std=c++20", *includes, "-xc++", "-c", "-", "-o", os.devnull]
    return seconds(command, f"#include <{header}>\n{BODY}")


def main() -> None:
    pairs = [(compile_seconds("tilecheck/testing.h"), compile_seconds("gmock/gmock.h")) for _ in range(ROUNDS)]
    ours, theirs = (min(times) for times in zip(*pairs, strict=True))
    print(f"Compiling: testing.h {ours:.2f} s, gmock.h {theirs:.2f} s, ratio {ours / theirs:.2f} (target 1.5)")

    program = Path(sys.argv[1] if len(sys.argv) > 1 else ROOT / "build") / "suites/fixtures/fixture_benchmark"
    for test in ("Whole.Add", "Empty.Test"):
        command = [str(program), "--device=ipu-model", f"--gtest_filter={test}"]
        alone = min(seconds(command) for _ in range(ROUNDS))
        each = (seconds([*command, f"--gtest_repeat={REPEATS + 1}"]) - alone) / REPEATS
        print(f"{test}: {each * 1e3:.3f} ms a test; {alone * 1e3:.1f} ms in a process of its own")


if __name__ == "__main__":
    main()
