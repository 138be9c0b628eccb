"""Calls a function on the board as compiled code would, by the AAPCS."""

import struct
from typing import NamedTuple

from pistub.rsp.violations import Violation
from pistub.unattended.session import Session

INSTRUCTION_SIZE = 4
CPSR_THUMB_BITS = 0x0600FC20  # T and IT
POISON = 0xBADC0DE0BADC0000  # plus four times the register's number


class Convention(NamedTuple):
    register_prefix: str
    argument_count: int  # of those in registers
    register_count: int  # of those below SP and LR
    callee_saved: range
    target_register: int
    call_instruction: int  # through target_register
    link_register: str


CONVENTIONS = {
    32: Convention("r", 4, 13, range(4, 12), 12, 0xE12FFF3C, "lr"),  # blx ip
    64: Convention("x", 8, 30, range(19, 30), 16, 0xD63F0200, "x30"),  # blr x16
}


class Call:
    """Prepares a call. The program then returns to return_address.

    The stub's checker sees only calls that execute, so a call instruction is written to
    call_address, which must be code that will not run again.
    """

    def __init__(
        self, session: Session, call_address: int, function: int, arguments: list[int]
    ) -> None:
        self._session, self._function = session, function
        self.return_address = call_address + INSTRUCTION_SIZE
        bits = session.board.bits
        convention = CONVENTIONS[bits]
        words = [argument % (1 << bits) for argument in arguments]
        values = [
            (POISON + 4 * i) % (1 << bits) for i in range(convention.register_count)
        ]
        in_registers = words[: convention.argument_count]
        values[: len(in_registers)] = in_registers
        values[convention.target_register] = function
        names = [f"{convention.register_prefix}{i}" for i in range(len(values))]
        for name, value in zip(names, values):
            session.write_register(name, value)
        self._saved_values = {names[i]: values[i] for i in convention.callee_saved}
        self._saved_values["sp"] = self._push_words(words[len(in_registers) :])

        session.write_memory(
            call_address, struct.pack("<I", convention.call_instruction)
        )
        if bits == 32 and (cpsr := session.read_register("cpsr")) & CPSR_THUMB_BITS:
            session.write_register("cpsr", cpsr & ~CPSR_THUMB_BITS)
        session.write_register("pc", call_address)

    def find_violations(self) -> list[Violation]:
        """After the return, compares SP and the callee-saved registers."""
        return [
            Violation(self._function, name, expected, actual)
            for name, expected in self._saved_values.items()
            if (actual := self._session.read_register(name)) != expected
        ]

    def _push_words(self, words: list[int]) -> int:
        """Returns the new SP, which is aligned to two words."""
        size = self._session.board.bits // 8
        data = b"".join(word.to_bytes(size, "little") for word in words)
        sp = (self._session.read_register("sp") - len(data)) & -2 * size
        self._session.write_memory(sp, data)
        self._session.write_register("sp", sp)
        return sp
