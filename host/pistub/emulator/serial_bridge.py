"""Connects a pseudo-terminal to whichever emulated UART owns GPIO14 and GPIO15.

The board's output is taken from QEMU's trace of peripheral accesses, not from its
UART devices: only the trace orders the bytes and the changes of pin function.
"""

import os
import re
import select
import threading
import tty
from collections.abc import Mapping

from pistub.emulator.chardev import NonBlockingWriter
from pistub.emulator.missing_devices import MissingDeviceDetector
from pistub.emulator.observer import Access, Observer
from pistub.emulator.pins import Pins, Uart
from pistub.emulator.stub_state import StubStateTracker
from pistub.peripherals import PL011_LCRH

TRACE_LINE = re.compile(
    rb"memory_region_ops_(?:(write)|read) .* addr (\w+) value (\w+) size (\d+).*|(.+)"
)
RESET_EVENT = "loader_write_rom"  # QEMU traces it at each reset, as by the watchdog
MAX_LOG_LINES = 1000  # unless the observer gets each access
READ_SIZE = 1 << 16
MAX_BUFFERED_OUTPUT = 4096  # beyond this, the board waits for the host to read
POLL_SECONDS = 0.005
IDLE_POLL_SECONDS = 0.5  # for MissingDeviceDetector.poll_pwm
# QEMU writes a line for each byte. Waking for each would cost more than emulating it.
BATCH_SECONDS = 0.0002


def open_pty() -> tuple[int, str]:
    """Returns (master descriptor, slave path) of a new raw pseudo-terminal."""
    master_fd, slave_fd = os.openpty()
    tty.setraw(slave_fd)
    path = os.ttyname(slave_fd)
    os.close(slave_fd)
    return master_fd, path


class SerialBridge(threading.Thread):
    """Copies bytes in both directions until QEMU exits."""

    def __init__(
        self,
        pty_fd: int,
        trace_fd: int,
        uarts: Mapping[Uart, NonBlockingWriter],
        monitor: NonBlockingWriter,
        pins: Pins,
        peripheral_base: int,
        tracker: StubStateTracker,
        detector: MissingDeviceDetector,
        observer: Observer,
        reports_accesses: bool,
    ) -> None:
        super().__init__(daemon=True)
        self.boot_finished = threading.Event()  # also set when QEMU exits
        self.output_started = threading.Event()
        self.has_qemu_exited = False
        self.qemu_log: list[str] = []  # QEMU's output other than peripheral accesses
        self._pty = NonBlockingWriter(pty_fd)
        self._uarts = uarts
        self._monitor = monitor
        self._writers = [self._pty, self._monitor, *self._uarts.values()]
        self._trace_fd = trace_fd
        self._partial_line = b""
        self._pins = pins
        self._is_led_lit = False
        self._peripheral_base = peripheral_base
        self._tracker = tracker
        self._detector = detector
        self._observer = observer
        self._reports_accesses = reports_accesses
        self._is_draining = False
        self._is_transmitting = False  # the last read of the trace had output

    def drain_and_join(self) -> None:
        """Waits for the end of the trace, and discards output that is still unread."""
        self._is_draining = True
        self.join()

    def run(self) -> None:
        try:
            while self._handle_events():
                pass
        finally:
            self.has_qemu_exited = True
            self.boot_finished.set()
            for writer in self._writers:
                os.close(writer.fileno())

    def _handle_events(self) -> bool:
        """Returns False at the end of the trace."""
        is_port_open = self._forward_host_input()
        if not is_port_open or self._is_draining:
            self._pty.buffer.clear()  # as an adapter does while its port is closed
        for writer in self._writers:
            writer.flush()
        read_fds = [self._pty.fileno()] if is_port_open else []
        if self._is_transmitting:
            select.select(read_fds, [], [], BATCH_SECONDS)
        if len(self._pty.buffer) < MAX_BUFFERED_OUTPUT:
            read_fds.append(self._trace_fd)
        blocked_writers = [writer for writer in self._writers if writer.buffer]
        selectable = [writer for writer in blocked_writers if writer.is_selectable]
        must_poll = len(read_fds) < 2 or selectable != blocked_writers
        timeout = POLL_SECONDS if must_poll else IDLE_POLL_SECONDS
        readable, _, _ = select.select(read_fds, selectable, [], timeout)
        self._detector.poll_pwm()
        return self._trace_fd not in readable or self._read_trace(is_port_open)

    def _forward_host_input(self) -> bool:
        """Returns False if no program has the port open."""
        try:
            data = os.read(self._pty.fileno(), READ_SIZE)
        except BlockingIOError:
            return True
        except OSError:
            return False
        filtered = self._observer.filter_to_board(data)
        self._detector.poll_pwm()  # before a request changes the state
        self._tracker.handle_host_data(filtered)
        if self._pins.rx_uart:
            self._uarts[self._pins.rx_uart].write(filtered)
        return bool(data)

    def _read_trace(self, is_port_open: bool) -> bool:
        """Returns False at the end of the trace."""
        data = os.read(self._trace_fd, READ_SIZE)
        lines, _, self._partial_line = (self._partial_line + data).rpartition(b"\n")
        output = bytearray()
        previous_line = b""  # a program that polls a missing device repeats one
        for write, address, value, size, other_line in TRACE_LINE.findall(lines):
            if other_line:
                if self._reports_accesses or len(self.qemu_log) < MAX_LOG_LINES:
                    self.qemu_log.append(other_line.decode(errors="replace"))
                if other_line != previous_line:
                    self._handle_log_line(previous_line := other_line)
            elif (offset := int(address, 16) - self._peripheral_base) >= 0:
                if self._reports_accesses:
                    access = Access(bool(write), offset, int(value, 16), int(size))
                    self._observer.on_access(access)
                if write:
                    self._handle_write(offset, int(value, 16), output)
        self._is_transmitting = bool(output)
        if output:
            self.output_started.set()
            filtered = self._observer.filter_to_host(bytes(output))
            if is_port_open:  # or the next program to open the port would read it
                self._pty.buffer += filtered
        return bool(data)

    def _handle_log_line(self, line: bytes) -> None:
        if line.startswith(RESET_EVENT.encode()):
            self._tracker.handle_reset()
        else:
            self._detector.handle_log_line(line)

    def _handle_write(self, offset: int, value: int, output: bytearray) -> None:
        """Appends a transmitted byte to output, or updates the state of the pins."""
        pins = self._pins
        if pins.tx_uart and offset == pins.tx_uart.data_register:
            output.append(value & 0xFF)
            return
        if offset == PL011_LCRH:
            # If this write emptied a full receive FIFO, QEMU 10 reads no more input
            # until another event wakes its main loop. An empty command is one.
            self._monitor.write(b"\n")
        pins.handle_write(offset, value)
        if pins.tx_uart and not self.boot_finished.is_set():
            self.boot_finished.set()  # the firmware assigns the UART's pins last
        if pins.is_led_lit != self._is_led_lit:
            self._is_led_lit = pins.is_led_lit
            self._observer.on_led_change(self._is_led_lit)
