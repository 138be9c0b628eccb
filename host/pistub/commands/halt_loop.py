"""Stops the program when it has ended in a halt loop, as it does after `main`.

The breakpoint is internal, so it has no number that the user sees. It is a hardware
one, since a trap instruction makes the hypervisor trap the MMU's registers too.
"""

import re
from contextlib import suppress
from pathlib import Path

import gdb

from pistub.bits import sign_extend
from pistub.commands.connect import get_program_path, proxy
from pistub.elf import ElfImage
from pistub.errors import UserError
from pistub.program_end import INSTRUCTION_SIZE, HaltLoop, find_halt_loops
from pistub.rsp.packets import OK
from pistub.views.gdb_api.events import add_listener, add_stop_listener
from pistub.views.gdb_api.inferior import get_gdb_connection, get_stub_info, to_unsigned
from pistub.views.gdb_api.main_function import is_main_void
from pistub.views.gdb_api.memory import read_bytes
from pistub.views.gdb_api.style import print_lines

INTERRUPT_MASKS = 0xC0  # I and F, in CPSR and in PSTATE
SECOND_CORE_QUERY = b"T2"  # the proxy replies OK if any secondary core runs
MI_OPTION = re.compile(rb"\0--?(i|ui|interpreter)[=\0](mi|dap)")
RESTART_HINT = "`rpi load` starts it again."


def _is_machine_interface() -> bool:
    """GDB's Python API does not tell which interpreter is in use."""
    with suppress(OSError):
        return bool(MI_OPTION.search(Path("/proc/self/cmdline").read_bytes()))
    return False


def _read_register(name: str) -> int:
    """Runs no GDB command, so it is safe while GDB handles an event."""
    return to_unsigned(gdb.parse_and_eval(f"${name}"))


def _is_loop_at(loop: HaltLoop, address: int) -> bool:
    """Whether the memory at `address` holds the loop's first instruction."""
    offset = loop.address - loop.section.address
    expected = loop.section.data[offset : offset + INSTRUCTION_SIZE]
    with suppress(gdb.MemoryError):
        return read_bytes(address, INSTRUCTION_SIZE) == expected
    return False


class HaltBreakpoint(gdb.Breakpoint):
    def __init__(self, loop: HaltLoop) -> None:
        location = f"*{loop.address:#x}"
        super().__init__(location, gdb.BP_HARDWARE_BREAKPOINT, internal=True)
        self.loop = loop
        self.has_stopped = False
        # The CLI would print its negative number. Under MI a silent stop has no frame.
        self.silent = not _is_machine_interface()

    def stop(self) -> bool:
        """A program that can take an interrupt, or has other cores, is only idle."""
        if gdb.parameter("exec-direction") == "reverse":
            return False
        self.has_stopped = (
            _read_register("cpsr") & INTERRUPT_MASKS == INTERRUPT_MASKS
            and get_gdb_connection().send_packet(SECOND_CORE_QUERY) != OK
            and _is_loop_at(self.loop, self.loop.address)  # not another address space
        )
        if not self.has_stopped:
            self.enabled = False  # or each iteration would cost a round trip
        return self.has_stopped


class HaltWatcher:
    def __init__(self) -> None:
        self._breakpoints: list[HaltBreakpoint] = []
        self._elf: ElfImage | None = None
        self._loops: list[HaltLoop] = []
        self._is_stale = True  # the program or the connection has changed
        removed = gdb.events.connection_removed  # type: ignore[attr-defined]
        add_listener(removed, self._mark_stale)
        add_listener(gdb.events.clear_objfiles, self._mark_stale)
        add_listener(gdb.events.new_objfile, self._on_new_objfile)
        add_listener(gdb.events.cont, self._on_resume)
        add_stop_listener(self._on_stop)

    def _mark_stale(self, _: object) -> None:
        self._is_stale = True

    def _on_new_objfile(self, event: object) -> None:
        objfile = getattr(event, "new_objfile")
        self._is_stale |= objfile.filename == objfile.progspace.filename

    def _on_resume(self, _: object) -> None:
        """GDB inserts its breakpoints after this event. No command may fail in here."""
        was_stale, self._is_stale = self._is_stale, False
        if was_stale:
            self._set_breakpoints([])
            self._read_program()
        if not (self._elf and self._loops):
            return
        with suppress(gdb.error):  # there are no registers yet
            pc = _read_register("pc")
            first_address = min(each.load_address for each in self._elf.sections)
            if was_stale or pc in (first_address, self._elf.entry):
                self._set_breakpoints(self._list_loaded_loops())
            for each in self._breakpoints:
                each.has_stopped = False
                if not each.enabled and pc != each.loop.address:
                    each.enabled = True

    def _read_program(self) -> None:
        self._elf, self._loops = None, []
        if proxy.is_connected and (path := get_program_path()):
            with suppress(UserError):
                self._elf = ElfImage(path)
                self._loops = find_halt_loops(self._elf)

    def _list_loaded_loops(self) -> list[HaltLoop]:
        """The Pi 1 uses a trap instruction, which must not go into another program.

        There, a breakpoint at an unmapped address also disables the fast path.
        """
        info = get_stub_info()
        has_comparators = bool(info and info.board.name != "pi1")
        return [
            loop
            for loop in self._loops
            if has_comparators
            or (not loop.section.is_high_half and _is_loop_at(loop, loop.address))
        ]

    def _set_breakpoints(self, loops: list[HaltLoop]) -> None:
        self._breakpoints = [each for each in self._breakpoints if each.is_valid()]
        if loops != [each.loop for each in self._breakpoints]:
            while self._breakpoints:
                self._breakpoints.pop().delete()
            self._breakpoints = [HaltBreakpoint(loop) for loop in loops]

    def _on_stop(self, event: object) -> None:
        for each in self._breakpoints:
            if each.has_stopped and self._elf:
                each.has_stopped = False
                hits = getattr(event, "breakpoints", ())
                if all(hit.is_valid() and hit.silent for hit in hits):
                    gdb.execute("down 0")  # as `frame`, without its hook
                    gdb.execute("display")
                cause = _describe_end(each.loop, self._elf.bits)
                print_lines([f"The program has ended: {cause}. {RESTART_HINT}"])


def _describe_end(loop: HaltLoop, bits: int) -> str:
    if not loop.follows_main:
        return "main is in its halt loop"
    if is_main_void():
        return "main returned"
    value = _read_register("x0" if bits == 64 else "r0") & 0xFFFFFFFF
    return f"main returned {sign_extend(value, 32)}"


watcher = HaltWatcher()
