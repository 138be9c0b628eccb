"""The standard streams of a command that a script may start with some closed."""

import os
import sys

STDERR_FD = 2


def open_closed_streams() -> None:
    """Opens /dev/null on each, or the serial port could get its descriptor."""
    while (descriptor := os.open(os.devnull, os.O_RDWR)) <= STDERR_FD:
        os.set_inheritable(descriptor, True)
    os.close(descriptor)
    sys.stderr = sys.stderr or open(os.devnull, "w")
