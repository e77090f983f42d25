from typing import Any

import onnxruntime


def run(model: str, inputs: dict[str, Any], finding: dict[str, Any]) -> dict[str, Any]:
    settings = finding["options"]
    level = settings.get("driver.optimization", "all").upper()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = int(settings.get("threads", 0))
    options.graph_optimization_level = getattr(
        onnxruntime.GraphOptimizationLevel, "ORT_DISABLE_ALL" if level == "NONE" else f"ORT_ENABLE_{level}"
    )
    provider = (finding["device"].partition(":")[2] or "CPU") + "ExecutionProvider"
    prefix = "driver.provider."
    provider_options = {key.removeprefix(prefix): value for key, value in settings.items() if key.startswith(prefix)}
    off = [key.removeprefix("passes.") for key in settings if key.startswith("passes.") and settings[key] == "false"]
    session = onnxruntime.InferenceSession(model, options, [(provider, provider_options)], disabled_optimizers=off)
    return {output.name: value for output, value in zip(session.get_outputs(), session.run(None, inputs), strict=True)}
