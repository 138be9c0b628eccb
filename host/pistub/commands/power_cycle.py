"""`rpi power-cycle`, and GDB's end of the control socket of `pistub debug`'s board."""

import os
import socket
from contextlib import suppress

import gdb

from pistub.commands.emulated_led import EmulatorDisplay
from pistub.commands.registry import command
from pistub.views.gdb_api.inferior import get_gdb_connection

OTHER_BOARD_ERROR = """\
GDB can power-cycle only a board that `pistub debug` has emulated for it.
On a real board, unplug its power and plug it in again. Under `pistub emulate`, type
r and Enter on its terminal."""

_display: EmulatorDisplay | None = None
_port = ""


def attach_emulator(control_fd: int, port: str) -> None:
    """`pistub debug` calls this with the descriptor that GDB has inherited."""
    global _display, _port
    os.set_inheritable(control_fd, False)
    _display, _port = EmulatorDisplay(socket.socket(fileno=control_fd)), port
    _display.start()


@command("rpi power-cycle")
def power_cycle_board(argument: str) -> None:
    """Turn the emulated board off and on, and connect to it again.

    Usage: rpi power-cycle
    RAM is lost, and the board starts the kernel on its card. Breakpoints are kept.
    If `continue` ignores Ctrl-C, press Ctrl-C again and answer y to get the prompt.
    """
    if argument:
        raise gdb.GdbError("rpi power-cycle takes no argument.")
    connection = get_gdb_connection()
    if not _display or (connection and _port not in connection.details.split()):
        raise gdb.GdbError(OTHER_BOARD_ERROR)
    if connection:
        with suppress(gdb.error):  # the stub may be unresponsive
            gdb.execute("disconnect", to_string=True)
    with _display.power_cycle():
        # The program's symbols do not describe where the card's kernel stops.
        gdb.execute(f"with suppress-cli-notifications on -- rpi connect {_port}")
    print("The board has rebooted into the kernel on its card. Next: rpi load")
