find_package(Protobuf REQUIRED)
find_package(ONNX CONFIG REQUIRED)
tilecheck_layer(model USES core graph kernels LINKS onnx_proto)
