# They see only the public headers, as a user's plug-in does.
foreach(name IN ITEMS replace_relu_with_neg scaled_square)
  add_library(${name} MODULE ${name}.cpp)
  target_link_libraries(${name} PRIVATE tilecheck::tilecheck)
  set_target_properties(${name} PROPERTIES PREFIX "" LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/plugins")
  add_dependencies(tilecheck_command ${name})
endforeach()
