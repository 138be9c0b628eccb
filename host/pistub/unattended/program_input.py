"""The program's input. It goes to the UART until semihosting first reads it."""

import os

from pistub.client.connection import Connection
from pistub.proxy.input_queue import InputQueue

READ_AHEAD_SIZE = 4096
VIRTUAL_FIFO_SIZE = 16  # the stub fills it even if the program never reads its UART


class ProgramInput:
    """Holds what append() gets, followed by what can be read from `descriptor`."""

    def __init__(self, connection: Connection) -> None:
        self.descriptor: int | None = None  # None at the end of the input
        self.uart_queue = InputQueue(connection)
        self._connection = connection
        # The stub's report of a reset may come after new input has been queued.
        connection.on_input_reset = lambda: None
        self.clear()

    def clear(self) -> None:
        self.uart_queue.clear()
        self._semihosting_data: bytearray | None = None  # until the first read
        self._first_bytes = b""
        self._appended_size = 0

    def append(self, data: bytes) -> None:
        if self._semihosting_data is not None:
            self._semihosting_data += data
            return
        self._first_bytes = (self._first_bytes + data)[:VIRTUAL_FIFO_SIZE]
        self._appended_size += len(data)
        self.uart_queue.append(data)

    def get_descriptor_to_poll(self) -> int | None:
        queued_size = len(self._semihosting_data or self.uart_queue.data)
        return self.descriptor if queued_size < READ_AHEAD_SIZE else None

    def read_descriptor(self) -> None:
        assert self.descriptor is not None
        try:
            data = os.read(self.descriptor, READ_AHEAD_SIZE)
        except BlockingIOError:
            return
        except OSError:  # such as the terminal, for a background job
            data = b""
        self.append(data)
        if not data:
            self.descriptor = None

    def read_for_semihosting(self, size: int) -> bytes | None:
        """Returns b"" at the end of the input, or None if more may yet arrive."""
        if self._semihosting_data is None:
            self._semihosting_data = bytearray(self._withdraw_uart_input())
        if size and not self._semihosting_data and self.descriptor is not None:
            return None
        data = bytes(self._semihosting_data[:size])
        del self._semihosting_data[:size]
        return data

    def _withdraw_uart_input(self) -> bytes:
        """Includes the bytes that may be waiting in a virtual UART's FIFO."""
        data = bytes(self.uart_queue.data)
        self.uart_queue.clear()
        sent_size = self._appended_size - len(data)
        if self._connection.is_uart_shared or sent_size > VIRTUAL_FIFO_SIZE:
            return data
        return self._first_bytes[:sent_size] + data
