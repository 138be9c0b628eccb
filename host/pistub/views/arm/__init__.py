"""Decodes Arm instructions and status registers. Nothing here imports gdb."""
