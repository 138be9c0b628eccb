"""Talks to the stub over a serial port, with no GDB."""
