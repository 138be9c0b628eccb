"""An emulated board whose serial traffic, LED and peripheral accesses are recorded."""

import re

from harness import wait_until
from pistub.emulator.observer import Observer
from pistub.emulator.qemu import Emulator
from pistub.rsp.framing import BOOT_MARKER


class SerialCapture(Observer):
    """Records what the emulator reports, and can corrupt the serial traffic."""

    def __init__(self):
        self.sent = bytearray()  # by the host, before any corruption
        self.received = bytearray()  # from the board, before any corruption
        self.led = []  # True or False for each change
        self.accesses = []
        self.corrupt_to_board = self.corrupt_to_host = bytes  # functions of bytes

    def on_access(self, access):
        self.accesses.append(access)

    def filter_to_board(self, data):
        self.sent += data
        return self.corrupt_to_board(data)

    def filter_to_host(self, data):
        self.received += data
        return self.corrupt_to_host(data)

    def on_led_change(self, is_lit):
        self.led.append(is_lit)


class Pi(Emulator):
    def __init__(self, board, image, **options):
        self.capture = SerialCapture()
        super().__init__(board, image, self.capture, **options)

    def expect(self, pattern, since=0):
        """Waits for the board to send a match for a regular expression of bytes."""
        return wait_until(
            lambda: re.search(pattern, bytes(self.capture.received[since:])),
            lambda: f"{pattern} after {bytes(self.capture.received[-500:])}",
        )

    def wait_for_stub(self, since=0):
        """Waits for the marker that the stub sends at power-on."""
        self.expect(re.escape(BOOT_MARKER), since)

    def wait_for_led_changes(self, count):
        expected_count = len(self.capture.led) + count
        wait_until(lambda: len(self.capture.led) >= expected_count, "the LED to blink")

    def read_word(self, address):
        """Reads a 32-bit word of physical RAM, without the stub."""
        return int.from_bytes(self.read_ram(address, 4), "little")
