"""Interprets Arm code on abstract values, to track where each register is saved.

A call is assumed to follow the calling convention, and a store to an unknown address
to miss the saved registers. The subclasses are EntryPath, ReturnPath and RestorePath.
"""

import copy
import operator
import re
from collections.abc import Callable, Container
from contextlib import suppress
from dataclasses import dataclass
from typing import TypeVar

from pistub.bits import sign_extend
from pistub.views.abi.conventions import Convention
from pistub.views.arm import banks, psr
from pistub.views.arm.instruction import (
    CALLS,
    COMPARISONS,
    REGISTER_BRANCHES,
    TEST_BRANCHES,
    Instruction,
    get_canonical_name,
)
from pistub.views.arm.operands import (
    decode_return_state,
    decode_transfer,
    evaluate_operand,
)
from pistub.views.gdb_api.memory import read_instruction, read_word

DIRECT_BRANCHES = ("b", *TEST_BRANCHES)
TRANSFERS = re.compile(r"v?(ld|st|push|pop)|srs|rfe")
IMMEDIATE = re.compile(r"#-?(0x[0-9a-f]+|\d+)")
NOT_CODE = ("udf", ".inst", ".word", "@", ";")  # prefixes
OPERATORS: dict[str, Callable[[int, int], int]] = {
    "add": operator.add,
    "sub": operator.sub,
    "and": operator.and_,
    "orr": operator.or_,
    "bic": lambda left, right: left & ~right,
    "lsl": lambda left, right: left << (right & 0xFF),
    "mul": operator.mul,
    "movt": lambda left, right: left & 0xFFFF | right << 16,
}


@dataclass(frozen=True)
class Slot:
    """The value that memory currently holds at address."""

    address: int
    size: int


@dataclass(frozen=True)
class Symbolic:
    """The value that a register had at the start of the path, plus offset."""

    register: str
    offset: int = 0


@dataclass(frozen=True)
class Status:
    """A copy of CPSR, of which only the mode is known."""

    mode: int


Value = int | Slot | Symbolic | Status | None  # None: unknown
Address = int | Symbolic
CLOBBERED_LR = Symbolic("")  # a call has overwritten the return address
AnyPath = TypeVar("AnyPath", bound="Path")


class Path:
    """One control-flow path, and the state that it reaches."""

    def __init__(
        self, pc: int, mode: int | None, registers: dict[str, Value], abi: Convention
    ) -> None:
        self.pc, self.mode, self.abi = pc, mode, abi
        self.registers = registers  # by banked name
        self.stores: dict[Address, Value] = {}  # the newest last
        self.is_thumb = self.has_called = False
        self.handler_starts: Container[int] = ()
        self.has_jumped = False  # by an indirect branch, to registers["pc"]
        self.returns_from_exception = False  # and so restores registers["cpsr"]
        self.assumptions: dict[str, bool] = {}  # whether each condition passes

    def get_name(self, register: str) -> str:
        return banks.get_banked_name(register, self.abi.word_bits, self.mode)

    def __getitem__(self, register: str) -> Value:
        if register == "pc":
            return self.pc + (4 if self.is_thumb else 8)
        if register.startswith("#"):
            return int(register[1:], 0) if IMMEDIATE.fullmatch(register) else None
        value = self.registers.get(self.get_name(register))
        return self.truncate(value, 4) if register.startswith("w") else value

    def __setitem__(self, register: str, value: Value) -> None:
        if register[1:] != "zr":
            self.has_jumped |= register == "pc"
            value = self.truncate(value, 4) if register.startswith("w") else value
            self.registers[self.get_name(register)] = value

    def truncate(self, value: Value, size: int) -> Value:
        if isinstance(value, Slot):
            return Slot(value.address, min(value.size, size))
        return value % (1 << 8 * size) if isinstance(value, int) else None

    def resolve(self, value: Value) -> Value:
        """Replaces a Slot with its contents. Only a subclass creates slots."""
        return value

    def load_memory(self, address: Address, size: int) -> Value:
        """Returns the contents of memory that this path has not written."""
        return None

    def step(self: AnyPath) -> list[AnyPath]:
        """Returns the paths after one instruction, the last of which executed it."""
        insn = read_instruction(self.pc)
        # After a call that never returns, it would run on into whatever comes next.
        is_next_handler = self.has_called and self.pc in self.handler_starts
        if is_next_handler or insn.operation.startswith(NOT_CODE):
            return []
        condition, paths = insn.condition, []
        passes = self.assumptions.get(condition or "")
        if insn.operation in TEST_BRANCHES or condition and not passes:
            paths.append(self.fork(insn, False))
        if passes is not False:
            paths.append(self.fork(insn, True))
        return paths

    def fork(self: AnyPath, insn: Instruction, executes: bool) -> AnyPath:
        """Returns a copy of the path, after insn has been executed or skipped."""
        path = copy.copy(self)
        path.registers, path.stores = dict(self.registers), dict(self.stores)
        path.has_jumped = path.returns_from_exception = False
        if insn.condition:
            opposite = psr.get_opposite_condition(insn.condition)
            assumed = {insn.condition: executes, opposite: not executes}
            path.assumptions = self.assumptions | assumed
        if executes:
            path.apply_instruction(insn)
        is_branch = executes and insn.operation in DIRECT_BRANCHES
        target = insn.target if is_branch else None
        path.pc = insn.next_address if target is None else target
        return path

    def apply_instruction(self, insn: Instruction) -> None:
        operation, operands = insn.operation, insn.operands
        if insn.changes_flags:
            self.assumptions = {}
        if operation in CALLS or operation in ("svc", "hvc", "smc"):
            self.apply_call(is_trap=operation not in CALLS)
        elif operation in REGISTER_BRANCHES:
            self["pc"] = self[operands[0] if operands else self.abi.link_register]
        elif operation == "eret":
            self["pc"] = self["elr"]
        elif operation.startswith(("cps", "msr", "mrs")):
            self._apply_status_access(operation, [each.lower() for each in operands])
        elif TRANSFERS.match(operation):
            self._apply_transfer(insn)
        elif operands and operation not in (*DIRECT_BRANCHES, *COMPARISONS, "ccmp"):
            self._apply_operation(insn)
        if insn.returns_from_exception:
            self.returns_from_exception = True
            if not operation.startswith("rfe"):
                self["cpsr"] = self["spsr"]
        elif self.has_jumped and self.is_linked_branch(insn):
            self.has_jumped = False
            self.apply_call()

    def is_linked_branch(self, insn: Instruction) -> bool:
        """Whether `mov lr, pc` has made this branch a call."""
        return self[self.abi.link_register] == insn.next_address

    def apply_call(self, is_trap: bool = False) -> None:
        self.has_called = True
        for name in self.abi.roles.keys() - {"sp", "pc", *self.abi.callee_saved}:
            if not is_trap or name in self.abi.result_registers:
                self[name] = CLOBBERED_LR if name == self.abi.link_register else None
        if isinstance(sp := self["sp"], Symbolic):  # the callee may overwrite these
            for address in list(self.stores):
                if isinstance(address, Symbolic) and address.register == sp.register:
                    if address.offset < sp.offset:
                        del self.stores[address]

    def _apply_operation(self, insn: Instruction) -> None:
        operation, operands = insn.operation, insn.operands
        result: Value = None
        if operation in ("mov", "movw") and len(operands) == 2:
            result = self[operands[1]]
        elif operation in ("adr", "adrp"):
            result = insn.target
        elif operation in OPERATORS:
            result = self._calculate(operation, operands)
        for register in insn.destinations:
            self[register] = result

    def evaluate_comparison(self, insn: Instruction) -> dict[str, bool]:
        """Returns whether "eq" and "ne" pass, after a CMP of two known numbers."""
        if insn.operation != "cmp":
            return {}
        left, right = self._evaluate_operands(insn.operands)
        if not isinstance(left, int) or right is None:
            return {}
        return {"eq": left == right, "ne": left != right}

    def _evaluate_operands(self, operands: list[str]) -> tuple[Value, int | None]:
        """operands are a register, and a second operand with its optional shift."""
        left = self.resolve(self[operands[0]])
        with suppress(KeyError, ValueError):
            bits = self.abi.word_bits
            return left, evaluate_operand(operands[1:], self._read_number, bits)
        return left, None

    def _read_number(self, register: str) -> int:
        if not isinstance(value := self.resolve(self[register]), int):
            raise KeyError(register)
        return value

    def _calculate(self, operation: str, operands: list[str]) -> Value:
        """With two operands, the destination is also the first source."""
        left, right = self._evaluate_operands(operands[len(operands) > 2 :])
        if right is None:
            return None
        if operation in ("add", "sub"):
            return self._add(left, right if operation == "add" else -right)
        if isinstance(left, Status):
            return Status(OPERATORS[operation](left.mode, right) & psr.MODE_MASK)
        if isinstance(left, int):
            return OPERATORS[operation](left, right) % (1 << self.abi.word_bits)
        return None

    def _add(self, value: Value, offset: int) -> Address | None:
        bits = self.abi.word_bits
        if isinstance(value, Symbolic):
            return Symbolic(value.register, sign_extend(value.offset + offset, bits))
        return (value + offset) % (1 << bits) if isinstance(value, int) else None

    def _apply_status_access(self, operation: str, operands: list[str]) -> None:
        if operation == "mrs":
            is_status = operands[1] in ("cpsr", "apsr") and self.mode is not None
            self[operands[0]] = (
                Status(self.mode or 0) if is_status else self[operands[1]]
            )
        elif operation != "msr":
            if mode := re.search(r"#(\w+)", operands[-1]):
                self.set_mode(int(mode[1], 0))
        elif operands[0] == "spsel":
            self.select_stack(self.resolve(self[operands[1]]))
        elif fields := re.fullmatch(r"([cs]psr)_([fsxc]+)", operands[0]):
            if "c" in fields[2] and fields[1] == "cpsr":
                self.set_mode(self.resolve(self[operands[1]]))
            elif "c" in fields[2]:
                self["spsr"] = self[operands[1]]
        elif self.get_name(operands[0]) in self.registers:
            self[operands[0]] = self[operands[1]]

    def select_stack(self, selector: Value) -> None:
        if self.mode is not None and isinstance(selector, int):
            self.set_mode(self.mode & ~1 | selector & 1)

    def set_mode(self, status: Value) -> None:
        """An unknown status is taken to keep the mode, as one that masks IRQs does."""
        status = status.mode if isinstance(status, Status) else status
        if isinstance(status, int):
            mode = banks.get_mode(status, self.abi.word_bits)
            self.mode = self.mode if mode is None else mode

    def _apply_transfer(self, insn: Instruction) -> None:
        """Decodes with each register that is not a number as 0, and then adds it."""
        not_numbers = set()

        def read_number(register: str) -> int:
            value = self.resolve(self[register])
            not_numbers.update([] if isinstance(value, int) else [register])
            return value if isinstance(value, int) else 0

        transfer = decode_transfer(insn, read_number, self.abi.word_bits)
        transfer = transfer or decode_return_state(insn, read_number)
        if not transfer:
            for register in insn.destinations:
                self[register] = None
            return
        has_known_offset = not_numbers <= {transfer.base}
        base = self.resolve(self[transfer.base]) if has_known_offset else None
        start = self._add(base if not_numbers else 0, transfer.address)
        is_literal = transfer.base == "pc"
        uses_user_bank = insn.text.endswith("^") and not insn.returns_from_exception
        user_names = banks.get_banked_names(32, psr.USER_MODE) if uses_user_bank else {}
        for index, register in enumerate(transfer.registers):
            register = user_names.get(get_canonical_name(register), register)
            address = self._add(start, index * transfer.size)
            if not transfer.is_load:
                if address is not None:
                    self.store(address, transfer.size, self[register])
            elif address is None or transfer.size > self.abi.word_size:
                self[register] = None
            else:
                self[register] = self.load(address, transfer.size, is_literal)
        if transfer.writeback or re.search(r"!|\],", insn.text):
            self[transfer.base] = self._add(base, transfer.writeback)

    def load(self, address: Address, size: int, is_literal: bool) -> Value:
        if is_literal and isinstance(address, int):
            return read_word(address, size)
        if address in self.stores:
            return self.stores[address] if size == self.abi.word_size else None
        return self.load_memory(address, size)

    def store(self, address: Address, size: int, value: Value) -> None:
        word_size = self.abi.word_size
        start = address if isinstance(address, int) else address.offset
        for offset in range(-(start % word_size), size, word_size):
            word = self._add(address, offset)
            assert word is not None
            self.stores.pop(word, None)
            self.stores[word] = value if (offset, size) == (0, word_size) else None
