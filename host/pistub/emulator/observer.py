"""The interface through which a caller observes an emulated board."""

import sys
from typing import NamedTuple


class Access(NamedTuple):
    """One access to a peripheral register."""

    is_write: bool
    offset: int  # from the peripheral base
    value: int
    size: int


class Observer:
    """Subclasses override these methods, which run in the emulator's thread."""

    def filter_to_board(self, data: bytes) -> bytes:
        """Takes the bytes that the host sent, and returns those to deliver."""
        return data

    def filter_to_host(self, data: bytes) -> bytes:
        """Takes the bytes that the board sent, and returns those to deliver."""
        return data

    def on_led_change(self, is_lit: bool) -> None:
        pass

    def on_missing_device(self, message: str) -> None:
        """Called at the program's first access to each device that QEMU lacks."""
        print(message, file=sys.stderr, flush=True)

    def on_access(self, access: Access) -> None:
        """Called only if the emulator was created with trace=True."""
