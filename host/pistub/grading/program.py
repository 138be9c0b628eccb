"""A submission's built program: its symbols, and names for its addresses."""

import functools
from pathlib import Path

from pistub.boards import Board
from pistub.elf import MAPPING_SYMBOL, ElfImage
from pistub.grading.call import INSTRUCTION_SIZE
from pistub.grading.checks import Address, Value
from pistub.tracing.source_lines import SourceLines


class Program:
    def __init__(self, path: Path, board: Board) -> None:
        self._path, self._board = path, board
        self.elf = ElfImage(path)
        # A global symbol follows the local ones, so it replaces one of the same name.
        self.symbols = {
            name: address
            for name, address in self.elf.symbols
            if name and not MAPPING_SYMBOL.fullmatch(name)
        }

    @functools.cached_property
    def end_address(self) -> int | None:
        """The address after the last section, unless .bss or the like is there."""
        end = max(section.end for section in self.elf.sections)
        is_unused = max(self.elf.link_addresses.values()) < end
        return end if is_unused and end % INSTRUCTION_SIZE == 0 else None

    def resolve(self, value: Value) -> int:
        if not isinstance(value, Address):
            return value
        base = self.symbols[value.symbol] if value.symbol else 0
        return (base + value.offset) % (1 << self.elf.bits)

    def contains(self, address: int) -> bool:
        return any(section.contains(address) for section in self.elf.sections)

    def find_symbol(self, address: int) -> str | None:
        """Prefers a global symbol."""
        names = (
            name
            for name, value in reversed(self.symbols.items())
            if value | 1 == address | 1
        )
        return next(names, None) if self.contains(address) else None

    def find_line(self, pc: int, lr: int) -> str:
        """Returns FILE:LINE, or else a function, or else the address."""
        return self._source_lines.find_location(pc, lr)

    @functools.cached_property
    def _source_lines(self) -> SourceLines:
        return SourceLines(self._board, str(self._path))
