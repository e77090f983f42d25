find_package(dnnl CONFIG REQUIRED)
find_path(TILECHECK_KISSFFT kissfft/kissfft.hh REQUIRED DOC "KISS FFT's headers, from the package libkissfft-dev")
# The loops of these are worth the time that -O3 takes to vectorise them.
set(loop_sources vector_math.cpp reference.cpp strided.cpp ops/binary.cpp ops/normalise.cpp ops/quantise.cpp
                 ops/reduce.cpp ops/unary.cpp)

# oneDNN runs on GNU OpenMP. Naming the library works with clang too, which has no omp.h.
tilecheck_layer(kernels USES core graph LINKS DNNL::dnnl -l:libgomp.so.1 EXCEPT ${loop_sources})
target_include_directories(tilecheck_kernels SYSTEM PRIVATE "${TILECHECK_KISSFFT}")
tilecheck_objects(tilecheck_loops ${loop_sources})
target_link_libraries(tilecheck_loops PRIVATE tilecheck_kernels_headers)
target_compile_options(tilecheck_loops PRIVATE $<$<CONFIG:Release>:-O3>)
foreach(target IN ITEMS tilecheck_kernels tilecheck_loops)
  target_compile_options(${target} PRIVATE -fno-trapping-math -fno-math-errno)
endforeach()
