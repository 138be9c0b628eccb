"""`rpi periph`: a device's registers, with their fields."""

import textwrap

from pistub.boards import Board
from pistub.hardware import Access, Register, find_device, list_devices
from pistub.hardware.chips import is_absent
from pistub.views.gdb_api.style import apply_style, pad_text
from pistub.views.hardware.reader import DeviceReader
from pistub.views.layout import LINE_WIDTH

MAX_FULL_REGISTER_COUNT = 32  # a larger device's registers are listed only if not zero
MAX_FULL_FIELD_COUNT = 15  # the same for a register's fields


def render_device_list(board: Board) -> list[str]:
    return [
        f"{device.address:#010x}  {' '.join([device.name, *device.aliases]):20}"
        + device.title
        for device in list_devices(board)
    ]


def render_device(reader: DeviceReader, name: str) -> list[str]:
    device = find_device(reader.board, name)
    for _ in ("the enable bits", "the registers that they enable"):
        reader.read(register.name for register in device.registers)
    lines = [f"{device.name}: {device.title}, at {device.address:#x}"]
    if is_absent(device, reader.values):
        return [*lines, "It does not respond: the device is absent, or has no clock."]

    registers = list(filter(reader.is_enabled, device.registers))
    is_abridged = len(registers) > MAX_FULL_REGISTER_COUNT
    if is_abridged:
        registers = [each for each in registers if reader.values.get(each.name)]
    offset_width = len(hex(device.size - 4))
    name_width = max((len(each.name) for each in registers), default=0)
    for register in registers:
        offset = f"+{register.address - device.address:#0{offset_width}x}"
        label = pad_text(apply_style("variable", register.name), name_width)
        indent = len(offset) + name_width + 3
        first, *others = _render_value(register, reader, LINE_WIDTH - indent)
        lines += [
            f"{offset} {label}  {first}",
            *(" " * indent + each for each in others),
        ]
    if is_abridged:
        lines.append("A register that is not listed is 0, or was not read.")
    return lines + _list_disabled_blocks(reader, device.registers)


def _list_disabled_blocks(
    reader: DeviceReader, registers: tuple[Register, ...]
) -> list[str]:
    notes = (
        f"{each.name.rpartition('_')[0]}_*: not read: disabled in "
        + each.enable.register_name
        for each in registers
        if each.enable and not reader.is_enabled(each)
    )
    return list(dict.fromkeys(notes))


def _render_value(register: Register, reader: DeviceReader, width: int) -> list[str]:
    if register.access is not Access.READABLE:
        return [f"not read: {register.access.value}"]
    if register.name not in reader.values:
        return ["the read caused an abort"]
    value = reader.values[register.name]
    if len(register.fields) > MAX_FULL_FIELD_COUNT:
        fields = register.format_fields(value)
    else:
        fields = " ".join(field.format_assignment(value) for field in register.fields)
    prefix = f"{value:#010x}  "
    rows = textwrap.wrap(fields, width - len(prefix), break_on_hyphens=False) or [""]
    return [prefix + rows[0], *(" " * len(prefix) + row for row in rows[1:])]
