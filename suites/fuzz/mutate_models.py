#!/usr/bin/python3
"""Write seeds for the onnx fuzz target: mutate_models.py FOLDER COUNT [SEED]

Changing bytes rarely gets past the parser, so this changes the shapes, types, attributes and constants of ONNX's own
test models, which reaches the shape rules, the planner and the kernels.
"""

import random
import sys
from pathlib import Path

import numpy as np
import onnx
from onnx import numpy_helper

NUMBERS = [0, 1, 2, 3, 4, 5, 7, -1, -2, -3, 100, 2**31, 2**40, 2**63 - 1, -(2**63)]
TYPES = [1, 2, 3, 6, 7, 9, 10, 11, 13, 16]
LARGEST_CONSTANT = 2000


def with_constants(case):
    """The case's model with every input but the first stored in it, since shapes must not depend on inputs."""
    model = onnx.load(str(case / "model.onnx"))
    for i, value in list(enumerate(model.graph.input))[1:]:
        path = case / "test_data_set_0" / f"input_{i}.pb"
        if value.type.HasField("tensor_type") and path.exists() and path.stat().st_size < LARGEST_CONSTANT:
            tensor = onnx.load_tensor(str(path))
            tensor.name = value.name
            model.graph.initializer.append(tensor)
    return model


def change_list(values, choices):
    action = random.random()
    if action < 0.15 or not values:
        values.append(random.choice(choices))
    elif action < 0.3:
        del values[-1]
    else:
        values[random.randrange(len(values))] = random.choice(choices)


def change_constant(tensor):
    array = numpy_helper.to_array(tensor).copy()
    if array.size and random.random() < 0.7:
        specials = [np.nan, np.inf, 0.3, 1e30] if array.dtype.kind == "f" else []
        array.flat[random.randrange(array.size)] = np.array(random.choice(NUMBERS + specials)).astype(array.dtype)
    else:
        shape = list(array.shape)
        change_list(shape, NUMBERS[:5])
        array = np.resize(array, shape)
    tensor.CopyFrom(numpy_helper.from_array(array, tensor.name))


def mutate(model):
    graph, kind = model.graph, random.randrange(8)
    node, value = random.choice(graph.node), random.choice(graph.input).type.tensor_type
    if kind <= 1:
        shape = [dim.dim_value for dim in value.shape.dim]
        change_list(shape, NUMBERS[:7] + [2**20])
        value.CopyFrom(onnx.helper.make_tensor_type_proto(value.elem_type, shape).tensor_type)
    elif kind == 2:
        value.elem_type = random.choice(TYPES)
    elif kind == 3:
        attribute = random.choice(node.attribute)
        attribute.i = random.choice(NUMBERS)
        change_list(attribute.ints, NUMBERS)
    elif kind <= 5:
        change_constant(random.choice(graph.initializer))
    elif kind == 6:
        change_list(random.choice([node.input, node.input, node.output]), ["", "extra", graph.input[0].name])
    else:
        model.opset_import[0].version = random.randrange(1, 29)


def main():
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    random.seed(int(sys.argv[3]) if len(sys.argv) > 3 else 0)
    np.seterr(all="ignore")
    by_ops = {}
    for path in sorted(Path("/usr/share/libonnx-testdata/data").glob("*/*/model.onnx")):
        model = with_constants(path.parent)
        if model.ByteSize() < 16384:
            by_ops.setdefault(frozenset(node.op_type for node in model.graph.node), []).append(model)
    groups = list(by_ops.values())
    for number in range(int(sys.argv[2]) if groups else 0):
        model = onnx.ModelProto()
        model.CopyFrom(random.choice(random.choice(groups)))
        for _ in range(random.randint(1, 4)):
            try:
                mutate(model)
            except (IndexError, TypeError, ValueError):
                continue  # The model has no such part.
        (Path(sys.argv[1]) / f"mutant-{number}").write_bytes(model.SerializeToString())


if __name__ == "__main__":
    main()
