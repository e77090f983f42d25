tilecheck_layer(check USES report)
