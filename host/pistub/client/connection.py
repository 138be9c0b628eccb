"""Reliable requests and replies over a serial port that may corrupt or lose bytes.

One request is outstanding at a time. It is retransmitted until the stub replies, and
its sequence number keeps the stub from executing it twice.
"""

import select
import time
from collections.abc import Callable

import serial

from pistub.client.output_window import OutputWindow
from pistub.client.serial_port import DEFAULT_BAUD_RATE
from pistub.errors import UserError
from pistub.rsp import framing
from pistub.rsp.console import Stream, decode_console_packet, get_console_stream
from pistub.rsp.framing import ACK, NAK, CorruptFrame, InputPrompt, Packet
from pistub.rsp.packets import get_packet_name

POLL_SECONDS = 0.05
ACK_TIMEOUT_SECONDS = 10.0
REPLY_TIMEOUT_SECONDS = 120.0  # once the request is acknowledged
MIN_RETRY_SECONDS, MAX_RETRY_SECONDS = 0.5, 4.0  # of silence before a retransmission
BUSY_TIMEOUT_SECONDS = 8.0  # of silence after an acknowledgement, at a raised rate
PARTIAL_FRAME_TIMEOUT_SECONDS = 1.0
SECONDS_PER_BYTE = 0.0004  # five times that of 115200 baud, for a network or QEMU
MAX_ATTEMPTS_AT_RAISED_RATE = 3
READ_SIZE = 1 << 16
TRACE_BATCH_PREFIX = b"Otrace:"
LINE_START_PACKET = b"Oline"


class BoardTimeoutError(UserError):
    """The stub did not reply in time."""


class BoardRebootError(Exception):
    """The stub has restarted, and has lost the outstanding request."""


class Connection:
    def __init__(self, port: serial.Serial) -> None:
        self.port = port
        self.on_program_output: Callable[[bytes], None] = lambda text: None
        self.on_console_text: Callable[[Stream, bytes], None] = (
            lambda stream, text: self.on_program_output(text)
        )
        self.on_input_prompt: Callable[[InputPrompt], None] = lambda prompt: None
        self.on_input_reset: Callable[[], None] = lambda: None
        self.on_line_start: Callable[[], None] = lambda: None  # precedes a message
        self.on_trace_batch: Callable[[bytes], None] = lambda batch: None
        self.is_uart_shared = True  # the program's own bytes arrive outside frames
        self.is_running = False  # the outstanding request resumed the program
        self.is_acknowledged = True
        self.last_received_time = 0.0
        self.busy_timeout_count = 0  # timeouts that the baud rate did not cause
        self._parser = framing.FrameParser(plain_packets=False)
        self._partial_frame_time = 0.0

        self._sequence = b""
        self._request_frame = b""  # empty once the reply has arrived
        self._stale_reply: bytes | None = None  # to an earlier request
        self._attempt_count = 0
        self._retry_seconds = MIN_RETRY_SECONDS
        self._retry_time = 0.0
        self._has_received_noise = False  # since the last transmission

        self._last_packet: Packet | None = None
        self._out_of_sequence_packet: Packet | None = None
        self._output_window = OutputWindow()

    @property
    def is_rate_raised(self) -> bool:
        return bool(self.port.baudrate != DEFAULT_BAUD_RATE)

    def send_request(
        self,
        payload: bytes,
        ack_timeout: float = ACK_TIMEOUT_SECONDS,
        stale_reply: bytes | None = None,
    ) -> bytes:
        """Sends payload, and waits for a reply other than stale_reply."""
        self.start_request(payload)
        self._stale_reply = stale_reply
        start_time = time.monotonic()
        while (reply := self.poll()) is None:
            timeout = REPLY_TIMEOUT_SECONDS if self.is_acknowledged else ack_timeout
            if time.monotonic() - start_time > timeout:
                raise BoardTimeoutError(
                    f"No reply to {get_packet_name(payload)} on {self.port.name}"
                    f" within {timeout:g} s."
                )
            select.select([self.port], [], [], POLL_SECONDS)
        return reply

    def start_request(self, payload: bytes, resumes_program: bool = False) -> None:
        """Sends payload without waiting. A later poll() returns the reply."""
        self.poll()  # nothing that was received before the request is its reply
        self._sequence = framing.increment_sequence(self._sequence)
        self._request_frame = framing.encode_crc_frame(payload, self._sequence)
        self.is_running, self.is_acknowledged = resumes_program, False
        self._attempt_count, self._stale_reply = 0, None
        self._output_window = OutputWindow()
        self._transmit()

    def write(self, data: bytes) -> None:
        self.port.write(data)

    def poll(self) -> bytes | None:
        """Handles received bytes and timeouts without waiting. Returns a reply once."""
        reply = None
        for token in self._read_tokens():
            if isinstance(token, CorruptFrame):
                self._handle_corrupt_frame(token.raw)
            elif isinstance(token, bytes):
                self._handle_unframed_bytes(token)
            elif isinstance(token, InputPrompt):
                self.on_input_prompt(token)
            elif token.sequence.islower():
                self._handle_output_frame(token)
            elif not self._handle_notification(token.payload):
                payload = self._handle_packet(token)
                reply = reply if payload is None else payload
        # The reply to an acknowledged resume has no deadline.
        has_deadline = not (self.is_running and self.is_acknowledged)
        if self._request_frame and has_deadline:
            if time.monotonic() > self._get_retry_time():
                self._handle_timeout()
        return reply

    # Receiving

    def _read_tokens(self) -> list[framing.Token]:
        now = time.monotonic()
        tokens = self._parser.feed(data := self.port.read(READ_SIZE))
        partial_frame = self._parser.partial_frame
        if data:
            self.last_received_time = now
        if len(partial_frame) <= len(data):
            self._partial_frame_time = now
        elif self.is_running and self.is_uart_shared and not data:
            if now > self._partial_frame_time + PARTIAL_FRAME_TIMEOUT_SECONDS:
                tokens.append(self._parser.flush())  # output that began like a frame
        if data and partial_frame and not self.is_running:
            self._restart_retry_timer()
        return tokens

    def _handle_notification(self, payload: bytes) -> bool:
        """Returns False if payload is not a notification."""
        if payload == b"boot":
            self._request_frame, self.is_running, self._last_packet = b"", False, None
            self.port.baudrate = DEFAULT_BAUD_RATE
            raise BoardRebootError("The board rebooted during a request.")
        if payload == b"busy":
            self.is_acknowledged = True
        elif payload == b"input:reset":
            self.on_input_reset()
        else:
            return False
        return True

    def _handle_output_frame(self, frame: Packet) -> None:
        if self.is_running:  # or the frame is for an earlier client
            self.is_acknowledged = True
            output, response = self._output_window.receive(frame)
            self.write(response)
            if output:
                self.on_program_output(output)

    def _handle_packet(self, packet: Packet) -> bytes | None:
        """Returns the payload if packet is the reply to the outstanding request."""
        payload = packet.payload
        if self._is_program_output(packet):
            self._out_of_sequence_packet = packet
            self.on_program_output(framing.encode_crc_frame(payload, packet.sequence))
            return None
        console_text = decode_console_packet(payload)
        is_duplicate, self._last_packet = packet == self._last_packet, packet
        if console_text or self.is_running or is_duplicate:
            self.write(ACK)
        self._restart_retry_timer()
        if is_duplicate or not self._request_frame or payload == self._stale_reply:
            return None
        self.is_acknowledged = True
        if console_text:
            self.on_console_text(get_console_stream(payload), console_text)
            return None
        if payload.startswith(TRACE_BATCH_PREFIX):
            self.on_trace_batch(payload.removeprefix(TRACE_BATCH_PREFIX))
            return None
        if payload == LINE_START_PACKET:
            self.on_line_start()
            return None
        self._request_frame, self.is_running = b"", False
        self._retry_seconds = max(MIN_RETRY_SECONDS, self._retry_seconds * 3 / 4)
        return payload

    def _is_program_output(self, packet: Packet) -> bool:
        """A frame that is out of sequence is the program's, unless it arrives twice."""
        if packet in (self._last_packet, self._out_of_sequence_packet):
            return False
        return self._may_be_program_output(packet.sequence)

    def _may_be_program_output(self, sequence: bytes) -> bool:
        is_possible = self.is_running and self.is_uart_shared
        return is_possible and not self._is_in_sequence(sequence)

    def _is_in_sequence(self, sequence: bytes) -> bool:
        last = self._last_packet
        return last is None or sequence == framing.increment_sequence(last.sequence)

    def _handle_corrupt_frame(self, raw: bytes) -> None:
        sequence = raw[1:2]
        if self._may_be_program_output(sequence):
            self.on_program_output(raw)
        elif sequence.islower() and self.is_running:
            self.write(self._output_window.receive_corrupt(sequence))
        elif self._request_frame:
            self._has_received_noise = True
            self._count_attempt()
            self.write(NAK)

    def _handle_unframed_bytes(self, data: bytes) -> None:
        if self._request_frame and not self.is_acknowledged:
            if data == NAK:
                self._transmit()
                return
            # Output of a program that was already running may precede the ACK.
            before, ack, after = data.partition(ACK)
            self.is_acknowledged, data = bool(ack), before + after
        self._has_received_noise |= bool(data)
        if self.is_running and self.is_uart_shared and data:
            self.on_program_output(data)

    # Transmitting

    def _transmit(self) -> None:
        self._has_received_noise = False
        self._count_attempt()
        self.write(self._request_frame)
        self._restart_retry_timer()

    def _count_attempt(self) -> None:
        self._attempt_count += 1
        if self._attempt_count > MAX_ATTEMPTS_AT_RAISED_RATE and self.is_rate_raised:
            self.port.baudrate = DEFAULT_BAUD_RATE

    def _restart_retry_timer(self) -> None:
        transmit_seconds = len(self._request_frame) * SECONDS_PER_BYTE
        self._retry_time = time.monotonic() + transmit_seconds + self._retry_seconds

    def _get_retry_time(self) -> float:
        # A busy stub keeps a raised rate, and will reply at it.
        if self.is_rate_raised and self._is_stub_busy():
            return self._retry_time + BUSY_TIMEOUT_SECONDS
        return self._retry_time

    def _is_stub_busy(self) -> bool:
        """Whether the request arrived, and nothing since suggests a corrupt reply."""
        has_noise = self._has_received_noise or bool(self._parser.partial_frame)
        return self.is_acknowledged and not has_noise

    def _handle_timeout(self) -> None:
        if self.is_rate_raised:
            self.port.baudrate = DEFAULT_BAUD_RATE  # the stub's rate has expired too
            self.busy_timeout_count += self._is_stub_busy()
        else:
            # Back off, or retransmissions would queue up on a slow connection.
            self._retry_seconds = min(2 * self._retry_seconds, MAX_RETRY_SECONDS)
        self._transmit()
