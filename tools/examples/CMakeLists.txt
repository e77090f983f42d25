# build/example.onnx, which tools/quickstart checks when it is given no model.
add_executable(make_example make_example.cpp)
target_link_libraries(make_example PRIVATE tilecheck::tilecheck)
add_custom_command(OUTPUT "${PROJECT_BINARY_DIR}/example.onnx" DEPENDS make_example
                   COMMAND make_example "${PROJECT_BINARY_DIR}/example.onnx")
add_custom_target(example_model DEPENDS "${PROJECT_BINARY_DIR}/example.onnx")
set_target_properties(make_example PROPERTIES EXCLUDE_FROM_ALL ON)
