import shlex
from typing import Any

import numpy
import onnx
import onnx.version_converter

# IREE would load the system's libstdc++, which can be too old for conda's onnx.
# isort: split
import iree.compiler
import iree.runtime
from iree.compiler import ir
from iree.compiler.extras import onnx_importer


def run(model: str, inputs: dict[str, Any], finding: dict[str, Any]) -> dict[str, Any]:
    proto, settings = onnx.load(model), finding["options"]
    proto.graph.name = "main"
    if next(each.version for each in proto.opset_import if not each.domain) < 17:
        proto = onnx.version_converter.convert_version(proto, 17)
    info = onnx_importer.ModelInfo(onnx.shape_inference.infer_shapes(proto, data_prop=True))
    module = info.create_module(context=ir.Context()).operation
    onnx_importer.NodeImporter.define_function(info.main_graph, module).import_all()
    flags = [
        "--iree-hal-target-device=local",
        "--iree-hal-local-target-device-backends=llvm-cpu",
        f"--iree-llvmcpu-target-cpu={settings.get('driver.cpu', 'generic')}",
        f"--iree-opt-level={settings.get('driver.optLevel', 'O0').upper()}",
        *shlex.split(settings.get("driver.flags", "")),
    ]
    types = {each.name: each.type.tensor_type.elem_type for each in [*proto.graph.input, *proto.graph.output]}
    if onnx.TensorProto.DOUBLE in types.values():
        flags.append("--iree-input-demote-f64-to-f32=false")
    program = iree.compiler.compile_str(str(module), extra_args=flags)
    function = iree.runtime.load_vm_flatbuffer(program, driver="local-task")["main"]
    results = function(*(inputs[each.name] for each in proto.graph.input if each.name in inputs))
    arrays = [numpy.array(each.to_host()) for each in (results if isinstance(results, tuple) else [results])]
    return {  # IREE returns unsigned integers as signed ones.
        name: array.view(onnx.helper.tensor_dtype_to_np_dtype(types[name])) if array.dtype.kind == "i" else array
        for name, array in zip(finding["outputs"], arrays, strict=True)
    }
