"""Gives a high-half kernel symbols while it runs at its physical address.

GDB then holds the ELF's symbols twice, so that a breakpoint has a location on each side
of the jump. The second copy is removed once the program has left that code, since the
same low addresses may then belong to a user process.
"""

import functools
from contextlib import suppress
from typing import NamedTuple

import gdb

from pistub.commands.connect import get_executable_path, proxy, quote_path
from pistub.elf import ElfImage, Section
from pistub.errors import UserError
from pistub.views.gdb_api.cli import run_command
from pistub.views.gdb_api.events import add_listener, add_stop_listener
from pistub.views.gdb_api.inferior import read_register
from pistub.views.gdb_api.memory import read_bytes

WORD_SIZE = 4


class Executable(NamedTuple):
    path: str
    elf: ElfImage


class PhysicalSymbols:
    def __init__(self) -> None:
        # Of the second copy: the command that added it, and an address in it.
        self._command, self._address = "", 0
        for registry in (gdb.events.new_objfile, gdb.events.clear_objfiles):
            add_listener(registry, lambda _: _read_executable.cache_clear())
        add_listener(gdb.events.exited, lambda _: self._prepare_run())
        add_listener(gdb.events.before_prompt, lambda _: self.update())  # for `thread`
        add_stop_listener(lambda _: self.update())

    def update(self) -> None:
        """Adds or removes the second copy, to suit the selected thread's PC."""
        if not (proxy.is_connected and (executable := _read_executable())):
            return
        with suppress(gdb.error, gdb.GdbError):  # there is no process, or no PC
            pc = read_register("pc")
            for section in executable.elf.sections:
                if section.is_high_half and _is_at(section, pc):
                    self._add(executable, section)
                    return
            self.remove()

    def remove(self) -> None:
        if self._command:
            with suppress(gdb.error):  # the user has removed it
                run_command(f"remove-symbol-file -a {self._address:#x}")
        self._command = ""

    def _prepare_run(self) -> None:
        """`run` does not stop at the first instruction, where `update` would act."""
        if proxy.is_connected and (executable := _read_executable()):
            first = min(executable.elf.sections, key=lambda each: each.load_address)
            if first.is_high_half:
                self._add(executable, first)

    def _add(self, executable: Executable, section: Section) -> None:
        """Moves each high section by as much as `section` is from its link address."""
        offset = section.address - section.load_address
        addresses = executable.elf.link_addresses
        # With -o, GDB would move the executable's own sections too. With -s, address 0
        # means "by as much as the previous section", so the lowest section comes last.
        command = f"add-symbol-file {quote_path(executable.path)}" + "".join(
            f" -s {name} {addresses[name] - offset:#x}"
            for name in sorted(addresses, key=addresses.__getitem__, reverse=True)
            if addresses[name] >= offset
        )
        if command != self._command:
            self.remove()
            run_command(command)
            self._command, self._address = command, section.load_address


@functools.cache
def _read_executable() -> Executable | None:
    """Returns None unless the executable is a high-half kernel."""
    path = get_executable_path() or ""
    with suppress(UserError):
        elf = ElfImage(path)
        if any(section.is_high_half for section in elf.sections):
            return Executable(path, elf)
    return None


def _is_at(section: Section, pc: int) -> bool:
    """Whether pc is a load address in section, and holds that instruction."""
    expected = section.get_loaded_bytes(pc, WORD_SIZE)
    with suppress(gdb.MemoryError):
        return bool(expected) and read_bytes(pc, len(expected)) == expected
    return False


physical_symbols = PhysicalSymbols()
