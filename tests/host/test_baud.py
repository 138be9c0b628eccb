"""Baud rate negotiation, on a model of an adapter: QEMU's UART has no baud rate."""

import os

import pytest
import serial

from pistub.client import baud, connection
from pistub.client.baud import BaudNegotiator
from pistub.client.serial_port import (
    DEFAULT_BAUD_RATE,
    open_port,
    read_driver_baud_rate,
)
from pistub.rsp import framing

MAX_RATE = 3_000_000


class FakeClock:
    """Replaces the modules `time` and `select`, so that waiting takes no real time."""

    def __init__(self):
        self.now = 100.0

    def monotonic(self):
        return self.now

    def sleep(self, seconds):
        self.now += seconds

    def select(self, readers, writers, errors, timeout):
        self.sleep(timeout)


class FakePort:
    """An adapter, a cable and a stub. Bytes pass only if both ends use one rate."""

    RATE_EXPIRY_SECONDS = 0.4

    def __init__(self, clock):
        self.clock = clock
        self._baudrate = self.stub_rate = DEFAULT_BAUD_RATE
        self.max_accepted_rate = MAX_RATE  # the driver refuses a higher one
        self.max_driver_rate = MAX_RATE  # the driver silently clamps a higher one
        self.max_cable_rate = MAX_RATE  # a higher one loses every frame
        self.request_seconds = 0  # how long the stub takes for a large request
        self.corrupt_reply = bytes
        self.large_request_rates = []
        self.lost_request_count = 0
        self._last_reply_time = 0
        self._last_frame = None
        self._output = []  # (time, rate, bytes) from the stub

    @property
    def baudrate(self):
        return self._baudrate

    @baudrate.setter
    def baudrate(self, rate):
        if rate > self.max_accepted_rate:
            raise ValueError(rate)
        self._baudrate = rate

    def get_driver_rate(self):
        return min(self.baudrate, self.max_driver_rate)

    def write(self, frame):
        now, rate = self.clock.now, self.get_driver_rate()
        if now > self._last_reply_time + self.RATE_EXPIRY_SECONDS:
            self.stub_rate = DEFAULT_BAUD_RATE
        is_busy = now < self._last_reply_time
        if is_busy or rate != self.stub_rate or rate > self.max_cable_rate:
            self.lost_request_count += 1
            return
        [request] = framing.FrameParser().feed(frame)
        reply = framing.encode_crc_frame(b"OK", request.sequence)
        self._last_reply_time = now
        if request.payload == b"X" and frame != self._last_frame:
            self.large_request_rates.append(rate)
            self._last_reply_time += self.request_seconds
            reply = self.corrupt_reply(reply)
        self._last_frame = frame
        self._output += [(now, rate, b"+"), (self._last_reply_time, rate, reply)]
        if request.payload.startswith(b"Qpistub.baud:"):
            self.stub_rate = int(request.payload.split(b":")[1], 16)

    def read(self, size):
        data = b""
        while self._output and self._output[0][0] <= self.clock.now:
            _, rate, sent = self._output.pop(0)
            data += sent if rate == self.get_driver_rate() else b""
        return data


@pytest.fixture
def port(monkeypatch):
    clock = FakeClock()
    monkeypatch.setattr(connection, "time", clock)
    monkeypatch.setattr(connection, "select", clock)
    monkeypatch.setattr(baud, "time", clock)
    monkeypatch.setattr(baud, "read_driver_baud_rate", FakePort.get_driver_rate)
    return FakePort(clock)


def send_large_requests(port, pause_seconds=0):
    """Returns the rate at which the stub received each of three requests."""
    negotiator = BaudNegotiator(connection.Connection(port), is_adjustable=True)
    for _ in range(3):
        assert negotiator.send_request(b"X", reply_size=4000) == b"OK"
        port.clock.sleep(pause_seconds)
    negotiator.lower_rate()
    return port.large_request_rates


@pytest.mark.parametrize(
    "max_cable_rate, max_accepted_rate, expected_rate",
    [
        (MAX_RATE, MAX_RATE, MAX_RATE),
        (1_000_000, MAX_RATE, 921_600),
        (MAX_RATE, 460_800, 460_800),
        (DEFAULT_BAUD_RATE, MAX_RATE, DEFAULT_BAUD_RATE),
    ],
)
def test_highest_working_rate_is_used_and_then_lowered(
    port, max_cable_rate, max_accepted_rate, expected_rate
):
    port.max_cable_rate, port.max_accepted_rate = max_cable_rate, max_accepted_rate
    assert send_large_requests(port) == [expected_rate] * 3
    assert port.baudrate == port.stub_rate == DEFAULT_BAUD_RATE


def test_clamped_rate_is_skipped_without_a_timeout(port):
    port.max_driver_rate = 1_000_000
    assert send_large_requests(port) == [921_600] * 3
    assert port.lost_request_count == 0


@pytest.mark.parametrize("seconds", [0.7, 3, 20])
def test_slow_acknowledged_request_keeps_the_rate(port, seconds):
    port.request_seconds = seconds
    assert send_large_requests(port) == [MAX_RATE] * 3
    assert port.lost_request_count == 0 or seconds > connection.BUSY_TIMEOUT_SECONDS


@pytest.mark.parametrize("seconds", [0.2, 0.35, 0.45, 2])
def test_host_delay_keeps_the_rate(port, seconds):
    assert send_large_requests(port, pause_seconds=seconds) == [MAX_RATE] * 3
    assert port.lost_request_count == 0


@pytest.mark.parametrize("part", [slice(-2), slice(1, None)], ids=["end", "start"])
def test_truncated_reply_lowers_the_rate_promptly(port, part):
    port.corrupt_reply = lambda reply: reply[part]
    start_time = port.clock.now
    assert send_large_requests(port) == [MAX_RATE, 1_500_000, 921_600]
    assert port.clock.now - start_time < connection.BUSY_TIMEOUT_SECONDS


def test_timeout_names_the_request_and_the_port(port):
    port.name, port.max_cable_rate = "/dev/ttyUSB7", 0
    message = "No reply to m8000,4 on /dev/ttyUSB7 within 10 s"
    with pytest.raises(connection.BoardTimeoutError, match=message):
        connection.Connection(port).send_request(b"m8000,4")


@pytest.mark.parametrize("rate", [921_600, 187_500])
def test_driver_baud_rate_is_read_from_the_terminal(cleanup, rate):
    _, terminal = (cleanup(os.fdopen(fd, "rb")) for fd in os.openpty())
    port = cleanup(open_port(os.ttyname(terminal.fileno())))
    with serial.Serial(port.port, rate):  # changes the rate without port's knowledge
        assert read_driver_baud_rate(port) == rate
    assert port.baudrate == DEFAULT_BAUD_RATE
