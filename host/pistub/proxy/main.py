"""The proxy's event loop.

GDB starts it with `target extended-remote | ...`, so it needs no listening socket,
and it exits as soon as GDB's end of the pipe closes. commands/connect.py sends it
control messages through a FIFO, each a line of JSON: [topic, value].
"""

import json
import os
import re
import select
import signal
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path

from pistub.client import diagnosis
from pistub.client.baud import BaudNegotiator
from pistub.client.connection import (
    POLL_SECONDS,
    READ_SIZE,
    BoardRebootError,
    BoardTimeoutError,
    Connection,
)
from pistub.client.handshake import perform_first_handshake
from pistub.client.serial_port import DEFAULT_BAUD_RATE, is_network_port
from pistub.errors import UserError
from pistub.proxy.input_queue import InputQueue
from pistub.proxy.interrupt_request import InterruptRequest
from pistub.proxy.packet_router import PacketRouter
from pistub.rsp import framing
from pistub.rsp.framing import ACK, INTERRUPT, PACKET_SIZE, Packet
from pistub.rsp.packets import RESUME_PACKET
from pistub.rsp.stub_info import IncompatibleStubError
from pistub.tracing.log import TraceLog

GDB_INPUT_FD, GDB_OUTPUT_FD = 0, 1
ENTER_KEY = b"\r"
SAME_COMMAND_SECONDS = 0.1  # GDB resumes this soon after a stop that it does not show
RESTART_PACKETS = (b"vRun", b"qRcmd", b"Qpistub.load", b"Qpistub.gdb")

REBOOT_MESSAGE = "The board has rebooted. It now holds the program on its card."
INTERRUPT_WARNING = """\
The board does not respond to Ctrl-C. Either the cable is unplugged, or the program has
disabled the stub's UART or its interrupt. Check the cable, or power-cycle the board:
GDB then regains control by itself. If `pistub debug` emulates the board, press Ctrl-C
again, answer y, and type `rpi power-cycle`. Next time, use `rpi load` on an ELF that
is not stripped, or set a breakpoint before the code where the program hangs."""


class Proxy:
    def __init__(self, port_name: str, control_fd: int) -> None:
        self._port_name = port_name
        self.port = diagnosis.open_with_diagnosis(port_name)
        self._connection = Connection(self.port)
        self._connection.on_program_output = self._write_console
        self._baud = BaudNegotiator(self._connection, not is_network_port(port_name))
        self._router = PacketRouter(self._connection, self._baud, self._show_message)
        self._input_queue = InputQueue(self._connection)
        self._connection.on_trace_batch = self._write_trace
        self._connection.on_line_start = self._begin_line
        self._trace_log: TraceLog | None = None
        self._is_line_open = False  # on GDB's console

        self._control_fd = control_fd
        self._partial_control_line = b""
        self._keyboard_fd: int | None = None
        self._line_ending = ENTER_KEY

        self._gdb_parser = framing.FrameParser(crc_frames=False)
        self._is_ack_mode = True
        self._pending_packet = b""  # GDB's packet that has no reply yet
        self._last_stop_reply = b""
        self._last_reply_time = 0.0

        self._interrupt: InterruptRequest | None = None  # a Ctrl-C that is pending
        self._has_warned = False

    def connect(self) -> None:
        info = perform_first_handshake(self._connection, self._port_name)
        self._router.set_stub_info(info)

    def run(self) -> None:
        handler = self._handle_events
        while True:
            try:
                handler()
                handler = self._handle_events
            except BoardRebootError:  # which _handle_reboot may raise too
                handler = self._handle_reboot

    def _handle_events(self) -> None:
        descriptors = [GDB_INPUT_FD, self._control_fd, self.port.fileno()]
        if self._keyboard_fd is not None and self._connection.is_running:
            descriptors.append(self._keyboard_fd)
        readable, _, _ = select.select(descriptors, [], [], POLL_SECONDS)
        if self._keyboard_fd is not None and self._keyboard_fd in readable:
            keys = os.read(self._keyboard_fd, READ_SIZE)
            self._input_queue.append(keys.replace(ENTER_KEY, self._line_ending))
        self._read_control_messages()
        if (reply := self._connection.poll()) is not None:
            self._handle_stop_reply(reply)
        if GDB_INPUT_FD in readable:
            self._read_from_gdb()
        if not self._connection.is_running:
            self._baud.lower_rate_if_idle()
        elif self._interrupt:
            self._send_interrupt(self._interrupt)
        else:
            self._input_queue.transmit()

    # Events from GDB

    def _read_control_messages(self) -> None:
        data = self._partial_control_line
        with suppress(BlockingIOError):
            data += os.read(self._control_fd, READ_SIZE)
        *lines, self._partial_control_line = data.split(b"\n")
        for topic, value in map(json.loads, lines):
            if topic == "program":
                self._router.set_program(value)
                if self._trace_log:
                    self._trace_log.set_program(value)
            elif topic == "trace":
                self._trace_log = TraceLog(*value)
            elif topic == "steps_over_calls":
                self._router.steps_over_calls = value
            elif topic == "input":
                self._input_queue.append(Path(value).read_bytes())
                os.unlink(value)
            elif topic == "line_ending":
                self._line_ending = bytes.fromhex(value)
            elif topic == "keyboard":
                self._set_keyboard(value)

    def _set_keyboard(self, tty_path: str | None) -> None:
        if self._keyboard_fd is not None:
            os.close(self._keyboard_fd)
        self._keyboard_fd = os.open(tty_path, os.O_NOCTTY) if tty_path else None

    def _read_from_gdb(self) -> None:
        data = os.read(GDB_INPUT_FD, READ_SIZE)
        if not data:
            sys.exit()
        idle_seconds = time.monotonic() - self._last_reply_time
        if not self._pending_packet and idle_seconds > SAME_COMMAND_SECONDS:
            self._interrupt = None
        for token in self._gdb_parser.feed(data):
            if isinstance(token, Packet):
                self._handle_packet(token.payload)
            elif isinstance(token, bytes) and INTERRUPT in token:
                self._interrupt = self._interrupt or InterruptRequest(
                    self._connection, self._input_queue
                )

    def _handle_packet(self, packet: bytes) -> None:
        if self._is_ack_mode:
            os.write(GDB_OUTPUT_FD, ACK)
        self._is_ack_mode &= packet != b"QStartNoAckMode"
        self._pending_packet = packet
        self._is_line_open &= not packet.startswith(RESTART_PACKETS)
        is_resume = packet.startswith(b"vCont;")
        if is_resume and self._interrupt and self._last_stop_reply:
            # Ctrl-C arrived between two steps of one command.
            thread = re.findall(rb"thread:\w+;", self._last_stop_reply)
            self._handle_stop_reply(b"T02" + b"".join(thread))
            return
        if RESUME_PACKET.fullmatch(packet):
            self._input_queue.transmit()  # while the program cannot read the request
        if (reply := self._router.handle_packet(packet)) is not None:
            self._send_reply(reply)

    def _send_interrupt(self, interrupt: InterruptRequest) -> None:
        interrupt.transmit()
        if interrupt.has_timed_out and not self._has_warned:
            self._has_warned = self._is_line_open = True  # the terminal has echoed ^C
            self._show_message(INTERRUPT_WARNING)

    # Events from the stub

    def _handle_stop_reply(self, reply: bytes) -> None:
        reply = self._router.handle_stop_reply(reply)
        self._input_queue.handle_stop()
        self._last_stop_reply, self._has_warned = reply, False
        if reply.startswith((b"T02", b"W")):  # GDB may resume by itself after any other
            self._interrupt = None
        self._send_reply(reply)

    def _handle_reboot(self) -> None:
        self._show_message(REBOOT_MESSAGE)
        self._input_queue.clear()
        stop_reply = self._router.reconnect()
        self._interrupt = None
        if RESUME_PACKET.fullmatch(self._pending_packet):
            self._handle_stop_reply(stop_reply)
        elif self._pending_packet:
            self._send_reply(b"E01")

    # Output to GDB

    def _show_message(self, message: str) -> None:
        """GDB accepts console packets only while it waits for a stop reply."""
        if RESUME_PACKET.fullmatch(self._pending_packet):
            self._begin_line()
            self._write_console(message.encode() + b"\n")
        else:
            print(message, file=sys.stderr, flush=True)

    def _write_trace(self, batch: bytes) -> None:
        if self._trace_log and (text := self._trace_log.handle_batch(batch)):
            self._begin_line()
            self._write_console(os.fsencode(text))

    def _begin_line(self) -> None:
        if self._is_line_open:
            self._write_console(b"\n")

    def _write_console(self, text: bytes) -> None:
        self._is_line_open = not text.endswith(b"\n")
        size = PACKET_SIZE // 4
        for offset in range(0, len(text), size):
            _send_to_gdb(b"O" + text[offset : offset + size].hex().encode())

    def _send_reply(self, payload: bytes) -> None:
        _send_to_gdb(payload)
        self._pending_packet, self._last_reply_time = b"", time.monotonic()


def _send_to_gdb(payload: bytes) -> None:
    sys.stdout.buffer.write(framing.encode_packet(payload))
    sys.stdout.buffer.flush()


def _exit_when_gdb_exits() -> None:
    """Releases the port for the next GDB at once, even during a request."""
    poller = select.poll()
    poller.register(GDB_INPUT_FD, select.POLLHUP)
    poller.poll()
    os.kill(os.getpid(), signal.SIGTERM)


def main(port_name: str, control_path: str, error_path: str) -> None:
    """Runs the proxy. If it cannot connect, it writes the cause to error_path."""
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    threading.Thread(target=_exit_when_gdb_exits, daemon=True).start()
    try:
        proxy = Proxy(port_name, os.open(control_path, os.O_NONBLOCK))
        proxy.connect()
    except (UserError, OSError) as error:
        Path(error_path).write_text(str(error))
        return
    try:
        proxy.run()
    except (BoardTimeoutError, IncompatibleStubError) as error:
        sys.exit(f"{error} Check the board and the cable, then `rpi connect` again.")
    except BrokenPipeError:
        pass
    except OSError as error:
        sys.exit(f"{port_name} failed: {error}. Plug it in, then `rpi connect` again.")
    finally:
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
        with suppress(OSError):
            proxy.port.baudrate = DEFAULT_BAUD_RATE  # stock GDB keeps the rate it finds
