"""The `poprt` command: `tilecheck poprt`, after any passes that the user wrote in Python."""

from __future__ import annotations

import argparse
import os
import runpy
import subprocess
import sys
import tempfile

# Not relative, since this also runs as `python -m poprt.cli`.
from tilecheck.__main__ import PROGRAM, become
from tilecheck.compat.poprt.passes import registered


def _items(words: list[str]) -> list[str]:
    return [item for word in words for item in word.split(",") if item]


def main(arguments: list[str]) -> int:
    parser = argparse.ArgumentParser("poprt", add_help=False, allow_abbrev=False)
    parser.add_argument("--custom_pass_config", nargs="+", default=[])
    parser.add_argument("--passes", nargs="+", default=[])
    parser.add_argument("-i", "--input_model")
    ours, others = parser.parse_known_args(arguments)
    if not ours.custom_pass_config:
        become(PROGRAM, ["poprt", *arguments])
    for path in _items(ours.custom_pass_config):
        runpy.run_path(path)
    if "--list_all_passes" in others:
        print("".join(f"{name}  from --custom_pass_config\n" for name in registered), end="", flush=True)
    if built_in := [name for name in _items(ours.passes) if name not in registered]:
        others += ["--passes", *built_in]
    if not ours.input_model:
        become(PROGRAM, ["poprt", *others])

    import onnx

    model = onnx.load(ours.input_model)
    for name in _items(ours.passes):
        if name in registered:
            model = registered[name]()(model)
    with tempfile.TemporaryDirectory(prefix="tilecheck-") as folder:
        # Under the same name, from which that of the output is made.
        rewritten = os.path.join(folder, os.path.basename(ours.input_model))
        onnx.save(model, rewritten)
        return subprocess.run([PROGRAM, "poprt", "--input_model", rewritten, *others], check=False).returncode


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
