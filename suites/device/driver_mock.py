"""A driver that misbehaves to order. The model's text is the fault; arguments are JSON to add to describe."""

import json
import os
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

print("mock is starting", file=sys.stderr, flush=True)
about = {"protocol": 1, "name": "mock", "capabilities": ["execution"], "options": ["driver.*", "dims", "anchors"]}
for argument in sys.argv[1:]:
    about |= json.loads(argument)
compiled, fault = {}, ""


def hang(note):
    """With a child, a child in another process group, and no regard for SIGTERM."""
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    children = [subprocess.Popen(["sleep", "600"]), subprocess.Popen(["sleep", "600"], preexec_fn=os.setpgrp)]
    Path(note + ".new").write_text(" ".join(map(str, [os.getpid(), *(child.pid for child in children)])))
    os.rename(note + ".new", note)
    print("waiting for the board", file=sys.stderr, flush=True)
    time.sleep(600)


def compile_model(request):
    global compiled, fault
    compiled, fault = request, Path(request["model"]).read_text(errors="replace")
    if fault == "hang":
        hang(request["options"]["driver.note"])
    if fault == "crash":
        print("about to fall over", file=sys.stderr, flush=True)
        os.kill(os.getpid(), signal.SIGKILL)
    if fault == "exit":
        sys.exit("no licence")
    if fault == "chatter":
        print("Compiling...", flush=True)
    if fault == "noisy":
        print("x" * 1_000_000, file=sys.stderr, flush=True)
    if fault == "slow":
        busy = Path(request["options"]["driver.note"])
        busy.touch(exist_ok=False)
        time.sleep(0.3)
        busy.unlink()
    if fault.startswith("{"):
        return fault
    return {"inputs": [{"name": "a/x", "dtype": "float32", "shape": [request["dims"].get("n", 2)]}]}


def report(_):
    seen = {"pid": str(os.getpid()), "board": os.environ.get("TILECHECK_BOARD", ""), "request": json.dumps(compiled)}
    ops = [{"name": "op", "type": "Copy"}] * (2 if fault == "bad report" else 1)
    device = {"name": "mock", "figures": "simulated", "versions": seen}
    compilation = {"ops": ops}
    if cycles := compiled["options"].get("driver.cycles"):
        compilation |= {"cycles": int(cycles), "target": {"architecture": "mock", "clockHz": 1e6}}
    return {"report": {"format": "tilecheck-report", "version": 1, "device": device, "compilation": compilation}}


def run(request):
    """Returns its input, under the name of the model that it holds."""
    output = Path(request["folder"]) / "y.npy"
    if fault != "no output":
        shutil.copy(request["inputs"]["a/x"], output)
    if fault == "bad output":
        output.write_text("1 2")
    extra = {"bad run": {"ops": [{"op": "other", "seconds": 1}]}, "one time": {"seconds": [1]}}
    return {"outputs": {fault: str(output)}} | extra.get(fault, {})


for message in map(json.loads, sys.stdin):
    reply = {"describe": lambda _: about, "compile": compile_model, "report": report, "run": run}[message["request"]](
        message
    )
    print(reply if isinstance(reply, str) else json.dumps(reply), end="\r\n\r\n", flush=True)
