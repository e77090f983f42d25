find_package(dnnl CONFIG REQUIRED)
# oneDNN runs on GNU OpenMP. Naming the library works with clang too, which has no omp.h.
tilecheck_layer(kernels USES core graph LINKS DNNL::dnnl -l:libgomp.so.1)
target_compile_options(tilecheck_kernels PRIVATE -fno-trapping-math -fno-math-errno)
set_source_files_properties(vector_math.cpp reference.cpp strided.cpp ops/binary.cpp ops/normalise.cpp ops/quantise.cpp
                            ops/reduce.cpp ops/unary.cpp PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-O3>)
