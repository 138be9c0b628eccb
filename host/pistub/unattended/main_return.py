"""Detects the return of `main` into a halt loop, with breakpoints."""

from pistub.elf import ElfImage
from pistub.program_end import INSTRUCTION_SIZE, find_end_addresses
from pistub.unattended.session import Session
from pistub.unattended.stop import Stop


class MainReturn:
    """A panic or a parked core may branch to the same loop. So this first stops at the
    call of `main`, and a return must have that call's core and SP."""

    def __init__(self, session: Session, elf: ElfImage) -> None:
        self.has_returned = False
        self._session = session
        self._call: tuple[int, int] | None = None  # (core, SP)
        self._call_addresses = [
            address - INSTRUCTION_SIZE for address in find_end_addresses(elf)
        ]
        for address in self._call_addresses:
            session.set_breakpoint(address)

    def handle_breakpoint(self, stop: Stop) -> bool:
        """Returns True if the program has halted, and False if it must be resumed."""
        assert stop.pc is not None
        state = stop.core, self._session.read_register("sp")
        if self._call is None:
            self._call = state
            for address in self._call_addresses:
                self._session.clear_breakpoint(address)
            self._session.set_breakpoint(stop.pc + INSTRUCTION_SIZE)
            return False
        if stop.core != self._call[0]:  # it would hit the breakpoint forever
            self._session.clear_breakpoint(stop.pc)
            return False
        self.has_returned = state == self._call
        return True
