tilecheck_layer(device USES core report graph kernels model passes)
