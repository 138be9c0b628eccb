"""Sends Ctrl-C, and retransmits it until the program stops."""

import time

from pistub.client.connection import Connection
from pistub.proxy.input_queue import InputQueue
from pistub.rsp.framing import INTERRUPT

RETRY_SECONDS = 0.25
RESPONSE_TIMEOUT_SECONDS = 4.0
INPUT_IN_FLIGHT_SECONDS = 1.0


class InterruptRequest:
    def __init__(self, connection: Connection, input_queue: InputQueue) -> None:
        self._connection, self._input_queue = connection, input_queue
        self._start_time = self._retry_time = time.monotonic()

    @property
    def has_timed_out(self) -> bool:
        return time.monotonic() > self._start_time + RESPONSE_TIMEOUT_SECONDS

    def transmit(self) -> None:
        """Call it repeatedly while the program runs, instead of sending input."""
        now = time.monotonic()
        # A program that is reading a block of input could read the Ctrl-C after it too.
        must_wait = not self._connection.is_acknowledged or (
            self._connection.is_uart_shared
            and self._input_queue.is_prompt_expected
            and now <= self._start_time + INPUT_IN_FLIGHT_SECONDS
        )
        if now >= self._retry_time and not must_wait:
            self._connection.write(INTERRUPT)
            self._retry_time = now + RETRY_SECONDS
