"""Evaluates an Arm instruction's operands, and the addresses of loads and stores."""

import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

from pistub.bits import sign_extend
from pistub.views.arm import psr
from pistub.views.arm.instruction import Instruction

SINGLE_TRANSFER = re.compile(r"(ld|st)(u?r|n?p)(s?[bhw]|d)?")
MULTIPLE_TRANSFER = re.compile(r"(ld|st)m(ia|ib|da|db|fd)?")
RETURN_STATE_TRANSFER = re.compile(r"(srs|rfe)(ia|ib|da|db)?")
SUFFIX_SIZES = {"b": 1, "h": 2, "w": 4, "d": 4}
REGISTER_SIZES = {"b": 1, "h": 2, "w": 4, "x": 8, "d": 8, "q": 16}

# Returns a register's value, or raises KeyError if the name or value is unknown.
ReadRegister = Callable[[str], int]


@dataclass(frozen=True)
class Transfer:
    """Registers loaded from, or stored to, consecutive addresses."""

    is_load: bool
    registers: list[str]
    address: int  # the lowest
    size: int  # bytes for each register
    base: str
    writeback: int  # added to the base register


def apply_shift(kind: str, value: int, amount: int, bits: int) -> int:
    value %= 1 << bits
    if kind[1:3] == "xt":  # uxtw, sxtb, ...
        width = 8 * REGISTER_SIZES[kind[3]]
        value = sign_extend(value, width) if kind[0] == "s" else value % (1 << width)
        kind = "lsl"
    rotation = amount % bits
    return {
        "lsl": value << amount,
        "lsr": value >> amount,
        "asr": sign_extend(value, bits) >> amount,
        "ror": value >> rotation | value << (bits - rotation),
    }[kind] % (1 << bits)


def evaluate_operand(operands: list[str], read: ReadRegister, bits: int) -> int:
    """Evaluates one operand and its optional shift, such as ["r1", "lsl #2"]."""
    first, *shift = operands
    if first.startswith("-"):
        return -evaluate_operand([first[1:], *shift], read, bits) % (1 << bits)
    value = int(first[1:], 0) if first.startswith("#") else read(first)
    if not shift:
        return value % (1 << bits)
    kind, _, amount_text = shift[0].partition(" ")
    amount = evaluate_operand([amount_text], read, bits) & 0xFF if amount_text else 0
    return apply_shift(kind, value, amount, bits)


def decode_transfer(
    insn: Instruction, read: ReadRegister, bits: int
) -> Transfer | None:
    """Returns None unless insn is an ordinary load or store with a known address."""
    operation, registers = insn.operation, insn.register_list
    with suppress(KeyError, ValueError):
        if operation in ("push", "pop"):
            mode = "db" if operation == "push" else "ia"
            return _decode_multiple(operation == "pop", mode, "sp!", registers, read)
        if operation in ("vpush", "vpop"):
            is_load = operation == "vpop"
            return _decode_vfp(is_load, not is_load, "sp!", registers[0], read)
        if operation in ("vldmia", "vldmdb", "vstmia", "vstmdb"):
            is_load, descends = operation[1] == "l", operation.endswith("db")
            return _decode_vfp(is_load, descends, insn.operands[0], registers[0], read)
        if match := MULTIPLE_TRANSFER.fullmatch(operation):
            is_load, mode = match[1] == "ld", match[2] or "ia"
            mode = mode.replace("fd", "ia" if is_load else "db")
            return _decode_multiple(is_load, mode, insn.operands[0], registers, read)
        if match := SINGLE_TRANSFER.fullmatch(operation):
            return _decode_single(insn, match[1] == "ld", match[3] or "", read, bits)
    return None


def _decode_multiple(
    is_load: bool, mode: str, base: str, registers: list[str], read: ReadRegister
) -> Transfer:
    size = 4 * len(registers)
    offset = {"ia": 0, "ib": 4, "da": 4 - size, "db": -size}[mode]
    writeback = (size if mode[0] == "i" else -size) if base.endswith("!") else 0
    base = base.rstrip("!")
    return Transfer(is_load, registers, read(base) + offset, 4, base, writeback)


def _decode_vfp(
    is_load: bool, descends: bool, base: str, registers: str, read: ReadRegister
) -> Transfer:
    """Decodes the transfer of a range of registers, such as "d8-d15"."""
    numbers = [int(number) for number in re.findall(r"\d+", registers)]
    size = (numbers[-1] - numbers[0] + 1) * REGISTER_SIZES.get(registers[0], 4)
    writeback = (-size if descends else size) if base.endswith("!") else 0
    base = base.rstrip("!")
    address = read(base) - size * descends
    return Transfer(is_load, [registers], address, size, base, writeback)


def decode_return_state(insn: Instruction, read: ReadRegister) -> Transfer | None:
    """Decodes RFE, or SRS, whose base is the SP of the mode that it names."""
    if not (match := RETURN_STATE_TRANSFER.fullmatch(insn.operation)):
        return None
    base, mode = insn.operands[0], match[2] or "ia"
    if match[1] == "rfe":
        return _decode_multiple(True, mode, base, ["pc", "cpsr"], read)
    base = base.replace("sp", f"sp_{psr.get_bank(int(insn.operands[1][1:], 0))}")
    return _decode_multiple(False, mode, base, ["lr", "spsr"], read)


def _decode_single(
    insn: Instruction, is_load: bool, suffix: str, read: ReadRegister, bits: int
) -> Transfer:
    operands = insn.operands
    size = SUFFIX_SIZES[suffix[-1]] if suffix else REGISTER_SIZES.get(operands[0][0], 4)
    if insn.target is not None:
        return Transfer(is_load, operands[:1], insn.target, size, "pc", 0)
    bracket = [operand[0] for operand in operands].index("[")
    registers, post_index = operands[:bracket], operands[bracket + 1 :]
    if suffix == "d" and len(registers) == 1:  # ARM's LDRD implies the second
        registers.append(f"r{int(registers[0][1:]) + 1}")
    base, *pre_index = operands[bracket].strip("[]!").split(", ")
    offset = evaluate_operand(pre_index or post_index or ["#0"], read, bits)
    start = read(base) & ~3 if base == "pc" else read(base)
    address = (start + (0 if post_index else offset)) % (1 << bits)
    has_writeback = post_index or operands[bracket].endswith("!")
    writeback = sign_extend(offset, bits) if has_writeback else 0
    return Transfer(is_load, registers, address, size, base, writeback)
