add_library(wrong_rewrites MODULE plugin/wrong_rewrites.cpp)
target_link_libraries(wrong_rewrites PRIVATE tilecheck::tilecheck)
set_target_properties(wrong_rewrites PROPERTIES PREFIX "" LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/plugins")
add_dependencies(faults_unit_tests wrong_rewrites)
