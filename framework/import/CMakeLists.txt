tilecheck_layer(import USES session profile)
