tilecheck_layer(check USES import COLD)
