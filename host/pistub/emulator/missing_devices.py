"""Reports the program's first access to each device that QEMU lacks.

QEMU's log tells which devices those are, but not whether the program or the stub made
an access. The stub reads devices for the debugger only while the program is stopped.
"""

import re
import textwrap
from collections.abc import Callable
from typing import NamedTuple

from pistub.boards import Board
from pistub.emulator.stub_state import StubStateTracker

# QEMU has a placeholder for the device, no device at all, or a neighbour's region.
PLACEHOLDER_LINE = re.compile(
    rb"(\S+): unimplemented device (?:read|write) +\(size \d+, offset (\w+)(.*)\)"
)
UNASSIGNED_LINE = re.compile(rb"Invalid (?:read|write) at addr (\w+), .* rejected")
BAD_OFFSET_LINE = re.compile(rb"(pl011|bcm2835_aux)_(?:read|write): Bad offset (\w+)")

READS_ZERO = "Its registers read as 0 and ignore writes, so code that polls it hangs."
ABORTS = "Each access causes a data abort."
IS_RAM = "Its registers act as RAM: they keep what is written, and nothing happens."
ARM_TIMER_EFFECT = (
    "Its counters stay at 0 and its interrupt never arrives, so code that waits for"
    " either hangs."
)

ARM_TIMER, ARM_TIMER_CONTROL = "bcm2835-sp804", 0x8
PLACEHOLDER_TITLES = {  # by QEMU's name, which stands in for any other's title
    ARM_TIMER: "ARM timer",
    "bcm2835-i2c0": "I2C controller BSC0",
    "bcm2835-i2c1": "I2C controller BSC1",
    "bcm2835-i2c2": "I2C controller BSC2",
    "bcm2835-i2s": "PCM (I2S) controller",
    "bcm2835-otp": "OTP memory",
    "bcm2835-smi": "secondary memory interface",
    "bcm2835-spi0": "SPI controller SPI0",
    "bcm2835-spis": "BSC/SPI slave",
    "bcm2835-v3d": "3D graphics unit",
}
REGION_OFFSETS = {b"pl011": 0x201000, b"bcm2835_aux": 0x215000}


class DeviceRange(NamedTuple):
    title: str
    offset: int  # from the peripheral base
    size: int


PWM = DeviceRange("PWM controller", 0x20C000, 0x28)
COMMON_RANGES = (
    PWM,
    DeviceRange("SPI controller SPI1", 0x215080, 0x40),
    DeviceRange("SPI controller SPI2", 0x2150C0, 0x40),
)
BCM2711_RANGES = (
    DeviceRange("PCIe controller", -0xB00000, 0x10000),
    DeviceRange("Ethernet controller", -0xA80000, 0x10000),
    DeviceRange("random number generator", 0x104000, 0x28),
    DeviceRange("second PWM controller", 0x20C800, 0x28),
    *(
        DeviceRange(f"{title}{n}", offset + 0x200 * n, 0x200)
        for title, offset, numbers in [
            ("PL011 UART", 0x201000, range(2, 6)),
            ("SPI controller SPI", 0x204000, range(3, 7)),
            ("I2C controller BSC", 0x205000, range(3, 7)),
        ]
        for n in numbers
    ),
)


class MissingDeviceDetector:
    """Calls `report` with a message, once for each device."""

    def __init__(
        self,
        board: Board,
        tracker: StubStateTracker,
        read_ram: Callable[[int, int], bytes],
        report: Callable[[str], None],
    ) -> None:
        self._board = board
        self._tracker = tracker
        self._read_ram = read_ram
        self._report = report
        self._ranges = COMMON_RANGES + BCM2711_RANGES * (board.chip == "bcm2711")
        self._reported_titles: set[str] = set()
        self._reset_writes: set[tuple[int, bytes]] = set()
        self._pwm_contents = b""

    def handle_log_line(self, line: bytes) -> None:
        if match := PLACEHOLDER_LINE.match(line):
            self._handle_placeholder(match[1].decode(), int(match[2], 16), match[3])
        elif match := UNASSIGNED_LINE.match(line):
            self._handle_offset(int(match[1], 16) - self._board.peripherals, ABORTS)
        elif match := BAD_OFFSET_LINE.match(line):
            offset = REGION_OFFSETS[match[1]] + int(match[2], 16)
            self._handle_offset(offset, READS_ZERO)

    def poll_pwm(self) -> None:
        """QEMU's Pi 2 and 3 have RAM at the PWM's address, so they log nothing."""
        contents = self._read_ram(self._board.peripherals + PWM.offset, PWM.size)
        if contents != self._pwm_contents:
            self._pwm_contents = contents
            self._handle_access(PWM.title, IS_RAM)

    def _handle_placeholder(self, name: str, offset: int, written_value: bytes) -> None:
        """written_value is empty for a read."""
        if not written_value:
            if (name, offset) == (ARM_TIMER, ARM_TIMER_CONTROL):
                return  # the stub reads it whenever it interrupts the program
        elif not self._tracker.state.is_resumed:
            # The stub resets the devices for a load, and repeats those writes without
            # a request when the program exits.
            self._reset_writes.add((offset, written_value))
        elif (offset, written_value) in self._reset_writes:
            return
        title = PLACEHOLDER_TITLES.get(name, name)
        effect = ARM_TIMER_EFFECT if name == ARM_TIMER else READS_ZERO
        self._handle_access(title, effect)

    def _handle_offset(self, offset: int, effect: str) -> None:
        for device in self._ranges:
            if 0 <= offset - device.offset < device.size:
                self._handle_access(device.title, effect)

    def _handle_access(self, title: str, effect: str) -> None:
        if self._tracker.state.is_resumed and title not in self._reported_titles:
            self._reported_titles.add(title)
            message = (
                f"The program has accessed the {title}, which the emulated"
                f" {self._board.model} lacks. {effect} A real board has the device."
            )
            self._report(textwrap.fill(message, width=79))
