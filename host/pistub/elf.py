"""Reads ELF files and raw images. This is the only module that uses pyelftools."""

import re
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from elftools.common.exceptions import ELFError
from elftools.elf import sections as elf_sections
from elftools.elf.constants import SH_FLAGS
from elftools.elf.elffile import ELFFile

from pistub import raw_image
from pistub.boards import BOARDS, Board, find_board
from pistub.errors import UserError

# $a, $t, $x and $d mark the start of ARM code, Thumb code, A64 code and data.
MAPPING_SYMBOL = re.compile(r"\$([atxd])(\..*)?")
MAX_ZERO_FILLED_GAP = 1 << 20  # between sections; a larger gap starts a new block
PHYSICAL_ADDRESS_LIMIT = 1 << 30  # every program is loaded below it

CORTEX_M = "Cortex-M"
# Values of Tag_CPU_arch (Addenda to the ABI for the Arm Architecture, 3.3.5.2).
# The others are ARMv6K and earlier, which every 32-bit board runs.
ARCHITECTURE_NAMES = {
    8: "ARMv6T2",
    10: "ARMv7",
    **dict.fromkeys((14, 15, 18, 19, 20), "ARMv8"),
    22: "ARMv9",
    **dict.fromkeys((11, 12, 13, 16, 17, 21), CORTEX_M),
}


@dataclass(frozen=True)
class MemoryBlock:
    address: int
    data: bytes

    @property
    def end(self) -> int:
        return self.address + len(self.data)

    def contains(self, address: int) -> bool:
        return self.address <= address < self.end

    def overlaps(self, start: int, size: int) -> bool:
        return start < self.end and self.address < start + size


class CodeRange(NamedTuple):
    offset: int  # from the start of the section
    size: int
    is_thumb: bool


@dataclass(frozen=True)
class Section(MemoryBlock):
    """A loadable section with contents. `address` is its link address."""

    name: str
    load_address: int
    is_writable: bool
    code_ranges: tuple[CodeRange, ...]  # empty in a stripped file

    @property
    def is_high_half(self) -> bool:
        """Whether it is loaded into RAM, but linked where only the MMU can put it."""
        return self.load_address < PHYSICAL_ADDRESS_LIMIT <= self.address

    def get_loaded_bytes(self, load_address: int, size: int) -> bytes:
        """Returns b"" if load_address is outside the section."""
        offset = load_address - self.load_address
        return self.data[offset : offset + size] if offset >= 0 else b""


class Symbol(NamedTuple):
    name: str
    address: int  # bit 0 is set for a Thumb function


class ElfImage:
    """A linked program. Raises UserError if `path` does not hold one.

    A raw image is one section at the firmware's load address, with no symbols.
    """

    def __init__(self, path: str | Path) -> None:
        try:
            self.is_raw = raw_image.is_raw_image(path)
            if self.is_raw:
                self._parse_raw(Path(path))
            else:
                with open(path, "rb") as file:
                    self._parse(ELFFile(file))
        except OSError as error:
            raise UserError(f"{path}: {error.strerror}.") from None
        except ELFError:
            raise UserError(
                f"{path} is not a valid ELF file: it is truncated, or of another type."
                " A raw image's name ends in .img or .bin."
            ) from None
        if not self.sections:
            raise UserError(f"{path} has no loadable section. Is it linked?")

    def _parse(self, elf: ELFFile) -> None:
        self.machine: str = elf.get_machine_arch()
        self.is_little_endian: bool = elf.little_endian
        self.bits: int = elf.elfclass
        self.entry: int = elf["e_entry"]
        self.architecture = ARCHITECTURE_NAMES.get(_read_cpu_arch_tag(elf), "")
        table = elf.get_section_by_name(".symtab")
        symbols = list(table.iter_symbols()) if table else []
        self.symbols = [Symbol(each.name, each["st_value"]) for each in symbols]
        peripheral_base = dict(self.symbols).get("pistub_peripheral_base")
        self._linked_board = find_board(peripheral_base, self.bits)
        mapping = [each for each in symbols if MAPPING_SYMBOL.fullmatch(each.name)]
        sections = [
            _make_section(section, address, [m for m in mapping if m["st_shndx"] == i])
            for i, section in enumerate(elf.iter_sections())
            if (address := _find_load_address(elf, section)) is not None
        ]
        # By name. These include the sections with no contents, such as .bss.
        self.link_addresses: dict[str, int] = {
            section.name: section["sh_addr"]
            for section in elf.iter_sections()
            if section["sh_flags"] & SH_FLAGS.SHF_ALLOC and section["sh_size"]
        }
        # A high-half kernel's linker script need not give physical load addresses.
        lowest = min((section.load_address for section in sections), default=0)
        base = lowest - lowest % PHYSICAL_ADDRESS_LIMIT
        self.sections = [
            replace(each, load_address=each.load_address - base) for each in sections
        ]

    def _parse_raw(self, path: Path) -> None:
        data = raw_image.read_raw_image(path)
        self.bits = raw_image.detect_word_size(data)
        board = next(each for each in BOARDS.values() if each.bits == self.bits)
        address = board.load_address
        self.machine, self.is_little_endian = board.elf_machine, True
        self.architecture = "ARMv7" if path.name.lower().startswith("kernel7") else ""
        self.entry = raw_image.find_start_address(data, self.bits, address)
        self.symbols, self.link_addresses = [], {}
        self.sections = [Section(address, data, ".data", address, True, ())]
        self._linked_board = raw_image.find_board_by_path(path, self.bits)

    def get_section(self, name: str) -> Section:
        return {section.name: section for section in self.sections}[name]

    def get_symbol_address(self, name: str) -> int:
        return dict(self.symbols)[name]

    def find_linked_board(self) -> Board | None:
        """Returns the board whose libpistub.a is linked in, if the file tells."""
        return self._linked_board

    def get_load_blocks(self) -> list[MemoryBlock]:
        """Returns the contents of memory after a load, in order of address."""
        blocks: list[tuple[int, bytearray]] = []
        end = 0
        for section in sorted(self.sections, key=lambda each: each.load_address):
            if not blocks or section.load_address - end > MAX_ZERO_FILLED_GAP:
                blocks.append((section.load_address, bytearray()))
            start, data = blocks[-1]
            offset = section.load_address - start
            data += bytes(max(0, offset - len(data)))
            data[offset : offset + len(section.data)] = section.data
            end = start + len(data)
        return [MemoryBlock(start, bytes(data)) for start, data in blocks]

    def get_load_address(self, link_address: int) -> int:
        """Returns the physical address to which link_address is loaded."""
        for section in self.sections:
            if section.contains(link_address):
                return link_address - section.address + section.load_address
        return link_address


def read_elf_flags(path: str | Path) -> int:
    """Returns the header's e_flags, or 0 if `path` is not a readable ELF file."""
    try:
        with open(path, "rb") as file:
            return int(ELFFile(file)["e_flags"])
    except (OSError, ELFError):
        return 0


def _read_cpu_arch_tag(elf: ELFFile) -> int:
    """Returns Tag_CPU_arch of the Arm build attributes, or 0 if there is none."""
    section = elf.get_section_by_name(".ARM.attributes")
    for vendor in section.iter_subsections("aeabi") if section else ():
        for scope in vendor.iter_subsubsections():
            for attribute in scope.iter_attributes("TAG_CPU_ARCH"):
                return int(attribute.value)
    return 0


def _find_load_address(elf: ELFFile, section: elf_sections.Section) -> int | None:
    if section["sh_type"] == "SHT_NOBITS" or not section["sh_size"]:
        return None
    for segment in elf.iter_segments("PT_LOAD"):
        if segment.section_in_segment(section):
            return int(segment["p_paddr"] + section["sh_offset"] - segment["p_offset"])
    return None


def _make_section(
    section: elf_sections.Section,
    load_address: int,
    mapping_symbols: list[elf_sections.Symbol],
) -> Section:
    address, data = section["sh_addr"], section.data()
    if len(data) < section["sh_size"]:
        raise ELFError(f"Section {section.name} is truncated.")
    kinds = {each["st_value"] - address: each.name[1] for each in mapping_symbols}
    offsets = sorted(offset for offset in kinds if 0 <= offset < len(data))
    starts = [
        offset
        for previous, offset in zip([None, *offsets], offsets)
        if kinds.get(previous) != kinds[offset]
    ]
    code_ranges = tuple(
        CodeRange(start, end - start, is_thumb=kinds[start] == "t")
        for start, end in zip(starts, [*starts[1:], len(data)])
        if kinds[start] != "d"
    )
    is_writable = bool(section["sh_flags"] & SH_FLAGS.SHF_WRITE)
    return Section(address, data, section.name, load_address, is_writable, code_ranges)
