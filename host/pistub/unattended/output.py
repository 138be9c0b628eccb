"""Writes the program's text in order, in a thread of its own.

A slow reader must not block the connection: the stub discards output that the host
does not acknowledge in time.
"""

import os
import select
import threading
from collections import deque

MAX_BUFFERED_SIZE = 1 << 16  # beyond this, the caller stops the program
STDOUT_FD, STDERR_FD = 1, 2


class Output:
    def __init__(self) -> None:
        self.error: OSError | None = None  # of a write to standard output
        self._blocks: deque[tuple[int, bytes]] = deque()  # (descriptor, text)
        self._buffered_size = 0
        self._shares_file = os.path.sameopenfile(STDOUT_FD, STDERR_FD)
        self._is_stderr_line_open = False
        self._condition = threading.Condition()
        threading.Thread(target=self._write_blocks, daemon=True).start()

    @property
    def is_full(self) -> bool:
        return self._buffered_size > MAX_BUFFERED_SIZE

    def write_stdout(self, text: bytes) -> None:
        self._append(STDOUT_FD, text)

    def write_stderr(self, text: bytes) -> None:
        self._append(STDERR_FD, text)

    def begin_stderr_line(self) -> None:
        """Ends any unfinished line in the file of standard error."""
        with self._condition:
            if self._is_stderr_line_open:
                self.write_stderr(b"\n")

    def write_message(self, message: str) -> None:
        """Writes a line to standard error. Any thread may call it."""
        with self._condition:
            self.begin_stderr_line()
            self.write_stderr(os.fsencode(f"pistub: {message}\n"))

    def wait_until_empty(self, timeout: float | None = None) -> bool:
        with self._condition:
            return self._condition.wait_for(lambda: not self._blocks, timeout)

    def _append(self, descriptor: int, text: bytes) -> None:
        with self._condition:
            if descriptor == STDERR_FD or self._shares_file:
                self._is_stderr_line_open = not text.endswith(b"\n")
            self._blocks.append((descriptor, text))
            self._buffered_size += len(text)
            self._condition.notify_all()

    def _write_blocks(self) -> None:
        while True:
            with self._condition:
                self._condition.wait_for(lambda: self._blocks)
                descriptor, text = self._blocks[0]
            try:
                _write_all(descriptor, text)
            except OSError as error:
                if descriptor == STDOUT_FD:
                    self.error = error
            with self._condition:
                self._blocks.popleft()
                self._buffered_size -= len(text)
                self._condition.notify_all()


def _write_all(descriptor: int, data: bytes) -> None:
    while data:
        try:
            data = data[os.write(descriptor, data) :]
        except BlockingIOError:  # another process has made the file non-blocking
            select.select([], [descriptor], [])
