tilecheck_layer(passes USES core report graph kernels model LINKS ${CMAKE_DL_LIBS})
