"""`rpi load`: rebuilds the program, loads it, and updates GDB's symbols."""

import os
import time
from pathlib import Path

import gdb

from pistub.client import loader
from pistub.client.program_origin import find_recipe
from pistub.commands import restart
from pistub.commands.connect import (
    get_executable_path,
    get_program_path,
    parse_path,
    proxy,
)
from pistub.commands.hooks import add_hook
from pistub.commands.rebuild import rebuild_program
from pistub.commands.registry import command
from pistub.commands.restart import flush_caches, refresh_after_reset
from pistub.commands.sources import source_monitor
from pistub.commands.symbol_file import (
    has_current_symbols,
    is_current_file,
    update_symbols,
)
from pistub.elf import ElfImage
from pistub.rsp import framing
from pistub.rsp.stub_info import (
    STUB_INFO_REQUEST,
    IncompatibleStubError,
    StubInfo,
    parse_stub_info,
)
from pistub.views.gdb_api.inferior import get_gdb_connection

STDOUT_FD = 1


@command("rpi load", gdb.COMPLETE_FILENAME)
def load_program(argument: str) -> None:
    """Reset the board and load a program, ready to start as the firmware would.

    Usage: rpi load [FILE]
    FILE is an ELF or a raw image, such as kernel.img. Without it, load the file being
    debugged. A lab, the LED kernel or a `pistub new` project is rebuilt first. Only
    what the board does not have yet is sent, compressed, and a CRC then checks it all.
    """
    name = parse_path(argument) if argument else get_program_path() or proxy.raw_image
    if not name:
        raise gdb.GdbError("Name the program, as in: rpi load kernel.elf")
    info, path = _query_stub_info(), os.path.realpath(name)
    _rebuild_if_ours(path)
    _load_file(path, info)
    refresh_after_reset(shows_frame=True)
    source_monitor.set_program()


def _before_run() -> None:
    """The proxy then loads the executable, if memory differs from it."""
    if not proxy.is_connected or restart.is_renumbering_threads:
        return
    path = os.path.realpath(get_executable_path() or "")
    if path == proxy.raw_image:
        _rebuild_if_ours(path)
        loader.validate_program(ElfImage(path), _query_stub_info())
        proxy.send_program_path()
    elif is_current_file(path):
        _rebuild_if_ours(path)
        if not has_current_symbols(path):
            # New symbols need the new program, even if `run` is then cancelled.
            _load_file(path, _query_stub_info())
        source_monitor.set_program()


def _rebuild_if_ours(path: str) -> None:
    if recipe := find_recipe(Path(path)):
        rebuild_program(Path(path), recipe)


def _query_stub_info() -> StubInfo:
    try:
        return parse_stub_info(_send_request(STUB_INFO_REQUEST))
    except IncompatibleStubError as error:
        raise gdb.GdbError(f"{error} Use GDB's own `load`.") from None


def _load_file(path: str, info: StubInfo) -> None:
    start_time = time.monotonic()
    elf = ElfImage(path)
    loader.validate_program(elf, info)
    start_address, warnings = loader.choose_start_address(elf, info)
    for warning in warnings:
        gdb.write(f"warning: {warning}\n", gdb.STDERR)
    try:
        sent_size = loader.load_program(
            _send_request, elf, info.board, start_address, _show_progress
        )
    finally:
        flush_caches()
    update_symbols(path, elf.is_raw)
    size = sum(len(block.data) for block in elf.get_load_blocks())
    gdb.write(
        f"Loaded {os.path.basename(path)}: {size:,} bytes, {sent_size:,} of them sent,"
        f" in {time.monotonic() - start_time:.1f} s. CRC verified.\n"
    )


def _send_request(request: bytes) -> bytes:
    connection = get_gdb_connection()
    if not hasattr(connection, "send_packet"):
        raise gdb.GdbError("Connect first, as in: rpi connect /dev/ttyUSB0")
    return framing.unescape(connection.send_packet(framing.escape(request)) or b"")


def _show_progress(sent_size: int, total_size: int) -> None:
    if os.isatty(STDOUT_FD):
        line = f"Loading: {sent_size * 100 // total_size}% of {total_size:,} bytes"
        gdb.write((line if sent_size < total_size else " " * len(line)) + "\r")
        gdb.flush()


add_hook("hookpost-load", source_monitor.set_program)
for _name in ("run", "start", "starti"):
    add_hook(f"hook-{_name}", _before_run)
