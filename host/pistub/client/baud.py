"""Baud rate negotiation: raises the rate for large transfers, and lowers it after.

The CRC of each frame shows whether a rate works. When frames fail, both ends return
to the default rate independently, and the failed rate is not tried again.
"""

import time

from pistub.client.connection import Connection
from pistub.client.serial_port import DEFAULT_BAUD_RATE, read_driver_baud_rate
from pistub.rsp.packets import OK
from pistub.rsp.stub_info import STUB_INFO_REQUEST

# The last is the maximum for a UART clock of 3 MHz.
BAUD_RATES = (3_000_000, 1_500_000, 921_600, 460_800, 230_400, 187_500)
BAUD_RATE_TOLERANCE = 0.02
MIN_TRANSFER_SIZE = 2000  # in bytes; saves more time than two rate changes take
IDLE_TIMEOUT_SECONDS = 0.15  # the rate stays raised in case the transfer continues
# A raised rate expires in the stub 0.4 s after its last reply. These bracket that time.
RATE_VALID_SECONDS, RATE_EXPIRED_SECONDS = 0.3, 0.5


def make_baud_request(rate: int) -> bytes:
    return b"Qpistub.baud:%x" % rate


class BaudNegotiator:
    """Sends requests on `connection`, each at the best rate for its size."""

    def __init__(self, connection: Connection, is_adjustable: bool) -> None:
        self._connection = connection
        self._port = connection.port
        self._candidate_rates = list(BAUD_RATES) if is_adjustable else []
        self._verified_rate = 0
        self._last_request_time = 0.0

    def send_request(self, payload: bytes, reply_size: int = 0) -> bytes:
        connection = self._connection
        self._handle_expiry()
        if len(payload) + reply_size >= MIN_TRANSFER_SIZE:
            self._raise_rate()
        was_raised = connection.is_rate_raised
        busy_timeout_count = connection.busy_timeout_count
        reply = connection.send_request(payload)
        was_busy = connection.busy_timeout_count != busy_timeout_count
        if was_raised and not connection.is_rate_raised and not was_busy:
            del self._candidate_rates[0]
        self._last_request_time = time.monotonic()
        return reply

    def lower_rate(self) -> None:
        self._handle_expiry()
        if self._connection.is_rate_raised:
            self._change_rate(DEFAULT_BAUD_RATE)

    def lower_rate_if_idle(self) -> None:
        if time.monotonic() - self._last_request_time > IDLE_TIMEOUT_SECONDS:
            self.lower_rate()

    def _handle_expiry(self) -> None:
        """Returns to the default rate if the stub may have, as after a host delay."""
        idle_seconds = time.monotonic() - self._connection.last_received_time
        if self._connection.is_rate_raised and idle_seconds > RATE_VALID_SECONDS:
            time.sleep(max(0, RATE_EXPIRED_SECONDS - idle_seconds))
            self._port.baudrate = DEFAULT_BAUD_RATE

    def _raise_rate(self) -> None:
        while self._candidate_rates and not self._connection.is_rate_raised:
            rate = self._candidate_rates[0]
            if rate == self._verified_rate:
                self._change_rate(rate)
            elif self._is_supported_by_adapter(rate) and self._change_rate(rate):
                # A short request, so that a failure is quick.
                self._connection.send_request(STUB_INFO_REQUEST)
            if self._connection.is_rate_raised:
                self._verified_rate = rate
            else:
                del self._candidate_rates[0]

    def _is_supported_by_adapter(self, rate: int) -> bool:
        """Tries `rate` on the adapter alone, which needs no timeout to fail."""
        try:
            self._port.baudrate = rate
            actual_rate = read_driver_baud_rate(self._port) or rate
            return abs(actual_rate - rate) <= rate * BAUD_RATE_TOLERANCE
        except (ValueError, OSError):
            return False
        finally:
            self._port.baudrate = DEFAULT_BAUD_RATE

    def _change_rate(self, rate: int) -> bool:
        if self._connection.send_request(make_baud_request(rate)) != OK:
            return False
        try:
            self._port.baudrate = rate
        except (ValueError, OSError):
            self._port.baudrate = DEFAULT_BAUD_RATE  # the stub's rate will expire
            return False
        return True
