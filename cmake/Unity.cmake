# tilecheck_unity(TARGET)
#
# Compiles the target's sources as one unit. Most of a small file's cost is the headers and templates that it shares
# with its neighbours, so this takes well under half the time. In return, two files of one target may not give the same
# name to different things, even in an anonymous namespace.
option(TILECHECK_UNITY "Compile each layer of tilecheck as one unit" ON)

function(tilecheck_unity target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${TILECHECK_UNITY} UNITY_BUILD_BATCH_SIZE 0)
endfunction()
