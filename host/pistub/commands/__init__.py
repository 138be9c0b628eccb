"""The `rpi` commands. host/gdbinit.py imports the modules that register them."""
