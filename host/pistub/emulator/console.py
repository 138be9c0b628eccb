"""The terminal of `pistub emulate`, which may be absent or have another foreground."""

import os
import select
from contextlib import suppress

STDIN_FD, STDOUT_FD = 0, 1
READ_SIZE = 4096
TERMINAL_UPDATE_SECONDS, LOG_UPDATE_SECONDS = 0.05, 1.0
STATUS_WIDTH = 28
SAVE_CURSOR, RESTORE_CURSOR, CLEAR_LINE = "\x1b7", "\x1b8", "\r\x1b[K"


def is_foreground(fd: int) -> bool:
    """Whether fd is the controlling terminal, and this process its foreground job."""
    try:
        return os.tcgetpgrp(fd) == os.getpgrp()
    except OSError:
        return False


class Console:
    """Shows a status: in place on a terminal, and otherwise a line for each change."""

    def __init__(self) -> None:
        self._status = ""
        self._is_status_drawn = False

    def get_update_seconds(self) -> float:
        is_terminal = is_foreground(STDOUT_FD)
        return TERMINAL_UPDATE_SECONDS if is_terminal else LOG_UPDATE_SECONDS

    def get_input_fds(self) -> list[int]:
        return [STDIN_FD] if is_foreground(STDIN_FD) else []

    def read_line(self) -> str | None:
        """Returns None at the end of the input."""
        self._is_status_drawn = False  # Enter has moved the cursor
        try:
            data = os.read(STDIN_FD, READ_SIZE)
        except OSError:  # the job has just moved to the background
            return ""
        return data.decode(errors="replace") if data else None

    def print_message(self, text: str) -> None:
        self.clear_status()
        self._write(text + "\n")

    def clear_status(self) -> None:
        if self._is_status_drawn and is_foreground(STDOUT_FD):
            self._write(CLEAR_LINE)
        self._status, self._is_status_drawn = "", False

    def show_status(self, status: str, change_count: int) -> None:
        """change_count is the number of the LED's changes since the last call."""
        label = f"[{status}]".ljust(STATUS_WIDTH)
        if not is_foreground(STDOUT_FD):
            self._is_status_drawn = False
            if change_count > 1:
                self._write(f"[{status}, after {change_count} changes]\n")
            elif status != self._status:
                self._write(f"[{status}]\n")
        elif not self._is_status_drawn:
            self._is_status_drawn = True
            self._write(label)
        elif status != self._status:  # typed text may follow the label
            self._write(f"{SAVE_CURSOR}\r{label}{RESTORE_CURSOR}")
        self._status = status

    def _write(self, text: str) -> None:
        """Discards the text if the reader is gone, or has let its pipe fill up."""
        with suppress(OSError):
            if select.select([], [STDOUT_FD], [], 0)[1]:
                os.write(STDOUT_FD, os.fsencode(text))
