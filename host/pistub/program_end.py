"""Finds where a program's `main` returns into a loop that does nothing more."""

import struct
from collections.abc import Callable, Iterator
from typing import NamedTuple

from pistub.bits import sign_extend
from pistub.elf import ElfImage, Section

INSTRUCTION_SIZE = 4
MAX_HALT_LOOP_LENGTH = 8


class InstructionSet(NamedTuple):
    # These take an encoding, and return its target's offset or None.
    decode_call: Callable[[int], int | None]
    decode_branch: Callable[[int], int | None]
    idle_encodings: tuple[int, ...]  # NOP, WFE and WFI
    is_return: Callable[[int], bool]


def _decode_arm_call(word: int) -> int | None:
    offset = 8 + 4 * sign_extend(word, 24)
    if word >> 25 == 0x7D:  # BLX, to Thumb code
        return offset + (word >> 23 & 2)
    return offset if word >> 24 == 0xEB else None


def _is_arm_return(word: int) -> bool:
    """BX LR, MOV PC, LR, and both encodings of a POP that includes PC."""
    is_pop_list = word & 0xFFFF8000 == 0xE8BD8000
    return is_pop_list or word in (0xE12FFF1E, 0xE1A0F00E, 0xE49DF004)


ARM = InstructionSet(
    _decode_arm_call,
    lambda word: 8 + 4 * sign_extend(word, 24) if word >> 24 == 0xEA else None,
    (0xE1A00000, 0xE320F000, 0xE320F002, 0xE320F003),
    _is_arm_return,
)
A64 = InstructionSet(
    lambda word: 4 * sign_extend(word, 26) if word >> 26 == 0x25 else None,
    lambda word: 4 * sign_extend(word, 26) if word >> 26 == 0x05 else None,
    (0xD503201F, 0xD503205F, 0xD503207F),
    lambda word: word == 0xD65F03C0,
)


class HaltLoop(NamedTuple):
    section: Section
    address: int  # of the loop's first instruction
    follows_main: bool  # False if the loop is in `main` itself


def find_end_addresses(elf: ElfImage) -> list[int]:
    """Returns the address after each call of `main` that only a halt loop follows."""
    return [
        address
        for section, address in _list_return_addresses(elf)
        if _find_loop_address(elf, section, address) is not None
    ]


def find_halt_loops(elf: ElfImage) -> list[HaltLoop]:
    """Returns the loops that `main` returns into, or if nothing calls it, ends in.

    The latter need a label, such as `halt`. C's `for (;;)` has none, and runs on.
    """
    return_addresses = _list_return_addresses(elf)
    loops = [
        HaltLoop(section, loop_address, follows_main=bool(return_addresses))
        for section, address in return_addresses or _find_first_branch_of_main(elf)
        if (loop_address := _find_loop_address(elf, section, address)) is not None
    ]
    if not return_addresses:
        labels = {each.address for each in elf.symbols if each.name.isidentifier()}
        loops = [loop for loop in loops if loop.address in labels]
    return list({loop.address: loop for loop in loops}.values())


def _get_instruction_set(elf: ElfImage) -> InstructionSet:
    return A64 if elf.bits == 64 else ARM


def _iterate_code(elf: ElfImage) -> Iterator[tuple[Section, int, int]]:
    """Yields the section, address and encoding of each ARM or A64 instruction."""
    for section in elf.sections:
        for offset, size, is_thumb in section.code_ranges:
            code = b"" if is_thumb else section.data[offset : offset + (size & ~3)]
            for index, (word,) in enumerate(struct.iter_unpack("<I", code)):
                yield section, section.address + offset + INSTRUCTION_SIZE * index, word


def _list_return_addresses(elf: ElfImage) -> list[tuple[Section, int]]:
    if (main_address := dict(elf.symbols).get("main")) is None:
        return []
    decode_call = _get_instruction_set(elf).decode_call
    return [
        (section, address + INSTRUCTION_SIZE)
        for section, address, word in _iterate_code(elf)
        if decode_call(word) == (main_address & ~1) - address
    ]


def _find_first_branch_of_main(elf: ElfImage) -> list[tuple[Section, int]]:
    """Returns the first unconditional branch, or [] if `main` returns before it."""
    instruction_set = _get_instruction_set(elf)
    next_address = dict(elf.symbols).get("main")
    for section, address, word in _iterate_code(elf) if next_address else ():
        if address == next_address:
            if instruction_set.is_return(word):
                break
            if instruction_set.decode_branch(word) is not None:
                return [(section, address)]
            next_address = address + INSTRUCTION_SIZE
    return []


def _find_loop_address(elf: ElfImage, section: Section, address: int) -> int | None:
    """Follows the code at `address`. Returns None unless it only idles in a loop."""
    instruction_set = _get_instruction_set(elf)
    visited_addresses: set[int] = set()
    while section.contains(address) and len(visited_addresses) < MAX_HALT_LOOP_LENGTH:
        if address in visited_addresses:
            return address
        visited_addresses.add(address)
        data = section.data[address - section.address :][:INSTRUCTION_SIZE]
        word = int.from_bytes(data, "little")
        if word in instruction_set.idle_encodings:
            address += INSTRUCTION_SIZE
        elif (offset := instruction_set.decode_branch(word)) is not None:
            address += offset
        else:
            break
    return None
