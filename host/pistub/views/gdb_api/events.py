"""Connects listeners to GDB's events without losing a Ctrl-C."""

from collections.abc import Callable
from typing import Any

import gdb

Listener = Callable[[object], None]

# GDB discards an exception that a listener raises, so `rpi live` polls this list.
pending_interrupts: list[KeyboardInterrupt] = []


def add_listener(registry: Any, listener: Listener) -> None:
    def call_listener(event: object = None) -> None:
        try:
            listener(event)
        except KeyboardInterrupt as interrupt:
            pending_interrupts.append(interrupt)

    registry.connect(call_listener)


def add_stop_listener(listener: Listener) -> None:
    """Calls listener at each stop, except at a breakpoint that has commands.

    The listener's first gdb.execute would run those commands, and a `continue`
    among them would resume the program while GDB is still reporting the stop.
    """

    def filter_stop(event: object) -> None:
        breakpoints = getattr(event, "breakpoints", ())
        if not any(each.is_valid() and each.commands for each in breakpoints):
            listener(event)

    add_listener(gdb.events.stop, filter_stop)
