"""Shows the emulated board's LED and messages, which arrive on its control socket."""

import atexit
import os
import signal
import socket
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import gdb

from pistub.emulator.background import POWER_CYCLE

UPDATE_SECONDS = 0.2
MAX_LINES_PER_UPDATE = 4
READ_SIZE = 1 << 20
STDOUT_FD = 1
LED_BYTES = b"\0\1"


class EmulatorDisplay:
    """Prints a line for each change or, in the TUI, a label in the top border.

    While the program runs, a thread writes directly to standard output, because
    GDB 13 crashes if it quits with a gdb.post_event still queued.
    """

    def __init__(self, control_socket: socket.socket) -> None:
        self._socket = control_socket
        self._lock = threading.Lock()
        self._is_running = False
        self._is_in_tui = False
        self._is_muted = False

    def start(self) -> None:
        self._receive()  # discard the stub's blinking from before GDB started
        gdb.events.cont.connect(self.on_resume)
        gdb.events.stop.connect(self.on_stop)
        gdb.events.before_prompt.connect(self.on_prompt)
        atexit.register(self.stop_emulator)
        # Only GDB's own thread may receive signals, and a new thread inherits the mask.
        mask = signal.pthread_sigmask(signal.SIG_BLOCK, signal.valid_signals())
        threading.Thread(target=self.update_periodically, daemon=True).start()
        signal.pthread_sigmask(signal.SIG_SETMASK, mask)

    @contextmanager
    def power_cycle(self) -> Iterator[None]:
        """Boots the board again, for the caller to connect to within the context."""
        with self._lock:
            self._receive()  # an interrupted call may have left its reply
            try:
                self._socket.sendall(POWER_CYCLE)
                while (data := self._socket.recv(1)) not in (POWER_CYCLE, b""):
                    pass
            except OSError:
                data = b""
            if not data:
                raise gdb.GdbError("The emulator has exited. Run `pistub debug` again.")
        self._is_muted = True
        try:
            yield
        finally:
            self._receive()  # the stub's blinking
            self._is_muted = False

    def on_resume(self, event: object) -> None:
        self._is_running = True

    def on_stop(self, event: object = None) -> None:
        self._is_running = False
        gdb.flush()
        self._update()

    def on_prompt(self) -> None:
        windows = gdb.execute("info win", to_string=True) or ""
        self._is_in_tui = "not active" not in windows
        self.on_stop()

    def update_periodically(self) -> None:
        while True:
            time.sleep(UPDATE_SECONDS)
            if self._is_running:
                self._update()

    def stop_emulator(self) -> None:
        """Returns once the emulator has exited."""
        with self._lock, suppress(OSError):
            self._socket.shutdown(socket.SHUT_WR)
            while self._socket.recv(READ_SIZE):
                pass

    def _receive(self) -> bytes:
        try:
            return self._socket.recv(READ_SIZE, socket.MSG_DONTWAIT)
        except OSError:
            return b""

    def _update(self) -> None:
        with self._lock, suppress(OSError):
            data = b"" if self._is_muted else self._receive()
            states = ["on" if byte else "off" for byte in data if byte in LED_BYTES]
            if states:
                os.write(STDOUT_FD, self._format_states(states).encode())
            if text := data.translate(None, LED_BYTES + POWER_CYCLE):
                self._show_message("\n" + text.decode())

    def _show_message(self, text: str) -> None:
        if self._is_in_tui:  # where a direct write would damage the windows
            gdb.post_event(lambda: print(text, end="", flush=True))
        else:
            os.write(STDOUT_FD, text.encode())

    def _format_states(self, states: list[str]) -> str:
        if self._is_in_tui:
            label = f"[LED {states[-1]:3}]"
            column = os.get_terminal_size().columns - len(label)
            return f"\x1b7\x1b[1;{column}H\x1b(B{label}\x1b8"  # cursor saved, restored
        if len(states) > MAX_LINES_PER_UPDATE:
            return f"[LED {states[-1]}, after {len(states)} changes]\n"
        return "".join(f"[LED {state}]\n" for state in states)
