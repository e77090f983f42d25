tilecheck_layer(device_sim USES core report graph kernels model passes device)
