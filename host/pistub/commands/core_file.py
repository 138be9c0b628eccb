"""`rpi gcore`: saves a core file, which GDB opens with no board."""

import os
import re
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import gdb

from pistub.commands.address_ranges import parse_range
from pistub.commands.options import report_write_errors, validate_output_file
from pistub.commands.registry import command
from pistub.commands.task_threads import update_task_threads
from pistub.elf import ElfImage, MemoryBlock
from pistub.errors import UserError
from pistub.views import stub_requests
from pistub.views.core_file import elf_core, extent
from pistub.views.core_file.memory_image import MemoryImage
from pistub.views.core_file.threads import ThreadState, read_stop_signal, read_threads
from pistub.views.gdb_api.cli import UsageError, run_command
from pistub.views.gdb_api.style import print_lines

USAGE = "rpi gcore [FILE [START,END | START,+SIZE]...]"
DEFAULT_FILE_NAME = "core"
MAX_RANGE_SIZE = 256 * extent.MIB
MAX_REPORTED_RANGE_COUNT = 8
SECTION = re.compile(r"(0x\w+) - (0x\w+) is (\S+)")  # in the output of `info files`


class Area(NamedTuple):
    name: str
    addresses: range


@command("rpi gcore", gdb.COMPLETE_FILENAME)
def save_core_file(argument: str) -> None:
    """Save a core file, which GDB can open with no board.
    Usage: rpi gcore [FILE [START,END | START,+SIZE]...]

    FILE, which is "core" by default, gets every core's registers, the program's
    sections, its stacks and its heap, and any other ranges of RAM that you name.
    To open it:  gdb-multiarch kernel.elf core"""
    bits = stub_requests.require_feature("proxy_packets", "rpi gcore").board.bits
    name, *range_texts = gdb.string_to_argv(argument) or [DEFAULT_FILE_NAME]
    extra_ranges = [_parse_extra_range(text, bits) for text in range_texts]
    path = Path(os.path.realpath(os.path.expanduser(name)))
    validate_output_file(path, "core", elf_core.HEADER_PATTERN)
    contents, summary = _capture_core(bits, extra_ranges)
    with (
        report_write_errors(path),
        tempfile.TemporaryDirectory(dir=path.parent) as directory,
    ):
        temporary_path = Path(directory, DEFAULT_FILE_NAME)
        temporary_path.write_bytes(contents)
        temporary_path.replace(path)
    print_lines([f"Saved {name}: {summary}."])


def _parse_extra_range(text: str, bits: int) -> range:
    if (addresses := parse_range(text, bits, USAGE)) is None:
        raise UsageError(text, USAGE)
    if addresses.stop - addresses.start > MAX_RANGE_SIZE:
        raise UserError(f"The range {text} exceeds {MAX_RANGE_SIZE >> 20} MiB.")
    return addresses


def _capture_core(bits: int, extra_ranges: list[range]) -> tuple[bytes, str]:
    """Returns the file's contents, and a summary of them."""
    update_task_threads()
    signal, (states, task_sps) = read_stop_signal(), read_threads(bits)
    if not states:
        raise UserError("No thread's registers can be read.")
    stub_requests.select_core()
    segments = _capture_memory(bits, states, task_sps, extra_ranges)
    if task_sps:
        print_lines(["Tasks that have not saved every register get no thread."])
    threads = [state.registers for state in states]
    size = sum(len(segment.data) for segment in segments)
    summary = (
        f"{len(threads)} thread{'s' * (len(threads) > 1)}, {size >> 10} KiB of RAM"
    )
    return elf_core.encode_core(bits, signal, threads, segments), summary


def _capture_memory(
    bits: int, states: list[ThreadState], task_sps: list[int], extra_ranges: list[range]
) -> list[MemoryBlock]:
    elf = None
    with suppress(UserError):
        elf = ElfImage(gdb.selected_inferior().progspace.filename or "")
    expected_blocks = [*elf.get_load_blocks(), *elf.sections] if elf else []
    image = MemoryImage(stub_requests.send_request, bits, expected_blocks)
    code = extent.list_code_ranges(elf)
    areas = _list_sections()
    sections = [area.addresses for area in areas]

    _report_progress("the program's sections")
    for section in sections:
        extent.save_section(image, section)
    _report_progress("the stacks")
    for state in states:
        image.save_range(range(state.pc, state.pc + 4))
        extent.save_stack(image, state.sp, extent.STACK_MARGIN, code)
        for sp in state.banked_sps:
            extent.save_stack(image, sp, extent.BANKED_STACK_MARGIN, code)
    for sp in task_sps:
        extent.save_stack(image, sp, extent.STACK_MARGIN, code)
    _report_progress("the heap")
    if sections:
        areas.append(Area("the heap", extent.save_heap(image, sections, code)))
    for addresses in extra_ranges:
        _report_progress(_format_range(addresses))
        image.save_range(addresses)
        areas.append(Area("a requested range", addresses))
    _report_missing(image, areas)
    return image.get_segments()


def _list_sections() -> list[Area]:
    """GDB's list includes each `add-symbol-file`, and may have duplicates."""
    matches = dict.fromkeys(SECTION.findall(run_command("info files")))
    return [
        Area(name, range(int(start, 16), int(end, 16))) for start, end, name in matches
    ]


def _report_progress(subject: str) -> None:
    print_lines([f"Reading {subject}..."])
    gdb.flush()


def _report_missing(image: MemoryImage, areas: list[Area]) -> None:
    lines = [
        f"  {_format_range(part)} of {area.name}"
        for area in areas
        if area.addresses
        for part in image.find_missing(area.addresses)
    ]
    if len(lines) > MAX_REPORTED_RANGE_COUNT:
        omitted_count = len(lines) - MAX_REPORTED_RANGE_COUNT
        lines[MAX_REPORTED_RANGE_COUNT:] = [f"  and {omitted_count} more"]
    if lines:
        heading = "Not saved (unmapped, not RAM, or beyond the default limits):"
        print_lines([heading, *lines])


def _format_range(addresses: range) -> str:
    return f"{addresses.start:#x},+{len(addresses):#x}"
