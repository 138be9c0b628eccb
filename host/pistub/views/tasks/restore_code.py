"""Finds a task's registers by interpreting the kernel's code that restores them.

Each port of a kernel has its own frame layout, which may even vary between tasks, but
its restore code always knows it. Unlike the unwinder's paths, this one never guesses:
the registers and the mode start unknown, and it refuses whatever it cannot follow.
"""

import re
from enum import IntEnum

from pistub.errors import UserError
from pistub.views.abi.conventions import Convention
from pistub.views.arm import banks, psr
from pistub.views.arm.instruction import REGISTER_BRANCHES, Instruction
from pistub.views.arm.operands import decode_transfer
from pistub.views.gdb_api.memory import read_instruction
from pistub.views.stack.interpreter import OPERATORS, Address, Path, Status, Value
from pistub.views.tasks.ram import BlockReader

MAX_INSTRUCTION_COUNT = 200
# By word size: the largest frame without floating-point registers.
READ_AHEAD_SIZES = {4: 18 * 4, 8: 36 * 8}
SUPPORTED_OPERATION = re.compile(
    "|".join([*OPERATORS, *REGISTER_BRANCHES])
    + r"|b|cbn?z|cmp|movw?|adrp?|eret|rfe.*|cps.*|v?msr|v?mrs"
    + r"|nop|it[te]*|[di]sb|dmb|clrex|mcrr?|tlbi|ic|dc|bti"  # these write no register
)
# It may be the same register as the SP or LR of a mode that is unknown.
PRIVILEGED_BANK_WRITE = re.compile(r"msr (sp|lr|r\d+)_(?!usr|el0)", re.IGNORECASE)
USER_BANKS = ("usr", "el0")
# Only an exception mode writes these by name.
EXCEPTION_MODE_REGISTERS = ("spsr", "elr", "sp_usr", "lr_usr", "sp_el0")
EL1T_MODE = 0x04


class Origin(IntEnum):
    CONSTANT = 0  # the same for every task
    INPUT = 1  # computed from the description's inputs, which select the task
    SAVED = 2  # loaded through such an address


class Word(int):
    origin: Origin

    def __new__(cls, value: int, origin: Origin) -> "Word":
        word = super().__new__(cls, value)
        word.origin = origin
        return word


class RestoreError(UserError):
    """The code does something that the interpreter cannot follow."""


class RestorePath(Path):
    """A path on which each known value is a Word."""

    def __init__(self, pc: int, abi: Convention, reader: BlockReader) -> None:
        registers: dict[str, Value] = dict.fromkeys(EXCEPTION_MODE_REGISTERS)
        registers["xzr"] = registers["wzr"] = 0
        super().__init__(pc & ~1, None, registers, abi)
        self.is_thumb = bool(pc & 1)
        self._reader = reader
        self._origin = Origin.CONSTANT  # of the current instruction's operands
        self._is_in_exception_mode = False  # though self.mode may be unknown

    def set_input(self, location: str | int, value: int) -> None:
        """location is a register's name, or a variable's address."""
        if isinstance(location, str):
            self[location] = Word(value, Origin.INPUT)
        else:
            self.stores[location] = Word(value, Origin.INPUT)

    def run(self) -> dict[str, int]:
        """Returns the task's registers at the instant when it resumes."""
        path = self
        for _ in range(MAX_INSTRUCTION_COUNT):
            insn = read_instruction(path.pc)
            path.is_thumb |= insn.length == 2
            path = path.fork(insn, path._is_executed(insn))
            if path.has_jumped:
                return path._get_saved_registers()
        raise RestoreError(f"does not return in {MAX_INSTRUCTION_COUNT} instructions")

    def _is_executed(self, insn: Instruction) -> bool:
        if insn.operation in ("cbz", "cbnz"):
            if isinstance(value := self[insn.operands[0]], int):
                return (value == 0) == (insn.operation == "cbz")
        elif not insn.condition:
            return True
        elif insn.condition in self.assumptions:
            return self.assumptions[insn.condition]
        raise _make_refusal(insn)

    def _get_saved_registers(self) -> dict[str, int]:
        saved = {}
        for name in banks.GENERAL_REGISTERS[self.abi.word_bits]:
            word = self.registers.get(self.get_name(name))
            min_origin = Origin.INPUT if name == "sp" else Origin.SAVED
            if isinstance(word, Word) and word.origin >= min_origin:
                saved[name] = int(word)
        if not {"sp", "pc"} <= saved.keys():
            raise RestoreError("returns without loading SP and PC from the task")
        return saved

    # Instructions

    def apply_instruction(self, insn: Instruction) -> None:
        is_transfer = decode_transfer(insn, lambda _: 0, self.abi.word_bits)
        is_supported = is_transfer or SUPPORTED_OPERATION.fullmatch(insn.operation)
        if not is_supported or PRIVILEGED_BANK_WRITE.match(insn.text):
            raise _make_refusal(insn)
        self._origin = Origin.CONSTANT
        super().apply_instruction(insn)
        self.assumptions = self.assumptions | self.evaluate_comparison(insn)
        if insn.returns_from_exception:
            if not isinstance(self["cpsr"], int):
                raise RestoreError("returns from an exception with an unknown SPSR")
            self.set_mode(self["cpsr"])

    def is_linked_branch(self, insn: Instruction) -> bool:
        """A new task's LR may be the code that follows the switch."""
        return False

    # Modes

    def get_name(self, register: str) -> str:
        """The exception level is unknown, so there is one SPSR and one ELR."""
        if register.startswith(("spsr", "elr")):
            return register.partition("_")[0]
        return super().get_name(register)

    def select_stack(self, selector: Value) -> None:
        if not isinstance(selector, int):
            raise RestoreError("selects a stack with an unknown SPSel")
        self.set_mode(EL1T_MODE | selector & 1)

    def set_mode(self, status: Value) -> None:
        status = status.mode if isinstance(status, Status) else status
        if not isinstance(status, int):  # the mode may now be any
            self.mode, self._is_in_exception_mode = None, False
            for name in self.registers:
                if name.startswith(("sp_", "lr_")) or name in ("sp", "lr"):
                    self.registers[name] = None
            return
        if banks.get_mode(status, self.abi.word_bits) is None:
            raise RestoreError(f"loads an invalid mode, {status:#x}")
        # Code that has not named its mode can only be in the one that it now names.
        leaves_bank = self._is_in_exception_mode and psr.get_bank(status) in USER_BANKS
        keeps_bank = self.mode is None and not leaves_bank
        super().set_mode(status)
        for name in ("sp", "lr") if keeps_bank else ():
            self.registers[self.get_name(name)] = self.registers.pop(name, None)

    # Origins

    def __setitem__(self, register: str, value: Value) -> None:
        if self.get_name(register) in EXCEPTION_MODE_REGISTERS:
            self._is_in_exception_mode = True
        if isinstance(value, int) and not isinstance(value, Word):  # it is computed
            value = Word(value % (1 << self.abi.word_bits), self._origin)
        super().__setitem__(register, value)

    def resolve(self, value: Value) -> Value:
        if isinstance(value, Word):
            self._origin = max(self._origin, value.origin)
        return value

    def truncate(self, value: Value, size: int) -> Value:
        if isinstance(value, Word):
            return Word(value % (1 << 8 * size), value.origin)
        return super().truncate(value, size)

    # Memory

    def load(self, address: Address, size: int, is_literal: bool) -> Value:
        assert isinstance(address, int)  # no value is Symbolic
        if address in self.stores:
            return self.truncate(self.stores[address], size)
        if self._origin == Origin.CONSTANT:
            return self._reader.read_integer(address, size)
        read_ahead_size = READ_AHEAD_SIZES[self.abi.word_size]
        value = self._reader.read_integer(address, size, read_ahead_size)
        return Word(value, Origin.SAVED)

    def store(self, address: Address, size: int, value: Value) -> None:
        self.stores[address] = self.truncate(value, size)


def _make_refusal(insn: Instruction) -> RestoreError:
    return RestoreError(f'cannot follow "{insn.text}" at {insn.address:#x}')
