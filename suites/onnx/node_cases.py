"""ONNX's own test cases, from the onnx package. Each must give its expected outputs, unless it is left out below.

Usage: node_cases.py SHARD SHARDS
"""

import sys
import tempfile
from pathlib import Path

import numpy as np
import onnx
from command import Refused, run_tilecheck
from onnx import TensorProto, numpy_helper

CASES = sorted(path.parent for path in Path(onnx.__file__).parent.glob("backend/test/data/node/*/model.onnx"))
FEWEST_CASES = 1500
LEFT_OUT_BY_NAME = {
    "bernoulli": "its expected values are random",
    "training_dropout_default": "its expected values are random",
    "test_training_dropout_mask": "its expected values are random",
    "image_decoder": "it is no arithmetic on tensors",
    "tfidfvectorizer": "it is no arithmetic on tensors",
    "downsample_scales_cubic_align_corners": "ONNX Runtime disagrees with its data, and we follow that",
    "downsample_scales_linear_align_corners": "ONNX Runtime disagrees with its data, and we follow that",
}


def reason_to_leave_out(name, model):
    if name == "test_training_dropout":
        return "its expected values are random"
    types = {value.type.tensor_type.elem_type for value in (*model.graph.input, *model.graph.output)}
    if types & {TensorProto.UNDEFINED, TensorProto.STRING}:
        return "it takes or gives strings, sequences or optionals"
    if any(node.domain not in ("", "ai.onnx") for node in model.graph.node):
        return "it is of a domain for training, previews or classical ML"
    return next((reason for part, reason in LEFT_OUT_BY_NAME.items() if part in name), None)


def for_npy(tensor):
    """A type that NumPy lacks travels as float32, int8 or uint8."""
    values = numpy_helper.to_array(tensor)
    if values.dtype.isbuiltin == 1:
        return values
    name = values.dtype.name
    return values.astype(np.uint8 if name.startswith("uint") else np.int8 if name.startswith("int") else np.float32)


def tensors_of(case, kind, values):
    return {value.name: onnx.load_tensor(case / f"test_data_set_0/{kind}_{i}.pb") for i, value in enumerate(values)}


def run_with_constants(model, inputs, outputs, fed):
    """The first `fed` inputs are fed, and the rest are stored in the model, as an exporter stores shapes."""
    copy = onnx.ModelProto()
    copy.CopyFrom(model)
    copy.ir_version = max(copy.ir_version, 4)
    del copy.graph.input[fed:]
    for name in list(inputs)[fed:]:
        copy.graph.initializer.append(inputs[name])
        copy.graph.initializer[-1].name = name
    with tempfile.NamedTemporaryFile(suffix=".onnx") as file:
        onnx.save(copy, file.name)
        values = {name: for_npy(inputs[name]) for name in list(inputs)[:fed]}
        return run_tilecheck(file.name, values, outputs, "--tiles", "64", "--threads", "1")[0]


def run_with_fewest_constants(model, inputs, outputs):
    for fed in (len(inputs), 1):
        try:
            return run_with_constants(model, inputs, outputs, fed)
        except Refused:
            continue
    return run_with_constants(model, inputs, outputs, 0)


def check(case, model):
    expected = tensors_of(case, "output", model.graph.output)
    actual = run_with_fewest_constants(model, tensors_of(case, "input", model.graph.input), expected)
    for name, tensor in expected.items():
        relative, absolute = {TensorProto.FLOAT16: (4e-3, 1e-3), TensorProto.BFLOAT16: (1e-2, 1e-3)}.get(
            tensor.data_type, (1e-3, 1e-5)
        )
        values = for_npy(tensor)
        if values.dtype.kind == "f":
            np.testing.assert_allclose(actual[name], values, rtol=relative, atol=absolute, strict=True)
        else:
            np.testing.assert_array_equal(actual[name], values, strict=True)


def main(shard, shards):
    passed, failed = 0, 0
    for case in CASES[shard::shards]:
        model = onnx.load(case / "model.onnx")
        if reason := reason_to_leave_out(case.name, model):
            print(f"left out {case.name}: {reason}")
            continue
        try:
            check(case, model)
            passed += 1
        except (AssertionError, Refused) as error:
            print(f"FAILED {case.name}: {error}")
            failed += 1
    print(f"{passed} passed, {failed} failed")
    return failed == 0 and passed >= FEWEST_CASES // shards


if __name__ == "__main__":
    sys.exit(0 if main(int(sys.argv[1]), int(sys.argv[2])) else 1)
