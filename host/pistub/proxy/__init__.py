"""The RSP proxy: the process that `rpi connect` puts between GDB and the port."""
