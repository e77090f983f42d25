# tilecheck_unity(TARGET)
#
# Compiles the target's sources as one unit for each folder. Most of a small file's cost is the headers and templates
# that it shares with its neighbours, so this takes well under half the time. In return, two files of one folder may
# not give the same name to different things, even in an anonymous namespace.
option(TILECHECK_UNITY "Compile each folder of tilecheck as one unit" ON)

function(tilecheck_unity target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${TILECHECK_UNITY} UNITY_BUILD_MODE GROUP)
  get_target_property(sources ${target} SOURCES)
  foreach(source IN LISTS sources)
    get_filename_component(folder "${source}" ABSOLUTE)
    get_filename_component(folder "${folder}" DIRECTORY)
    file(RELATIVE_PATH group "${PROJECT_SOURCE_DIR}" "${folder}")
    string(MAKE_C_IDENTIFIER "${group}" group)
    set_source_files_properties("${source}" PROPERTIES UNITY_GROUP ${group})
  endforeach()
endfunction()
