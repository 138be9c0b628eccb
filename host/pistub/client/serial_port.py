"""Opens a serial device, or the HOST:PORT of a ser2net."""

import fcntl
import re
import socket
import struct
import sys
from contextlib import suppress

import serial

DEFAULT_BAUD_RATE = 115200

_TCGETS2 = 0x802C542A
_TERMIOS2_OUTPUT_SPEED = struct.Struct("40xI")


def is_network_port(port_name: str) -> bool:
    return re.fullmatch(r"[^/]*:\d+", port_name) is not None


def open_port(port_name: str) -> serial.Serial:
    """Opens the port exclusively, with non-blocking reads. Raises OSError."""
    if is_network_port(port_name):
        address = "localhost" + port_name if port_name.startswith(":") else port_name
        port = serial.serial_for_url(
            f"socket://{address}", DEFAULT_BAUD_RATE, timeout=0
        )
        with socket.fromfd(port.fileno(), socket.AF_INET, socket.SOCK_STREAM) as tcp:
            tcp.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        return port
    port = serial.Serial(port_name, DEFAULT_BAUD_RATE, timeout=0, exclusive=True)
    # An FTDI adapter buffers short replies for 16 ms. Others have no such timer.
    with suppress(ValueError, NotImplementedError):
        port.set_low_latency_mode(True)
    return port


def read_driver_baud_rate(port: serial.Serial) -> int | None:
    """Returns the rate that the driver chose, or None if the system does not report it.

    Linux's cp210x clamps or rounds a rate without an error, and reports it only here.
    """
    if sys.platform != "linux":
        return None
    try:
        termios2 = fcntl.ioctl(port, _TCGETS2, bytes(_TERMIOS2_OUTPUT_SPEED.size))
    except OSError:
        return None
    return int(_TERMIOS2_OUTPUT_SPEED.unpack(termios2)[0]) or None
