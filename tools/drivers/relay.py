#!/usr/bin/env python3
"""Runs a driver on a machine that cannot see tilecheck's files, and carries them for it.

Usage, with this one file copied to that machine:  --device='driver:ssh HOST python3 relay.py DRIVER [ARGUMENT...]'
"""

from __future__ import annotations

import base64
import contextlib
import json
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
from pathlib import Path
from typing import IO, Any

Message = dict[str, Any]
SECONDS_TO_EXIT = 3
NOT_STARTED = 127


def send(line: bytes) -> None:
    sys.stdout.buffer.write(line)
    sys.stdout.buffer.flush()


def carry(request: Message, folder: Path) -> Message:
    """Answers put, get and remove."""
    path = Path(request["path"])
    if request["request"] == "get":
        with path.open("rb") as source:
            source.seek(request["offset"])
            return {"data": base64.b64encode(source.read(request["length"])).decode()}
    if folder not in path.resolve().parents:
        return {"error": f"{path} is outside {folder}"}
    if request["request"] == "remove":
        shutil.rmtree(path, ignore_errors=True)
        return {}
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("ab" if request["offset"] else "wb") as target:
        target.write(base64.b64decode(request["data"]))
    return {}


def pass_requests(driver: subprocess.Popen[bytes], requests: IO[bytes], folder: Path) -> None:
    """Never waits for the driver's reply, so it sees the connection end even while the driver hangs."""
    with contextlib.suppress(BrokenPipeError), requests, open(0, "rb", closefd=False) as lines:
        for line in lines:
            request = json.loads(line)
            if request["request"] not in ("put", "get", "remove"):
                requests.write(line)
                requests.flush()
                continue
            try:
                reply = carry(request, folder)
            except OSError as error:
                reply = {"error": str(error)}
            send(json.dumps(reply).encode() + b"\n")
    with contextlib.suppress(subprocess.TimeoutExpired):
        driver.wait(SECONDS_TO_EXIT)
    kill(driver)


def pass_replies(replies: IO[bytes], folder: Path) -> None:
    """Adds the folder to the first, which answers describe. What is not JSON goes on as it is."""
    first = replies.readline()
    with contextlib.suppress(ValueError, TypeError):
        first = json.dumps({**json.loads(first), "folder": str(folder)}).encode() + b"\n"
    send(first)
    for line in replies:
        send(line)


def kill(driver: subprocess.Popen[bytes]) -> None:
    with contextlib.suppress(ProcessLookupError):
        os.killpg(driver.pid, signal.SIGKILL)


def relay(command: list[str], folder: Path) -> int:
    try:
        driver = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, preexec_fn=os.setpgrp)
    except OSError as error:
        print(f"relay: {error}", file=sys.stderr)
        return NOT_STARTED
    for ending in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(ending, lambda *_: kill(driver))
    threading.Thread(target=pass_requests, args=(driver, driver.stdin, folder), daemon=True).start()
    replies = threading.Thread(target=pass_replies, args=(driver.stdout, folder), daemon=True)
    replies.start()
    status = driver.wait()
    kill(driver)
    replies.join(SECONDS_TO_EXIT)
    return status if status >= 0 else 128 - status


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory(prefix="tilecheck-relay-") as scratch:
        exit_status = relay(sys.argv[1:], Path(scratch).resolve())
    sys.exit(exit_status)
