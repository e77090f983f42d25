"""Use tilecheck from a project outside the checkout.

Usage: outside.py tutorial|pool|library BUILD, or outside.py fetched GIT_URL. The last builds the whole library again.
"""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
DOCS = HERE.parents[1] / "docs"
ENVIRONMENT = {key: value for key, value in os.environ.items() if not key.startswith(("TILECHECK_", "GTEST_"))}


def run(*command, fails=False, **environment):
    done = subprocess.run(command, env=ENVIRONMENT | environment, text=True, capture_output=True, check=False)
    text = done.stdout + done.stderr
    assert (done.returncode != 0) == fails, f"{command} gave status {done.returncode}:\n{text}"
    return text


def ctest(*flags, **settings):
    return run("ctest", "--test-dir", "build", "--no-tests=error", "--output-on-failure", *flags, **settings)


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (DOCS / page).read_text(), re.DOTALL)


def build(*flags):
    run("cmake", "-S", ".", "-B", "build", "-G", "Ninja", *flags)
    run("cmake", "--build", "build", "-j", str(os.cpu_count()))


def install(tilecheck_build):
    run("cmake", "--install", tilecheck_build, "--prefix", str(Path("installed").resolve()))
    prefix = Path("installed").rename("moved here").resolve()
    for file in ("include/tilecheck/tilecheck.h", "share/tilecheck/graph.capnp", "share/doc/tilecheck/docs/suites.md"):
        assert (prefix / file).exists(), file
    assert str(prefix) in run("ldd", prefix / "bin/tilecheck"), "the command does not find the library beside it"
    return f"-DCMAKE_PREFIX_PATH={prefix}"


def follow_tutorial(project, *flags):
    Path("CMakeLists.txt").write_text(project)
    Path("ffn_test.cpp").write_text("\n".join(blocks("tutorial.md", "cpp")))
    build(*flags)
    assert "There is no snapshot" in ctest(fails=True)
    run("build/ffn_tests", "--update-snapshots")
    assert len(list(Path("snapshots").iterdir())) == 1
    assert "0 tests failed out of 10" in ctest("-j4")
    on_cpu = ctest("-L", "cpu")
    assert "out of 5" in on_cpu and "ffn_tests.Ffn.FitsAndStaysFast@cpu (Skipped)" in on_cpu, on_cpu


def tutorial(tilecheck_build):
    follow_tutorial(blocks("tutorial.md", "cmake")[0], install(tilecheck_build))


def library(tilecheck_build):
    """The program of docs/library.md, on the installed headers."""
    program = blocks("library.md", "cpp")[0]
    assert len([line for line in program.splitlines() if line]) <= 10
    Path("CMakeLists.txt").write_text(blocks("library.md", "cmake")[0])
    Path("nightly.cpp").write_text(program)
    build(install(tilecheck_build))
    event = {"ph": "X", "cat": "kernel", "name": "gemm", "pid": 0, "tid": 7, "ts": 100, "dur": 50}
    Path("step.json").write_text(json.dumps({"schemaVersion": 1, "traceEvents": [event]}))
    for limit, fails in (("60 us", False), ("40 us", True)):
        Path("tilecheck.rules").write_text(f"[step]\nmodel = step.json\nkernels.time < {limit}\n")
        assert "kernels.time is 50 us" in run("build/nightly", "step.json", f"commit-{limit[:2]}", fails=fails)
    stored = run("moved here/bin/tilecheck", "history", "export", "--db", "perf.db")
    assert "commit-60" in stored and "commit-40" in stored and "kernels.time" in stored, stored


def fetched(url):
    project = blocks("tutorial.md", "cmake")[0]
    project = project.replace("find_package(tilecheck REQUIRED)", blocks("suites.md", "cmake")[0])
    follow_tutorial(project, f"-DTILECHECK_URL={url}")


def pool(tilecheck_build):
    shutil.copytree(HERE / "pool", ".", dirs_exist_ok=True)
    build(install(tilecheck_build))
    log = Path("log").resolve()
    log.mkdir()
    ENVIRONMENT["BOARD_LOG"] = str(log)
    assert "0 tests failed out of 6" in ctest("-L", "npu", "-j6", TILECHECK_UPDATE_SNAPSHOTS="1")
    used = [file.name.removeprefix("used-").rpartition("-")[0] for file in log.glob("used-*")]
    assert len(used) == 6 and set(used) == {"Lab-1.example", "lab-2"}, used
    assert (log / "both").exists(), "the boards were never in use at once"

    ctest("-R", "Snapshot|command")
    changed = ctest("-R", "Snapshot", fails=True, MERGE="false")
    assert re.search(r"energy\. .*\n.*\+3 nJ.* thrice ", changed), changed


if __name__ == "__main__":
    with tempfile.TemporaryDirectory(prefix="tilecheck project ") as folder:
        case = {"tutorial": tutorial, "fetched": fetched, "pool": pool, "library": library}[sys.argv[1]]
        argument = sys.argv[2] if case is fetched else os.path.abspath(sys.argv[2])
        os.chdir(folder)
        case(argument)
