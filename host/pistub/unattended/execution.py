"""The event loop of a running program: input, file calls, the timeout and Ctrl-C."""

import math
import select
import time
from collections.abc import Callable

from pistub.client.baud import BaudNegotiator
from pistub.client.connection import (
    ACK_TIMEOUT_SECONDS,
    POLL_SECONDS,
    BoardTimeoutError,
    Connection,
)
from pistub.proxy.interrupt_request import InterruptRequest
from pistub.unattended.file_io import INTERRUPTED_REPLY, FileIo
from pistub.unattended.program_input import ProgramInput


class Execution:
    def __init__(
        self,
        connection: Connection,
        baud: BaudNegotiator,
        program_input: ProgramInput,
        file_io: FileIo,
        timeout: float | None,
        should_stop: Callable[[], bool],
    ) -> None:
        self._connection, self._baud = connection, baud
        self._input, self._file_io = program_input, file_io
        self._deadline = time.monotonic() + (math.inf if timeout is None else timeout)
        self._should_stop = should_stop

    @property
    def has_timed_out(self) -> bool:
        return time.monotonic() >= self._deadline

    def run_until_stop(self, request: bytes) -> bytes:
        """Sends a request that resumes the program, and returns the stop reply."""
        while (reply := self._run_until_reply(request)).startswith(b"F"):
            request = self._serve_file_call(reply)
        return reply

    def _must_stop(self) -> bool:
        return self.has_timed_out or self._should_stop()

    def _run_until_reply(self, request: bytes) -> bytes:
        connection, uart_queue = self._connection, self._input.uart_queue
        interrupt = None
        self._baud.lower_rate()
        uart_queue.transmit()  # while the program cannot read the request
        connection.start_request(request, resumes_program=True)
        ack_deadline = time.monotonic() + ACK_TIMEOUT_SECONDS
        while True:
            self._wait_for_event()
            if (reply := connection.poll()) is not None:
                uart_queue.handle_stop()
                return reply
            if not connection.is_acknowledged and time.monotonic() > ack_deadline:
                raise BoardTimeoutError("The board does not respond.")
            if self._must_stop() and not interrupt:  # always polls should_stop
                interrupt = InterruptRequest(connection, uart_queue)
            if not interrupt:
                uart_queue.transmit()
            elif interrupt.has_timed_out:
                raise BoardTimeoutError("The board does not respond to Ctrl-C.")
            else:
                interrupt.transmit()

    def _serve_file_call(self, call: bytes) -> bytes:
        """Returns the F packet. The board is stopped while a read waits for input."""
        while not self._must_stop():
            if (reply := self._file_io.handle_call(call)) is not None:
                return reply
            self._wait_for_event()
            self._connection.poll()  # raises if the board reboots or the port fails
        return INTERRUPTED_REPLY

    def _wait_for_event(self) -> None:
        descriptors = [self._connection.port.fileno()]
        if (input_fd := self._input.get_descriptor_to_poll()) is not None:
            descriptors.append(input_fd)
        if input_fd in select.select(descriptors, [], [], POLL_SECONDS)[0]:
            self._input.read_descriptor()
