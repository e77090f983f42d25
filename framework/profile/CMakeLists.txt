tilecheck_layer(profile USES report)
