"""The code around PC: assembly source as written, or disassembly with source lines."""

import functools
import os

import gdb

from pistub.views.arm.instruction import Instruction
from pistub.views.gdb_api import inferior, memory, symbols
from pistub.views.gdb_api.style import apply_style

MAX_INSTRUCTION_LENGTH = 4
PC_ROW_FRACTION = 0.35  # of the window's height, from its top
MAX_LOOKBEHIND = 256  # bytes before PC at which disassembly may start
IT_LOOKBEHIND = 16  # bytes that the disassembler reads to find a Thumb IT block

# The last listing's instructions by address, which save `rpi explain` a round trip.
instruction_cache: dict[int, Instruction] = {}


def render_listing(height: int) -> tuple[list[str], int]:
    """Returns the rows, and the index of the first to show in a window."""
    instruction_cache.clear()
    pc = inferior.read_register("pc")
    location = gdb.find_pc_line(pc)
    if (lines := _read_source(location)) and symbols.is_assembly(location.symtab):
        pc_row = location.line - 1
        rows = [
            _format_row(f"{index + 1:3} {line.replace('    ', '  ')}", index == pc_row)
            for index, line in enumerate(lines)
        ]
    else:
        rows, pc_row = _render_disassembly(pc, height)
    return rows, max(0, pc_row - int(height * PC_ROW_FRACTION))


def _render_disassembly(pc: int, height: int) -> tuple[list[str], int]:
    """Returns the rows, and the index of PC's row."""
    rows, pc_row, previous_line = [], 0, None
    for insn in _disassemble_around(pc, height):
        instruction_cache[insn.address] = insn
        symbol = symbols.find_symbol(insn.address)
        if symbol and symbol.offset == 0:
            rows.append(symbol.format("function") + ":")
        location = gdb.find_pc_line(insn.address)
        lines = _read_source(location)
        if lines and (line := lines[location.line - 1]) != previous_line:
            rows.append(apply_style("filename", f"{location.line} ") + line.strip())
            previous_line = line
        pc_row = len(rows) if insn.address == pc else pc_row
        rows.append(_format_row(f"{insn.address:x}  {insn.text}", insn.address == pc))
    return rows or [f"There is no memory at {pc:#x}."], pc_row


def _disassemble_around(pc: int, height: int) -> list[Instruction]:
    """Starts at a symbol or a source line, since instructions may differ in length."""
    symbol = symbols.find_symbol(pc)
    starts = (pc - symbol.offset if symbol else pc, gdb.find_pc_line(pc).pc or pc, pc)
    address = next(start for start in starts if 0 <= pc - start <= MAX_LOOKBEHIND)
    start, end = max(address - IT_LOOKBEHIND, 0), pc + height * MAX_INSTRUCTION_LENGTH
    instructions = []
    with memory.restrict_reads(start, end + MAX_INSTRUCTION_LENGTH - start):
        while address < end:
            try:
                instructions.append(insn := memory.read_instruction(address))
            except gdb.MemoryError:
                break
            address = pc if address < pc < insn.next_address else insn.next_address
    return instructions


def _format_row(text: str, is_current: bool) -> str:
    return apply_style("highlight", f"=> {text}") if is_current else f"   {text}"


def _read_source(location: gdb.Symtab_and_line) -> list[str]:
    """Returns the file's lines, or [] if it is unreadable or lacks location.line."""
    if not location.symtab:
        return []
    path = location.symtab.fullname()
    try:
        lines = _read_lines(path, os.path.getmtime(path))
    except OSError:
        return []
    return lines if 0 < location.line <= len(lines) else []


@functools.lru_cache(maxsize=16)
def _read_lines(path: str, modification_time: float) -> list[str]:
    with open(path, encoding="utf-8", errors="replace") as file:
        return file.read().expandtabs().split("\n")
