tilecheck_layer(graph USES core report)
