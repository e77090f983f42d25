tilecheck_layer(views USES history device_sim COLD)
