"""Runs the emulated board in a child process, so that the parent can exec GDB.

A control socket connects the two. The child sends the port's path, and then a byte for
each change of the LED (0 or 1) and lines of text to show. It answers POWER_CYCLE with
the same byte, and exits when the other end closes.
"""

import os
import socket
import sys
import threading
import traceback
from contextlib import suppress
from pathlib import Path

from pistub.boards import Board
from pistub.emulator.observer import Observer
from pistub.emulator.qemu import Emulator
from pistub.errors import UserError

POWER_CYCLE = b"\x02"


class SocketReporter(Observer):
    def __init__(self, control_socket: socket.socket, sends_messages: bool) -> None:
        self._control_socket = control_socket
        self._sends_messages = sends_messages
        self.is_enabled = False

    def on_led_change(self, is_lit: bool) -> None:
        if self.is_enabled:
            with suppress(OSError):  # GDB is busy or has exited
                self._control_socket.send(bytes([is_lit]), socket.MSG_DONTWAIT)

    def on_missing_device(self, message: str) -> None:
        if self._sends_messages:  # in a thread, since the board must not wait for GDB
            threading.Thread(target=self._send_line, args=[message]).start()
        else:
            super().on_missing_device(message)

    def _send_line(self, text: str) -> None:
        with suppress(OSError):
            self._control_socket.sendall(f"{text}\n".encode())


def start_emulator(
    board: Board, image: Path, sends_messages: bool = False
) -> tuple[str, socket.socket]:
    """Boots image. Returns (pty_path, control_socket); closing that stops QEMU.

    Unless sends_messages is set, a missing device is reported on standard error.
    """
    control_socket, child_socket = socket.socketpair()
    sys.stdout.flush()
    if os.fork() == 0:
        try:
            control_socket.close()
            os.setsid()  # so that the terminal's Ctrl-C does not reach it
            _run_emulator(board, image, child_socket, sends_messages)
        except UserError as error:
            print(error, file=sys.stderr)
        except Exception:
            traceback.print_exc()
        finally:
            os._exit(0)
    child_socket.close()
    pty_path = control_socket.makefile("rb", buffering=0).readline().decode().strip()
    if not pty_path:
        raise UserError(f"The emulated {board.model} did not start, as reported above.")
    return pty_path, control_socket


def _run_emulator(
    board: Board, image: Path, control_socket: socket.socket, sends_messages: bool
) -> None:
    reporter = SocketReporter(control_socket, sends_messages)
    with Emulator(board, image, reporter) as emulator, suppress(ConnectionError):
        emulator.wait_for_output()
        control_socket.sendall(f"{emulator.port}\n".encode())
        reporter.is_enabled = True
        while control_socket.recv(1) == POWER_CYCLE:
            emulator.power_cycle()
            emulator.wait_for_output()
            control_socket.sendall(POWER_CYCLE)
