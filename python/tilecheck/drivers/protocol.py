"""Speaks tilecheck's driver protocol on standard input and output."""

from __future__ import annotations

import dataclasses
import json
import os
import sys
import traceback
from collections.abc import Callable
from pathlib import Path

from .driver import Compiled, Driver, Job, Refusal
from .report import Json


class _Conversation:
    def __init__(self, driver: Driver) -> None:
        self._driver = driver
        self._compiled: Compiled | None = None

    def answer(self, request: Json) -> Json:
        kind = request["request"]
        if kind == "describe":
            return self._describe()
        if kind == "sample":
            return {"model": self._driver.write_sample(Path(request["folder"]))}
        if kind == "compile":
            return self._compile(request)
        if kind == "report" and self._compiled:
            return self._driver.report_reply(self._compiled)
        if kind == "run" and self._compiled:
            return self._run(self._compiled, request)
        raise Refusal("input", f"unexpected request '{kind}'")

    def _describe(self) -> Json:
        driver = self._driver
        return {
            "protocol": 1,
            "name": driver.name,
            "capabilities": list(driver.capabilities),
            "options": list(driver.options),
            "sample": driver.sample,
            "writesSample": type(driver).write_sample is not Driver.write_sample,
            "passes": list(driver.passes),
            "unoptimised": dict(driver.unoptimised),
            "script": driver.script,
            "versions": driver.versions(),
        }

    def _compile(self, request: Json) -> Json:
        self._compiled = None  # Its memory is free before the next model needs any.
        settings = {key: request[key] for key in ("options", "dims", "shapes", "anchors", "entry") if key in request}
        job = Job(Path(request["model"]), Path(request["folder"]), **settings)
        job.results_only = request.get("resultsOnly", False)
        self._compiled = self._driver.compile(job)
        return {"inputs": [dataclasses.asdict(each) for each in self._compiled.inputs]}

    def _run(self, compiled: Compiled, request: Json) -> Json:
        import numpy

        inputs = {name: numpy.load(path) for name, path in request["inputs"].items()}
        is_timed = "measuredTime" in self._driver.capabilities
        outputs, reply = compiled.measure(inputs, request["warmup"], request["repeat"], is_timed)
        reply["outputs"] = {}
        for index, (name, value) in enumerate(outputs.items()):
            numpy.save(Path(request["folder"], f"output-{index}.npy"), value)
            reply["outputs"][name] = f"output-{index}.npy"
        return reply


def serve(make_driver: Callable[[], Driver]) -> None:
    """Answers requests until standard input ends. `make_driver` is usually a subclass of Driver."""
    # Compilers and models print, some of them from C++, so the protocol's streams are set aside first.
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "w")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    conversation = None
    for line in requests:
        reply: Json
        try:
            conversation = conversation or _Conversation(make_driver())
            reply = conversation.answer(json.loads(line))
        except Refusal as refusal:
            reply = {"error": refusal.what, "kind": refusal.kind, "fix": refusal.fix}
        except Exception as error:
            traceback.print_exc()
            is_absent = isinstance(error, ImportError) and conversation is None
            reply = {"error": f"{type(error).__name__}: {error}", "kind": "unavailable" if is_absent else "device"}
        sys.stdout.flush()
        print(json.dumps(reply), file=replies, flush=True)
