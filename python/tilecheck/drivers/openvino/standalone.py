from typing import Any

import numpy  # noqa: F401  # In a conda environment, it loads the C++ library that OpenVINO must share.
import openvino


def feed(compiled: Any, inputs: dict[str, Any]) -> dict[int, Any]:
    """By the position of each port. One that fed a dropped op, such as a Dropout, has the name of its result."""
    names = {name for port in compiled.inputs for name in port.names}
    unclaimed = [value for name, value in inputs.items() if name not in names]
    fed = {}
    for index, port in enumerate(compiled.inputs):
        own = [inputs[name] for name in port.names if name in inputs]
        alike = [i for i, value in enumerate(unclaimed) if list(value.shape) == list(port.shape)]
        fed[index] = own[0] if own else unclaimed.pop(alike[0])
    return fed


def run(model: str, inputs: dict[str, Any], finding: dict[str, Any]) -> dict[str, Any]:
    device, prefix = finding["device"].partition(":")[2] or "CPU", "driver.config."
    config = {"INFERENCE_PRECISION_HINT": "f32"} if device == "CPU" else {}
    config |= {key.removeprefix(prefix): value for key, value in finding["options"].items() if key.startswith(prefix)}
    compiled = openvino.Core().compile_model(model, device, config)
    results = compiled(feed(compiled, {name: inputs[name] for name in sorted(inputs)}))
    return {name: results[compiled.output(name)] for name in finding["outputs"]}
