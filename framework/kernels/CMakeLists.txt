find_path(TILECHECK_KISSFFT kissfft/kissfft.hh REQUIRED DOC "KISS FFT's headers, from the package libkissfft-dev")
# The loops of these are worth the time that -O3 takes to vectorise them.
set(loop_sources reference.cpp strided.cpp ops/binary.cpp ops/normalise.cpp ops/quantise.cpp ops/recurrent.cpp
                 ops/reduce.cpp ops/unary.cpp)
file(GLOB simd_sources CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" simd/*.cpp)

# Naming GNU OpenMP's library works with clang too, which has no omp.h.
tilecheck_layer(kernels USES core graph LINKS -l:libgomp.so.1 EXCEPT ${loop_sources} ${simd_sources})
target_include_directories(tilecheck_kernels SYSTEM PRIVATE "${TILECHECK_KISSFFT}")
tilecheck_objects(tilecheck_loops ${loop_sources})
target_link_libraries(tilecheck_loops PRIVATE tilecheck_kernels_headers)
target_compile_options(tilecheck_loops PRIVATE $<$<CONFIG:Release>:-O3>)
foreach(target IN ITEMS tilecheck_kernels tilecheck_loops)
  target_compile_options(${target} PRIVATE -fno-trapping-math -fno-math-errno)
endforeach()

# The routines for one kind of processor. routines.cpp checks that it has what the flags ask for.
function(tilecheck_vector_set name)
  tilecheck_objects(tilecheck_${name} ${simd_sources})
  target_link_libraries(tilecheck_${name} PRIVATE tilecheck_kernels_headers)
  target_compile_definitions(tilecheck_${name} PRIVATE VECTOR_SET=${name})
  target_compile_options(tilecheck_${name} PRIVATE -O2 -ffp-contract=fast -fno-trapping-math ${ARGN})
  if(TILECHECK_SANITIZE)  # Counting the branches of these loops teaches a fuzzer nothing, and takes long.
    target_compile_options(tilecheck_${name} PRIVATE -fno-sanitize=fuzzer-no-link,pointer-overflow)
  endif()
endfunction()

tilecheck_vector_set(portable)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  tilecheck_vector_set(avx2 -mavx2 -mfma)
  tilecheck_vector_set(avx512 -mavx512f -mavx512bw -mfma)
  tilecheck_vector_set(avx512vnni -mavx512f -mavx512bw -mavx512vnni -mfma)
endif()
