"""Encodes an ELF core file in Linux's layout, the only one that GDB has for AArch64."""

import struct
from typing import NamedTuple

from pistub.elf import MemoryBlock

ET_CORE = 4
PT_LOAD, PT_NOTE = 1, 4
PF_ALL = 7
NT_PRSTATUS, NT_FPREGSET, NT_ARM_VFP = 1, 2, 0x400
NT_FILE, NT_GDB_TDESC = 0x46494C45, 0xFF000000
IDENTIFICATION_SIZE = 16
HEADER_PATTERN = rb"(?s)\x7fELF.{12}\x04\x00"  # e_ident, and e_type of ET_CORE
VFP_DATA_SIZE = 32 * 8


class Layout(NamedTuple):
    """Each string is a format for `struct`."""

    elf_class: int
    machine: int
    flags: int
    word: str
    header: str  # from e_type on
    program_header: str
    status: str  # struct elf_prstatus: the signal, the thread and the registers


LAYOUTS = {
    32: Layout(1, 40, 0x05000000, "I", "<2H5I6H", "<8I", "<12xH10xI44x72s4x"),
    64: Layout(2, 183, 0, "Q", "<2HI3QI6H", "<2I6Q", "<12xH18xI76x272s8x"),
}


class Thread(NamedTuple):
    number: int
    general: bytes  # r0 to pc, and cpsr; or x0 to x30, sp, pc and cpsr
    float_data: bytes  # the d or v registers; empty if they are unavailable
    float_control: bytes  # fpscr; or fpsr and fpcr


def encode_core(
    bits: int, signal: int, threads: list[Thread], blocks: list[MemoryBlock]
) -> bytes:
    """GDB selects the first of `threads`."""
    layout = LAYOUTS[bits]
    notes = b"".join(_encode_thread(bits, signal, thread) for thread in threads)
    if bits == 32:
        notes += _encode_arm_description(len(threads[0].float_data) // 8)
    notes += _encode_file_mapping(layout, blocks[0].address) if blocks else b""
    segments = [(PT_NOTE, MemoryBlock(0, notes)), *((PT_LOAD, each) for each in blocks)]

    header_size = IDENTIFICATION_SIZE + struct.calcsize(layout.header)
    entry_size = struct.calcsize(layout.program_header)
    output = [b"\x7fELF%c\1\1" % layout.elf_class + bytes(9)]
    fields = ET_CORE, layout.machine, 1, 0, header_size, 0, layout.flags
    sizes = header_size, entry_size, len(segments), 0, 0, 0
    output.append(struct.pack(layout.header, *fields, *sizes))
    offset = header_size + entry_size * len(segments)
    for kind, block in segments:
        extent = offset, block.address, 0, len(block.data), len(block.data)
        values = (*extent, PF_ALL) if bits == 32 else (PF_ALL, *extent)
        output.append(struct.pack(layout.program_header, kind, *values, 4))
        offset += len(block.data)
    return b"".join([*output, *(block.data for _, block in segments)])


def _encode_note(owner: bytes, kind: int, data: bytes) -> bytes:
    header = struct.pack("<3I", len(owner) + 1, len(data), kind)
    return header + b"".join(
        each + bytes(-len(each) % 4) for each in (owner + b"\0", data)
    )


def _encode_thread(bits: int, signal: int, thread: Thread) -> bytes:
    status = struct.pack(LAYOUTS[bits].status, signal, thread.number, thread.general)
    notes = _encode_note(b"CORE", NT_PRSTATUS, status)
    if not thread.float_data:
        return notes
    if bits == 32:
        data = thread.float_data.ljust(VFP_DATA_SIZE, b"\0") + thread.float_control
        return notes + _encode_note(b"LINUX", NT_ARM_VFP, data)
    data = thread.float_data + thread.float_control + bytes(8)
    return notes + _encode_note(b"CORE", NT_FPREGSET, data)


def _encode_arm_description(double_count: int) -> bytes:
    """Without a target description, GDB would assume no VFP."""
    types = {"sp": "data_ptr", "pc": "code_ptr"}
    core = "".join(
        f"<reg name='{name}' bitsize='32' type='{types.get(name, 'uint32')}'/>"
        for name in (*(f"r{n}" for n in range(13)), "sp", "lr", "pc", "cpsr")
    )
    features = f"<feature name='org.gnu.gdb.arm.core'>{core}</feature>"
    if double_count:
        vfp = "".join(
            f"<reg name='d{n}' bitsize='64' type='ieee_double'/>"
            for n in range(double_count)
        )
        vfp += "<reg name='fpscr' bitsize='32' group='float'/>"
        features += f"<feature name='org.gnu.gdb.arm.vfp'>{vfp}</feature>"
    xml = f"<target><architecture>arm</architecture>{features}</target>\0"
    return _encode_note(b"GDB", NT_GDB_TDESC, xml.encode())


def _encode_file_mapping(layout: Layout, saved_address: int) -> bytes:
    """Maps one byte, which a segment overrides, to a file that is always there.

    GDB takes whatever a core file lacks from the executable, and so would show a
    variable's initial value as its last. It does not if the file lists any mapping.
    """
    # The number of mappings, the page size, and a start, an end and a file offset.
    words = struct.pack(f"<5{layout.word}", 1, 1, saved_address, saved_address + 1, 0)
    return _encode_note(b"CORE", NT_FILE, words + b"/dev/null\0")
