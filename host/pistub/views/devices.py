"""For `rpi explain`: names a peripheral register, and describes a store to it."""

import re
from functools import cache

from pistub import peripherals
from pistub.boards import Board
from pistub.hardware import Register, find_register
from pistub.hardware.chips import index_by_address
from pistub.rsp.packets import PAGE_SIZE
from pistub.rsp.stub_info import StubInfo
from pistub.views.gdb_api import memory, symbols
from pistub.views.gdb_api.inferior import get_stub_info
from pistub.views.hardware.reader import FEATURE_NAME, DeviceReader
from pistub.views.stub_requests import send_request

MAX_LISTED_PINS = 3
MAX_FIELDS_LENGTH = 24  # so that the line fits in 80 columns


@cache
def _collect_page_offsets(board: Board) -> set[int]:
    return {address % PAGE_SIZE for address in index_by_address(board)}


def find_accessed_register(address: int) -> Register | None:
    """Translates the program's address, in a round trip, if it may be a register's."""
    stub = get_stub_info()
    if not stub or address % PAGE_SIZE & ~3 not in _collect_page_offsets(stub.board):
        return None
    if FEATURE_NAME in stub.omitted_features:
        return find_register(stub.board, address)
    if address not in stub.board.mmio_range and symbols.find_symbol(address):
        return None
    match = re.fullmatch(rb"P(\w+)", send_request(b"qpistub.physical:%x" % address))
    return find_register(stub.board, int(match[1], 16)) if match else None


def describe_store(register: Register, value: int) -> str | None:
    """For a store to the register's first byte. None if its fields say nothing."""
    stub, name = get_stub_info(), register.name
    assert stub
    offset = register.address - stub.board.peripherals
    if register.fields and register.fields[0].name == "DATA":
        return f"gave {ascii(chr(value & 0xFF))} to {name}"
    pin_count = peripherals.get_gpio_pin_count(stub.board.chip)
    if name.startswith("GPFSEL"):
        outputs = _format_pins(_list_outputs(offset, value, pin_count))
        return f"wrote {name}, selecting {outputs} for output"
    if name.startswith("GPIO_PUP"):
        return _describe_pulls(_list_pins(register, ~0), value)
    if name.startswith(("GPSET", "GPCLR")) and (pins := _list_pins(register, value)):
        return _describe_level(pins, int(name.startswith("GPSET")), stub)
    fields = register.format_fields(value)
    if 0 < len(fields) <= MAX_FIELDS_LENGTH:
        return f"wrote {value:#x} ({fields}) to {name}"
    return None


def _list_pins(register: Register, value: int) -> list[int]:
    """Returns the GPIOs whose fields are not zero in value."""
    fields = [field for field in register.fields if field.extract(value)]
    return [int(field.name.removeprefix("GPIO")) for field in fields]


def _list_outputs(gpfsel_offset: int, value: int, pin_count: int) -> list[int]:
    return [
        pin
        for pin in range(pin_count)
        if peripherals.get_gpfsel_offset(pin) == gpfsel_offset
        and peripherals.get_pin_function(value, pin) == peripherals.FSEL_OUTPUT
    ]


def _describe_pulls(pins: list[int], value: int) -> str:
    pulls = {pin: peripherals.get_pull_direction(value, pin) for pin in pins}
    effects = [
        f"{_format_pins([pin for pin in pins if pulls[pin] == direction])} {direction}"
        for direction in ("up", "down")
        if direction in pulls.values()
    ]
    if not effects:
        return f"turned off the pulls of GPIO{pins[0]} to {pins[-1]}"
    return f"pulled {' and '.join(effects)}"


def _describe_level(pins: list[int], level: int, stub: StubInfo) -> str:
    led = stub.led
    effect = f"set {_format_pins(pins)} {'high' if level else 'low'}"
    if not led or led.pin not in pins:
        return effect
    gpfsel = _read_gpfsel(led.pin, stub)
    if peripherals.get_pin_function(gpfsel, led.pin) != peripherals.FSEL_OUTPUT:
        return effect + ", but the LED's pin is not an output"
    is_lit = level == led.lit_level
    return effect + (", lighting the LED" if is_lit else ", putting the LED out")


def _read_gpfsel(pin: int, stub: StubInfo) -> int:
    if FEATURE_NAME in stub.omitted_features:
        address = stub.board.peripherals + peripherals.get_gpfsel_offset(pin)
        return memory.read_word(address, 4)
    reader = DeviceReader("rpi explain")
    name = f"GPFSEL{pin // peripherals.PINS_PER_GPFSEL}"
    reader.read([name])
    reader.require([name])
    return reader.values[name]


def _format_pins(pins: list[int]) -> str:
    if len(pins) > MAX_LISTED_PINS:
        return f"{len(pins)} GPIO pins"
    return ", ".join(f"GPIO{pin}" for pin in pins) or "none of its pins"
