tilecheck_layer(report USES core)
