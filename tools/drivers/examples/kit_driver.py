#!/usr/bin/env python3
"""A whole driver on the kit, for a toy compiler. A model has one op a line: "NAME Scale FACTOR" or "NAME Sort"."""

import numpy

from tilecheck.drivers import Compiled, Driver, Input, Job, Op, Refusal, Report, Tensors, serve


class Toy(Driver):
    name = "toy"
    figures = "simulated"
    capabilities = ("cycles", "execution")
    options = ("driver.merge",)
    sample = "a Scale 2\nb Scale 3\n"

    def compile(self, job: Job) -> Compiled:
        ops: list[Op] = []
        for number, line in enumerate(job.model.read_text(errors="replace").splitlines(), 1):
            match line.split():
                case [name, "Scale", factor] if ops and ops[-1].type == "Scale" and job.flag("driver.merge", True):
                    ops[-1].sources.append(name)
                    ops[-1].parameters["factor"] = str(float(ops[-1].parameters["factor"]) * float(factor))
                case [name, "Scale", factor]:
                    ops.append(Op(name, "Scale", [name], device="npu", cycles=40, parameters={"factor": factor}))
                case [name, "Sort"]:
                    ops.append(Op(name, "Sort", [name], device="cpu", fallback="the NPU cannot sort"))
                case [_, *_]:
                    raise Refusal("compile", f"line {number}: cannot compile {line!r}")

        def run(inputs: Tensors) -> Tensors:
            values = inputs["x"]
            for op in ops:
                values = numpy.sort(values) if op.type == "Sort" else values * float(op.parameters["factor"])
            return {"y": values}

        report = Report(ops, op_types=["Scale", "Sort"], counts_fallbacks=True)
        return Compiled(report, [Input("x", "float32", [4])], run)


if __name__ == "__main__":
    serve(Toy)
