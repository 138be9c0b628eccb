"""Tells the stub of GDB's `load`, and GDB of a reset. The protocol does neither."""

from contextlib import suppress
from typing import Any

import gdb

from pistub.commands.connect import get_program_path, proxy
from pistub.commands.hooks import add_hook
from pistub.commands.physical_symbols import physical_symbols
from pistub.elf import ElfImage
from pistub.errors import UserError
from pistub.rsp import packets
from pistub.views.gdb_api.cli import run_command
from pistub.views.gdb_api.events import add_listener
from pistub.views.gdb_api.inferior import get_gdb_connection, to_unsigned
from pistub.views.gdb_api.threads import select_core_thread

_last_thread_number = 1
_is_load_unfinished = False  # hookpost-load has not followed hook-load
is_renumbering_threads = False  # the current `starti` is not the user's


def flush_caches() -> None:
    for cache in ("register-cache", "dcache"):
        run_command(f"maintenance flush {cache}")


def refresh_after_reset(shows_frame: bool = False) -> None:
    flush_caches()
    # Only a run gives GDB a process again, or numbers its threads from 1 again.
    has_listed_other_cores = proxy.is_connected and _last_thread_number > 1
    has_process = bool(gdb.selected_inferior().pid)
    if has_listed_other_cores or not has_process or _has_unfinished_call():
        _renumber_threads()
        return
    physical_symbols.update()
    if shows_frame:
        gdb.execute("down 0")  # as `frame`, without the hook that inspects handlers


def _has_unfinished_call() -> bool:
    """GDB aborts if a restarted program hits the breakpoint that ends a `print f()`.

    That is at the entry point, and only a run removes it.
    """
    return proxy.is_connected and "call dummy" in run_command("maint info breakpoints")


def _renumber_threads() -> None:
    global is_renumbering_threads
    is_renumbering_threads = True
    try:
        gdb.execute("starti")
    finally:
        is_renumbering_threads = False


def _send_to_proxy(packet: bytes) -> bool:
    """Returns whether the proxy is connected and replies OK."""
    return proxy.is_connected and get_gdb_connection().send_packet(packet) == packets.OK


def _is_at_entry_point() -> bool:
    with suppress(gdb.error, UserError):
        if proxy.is_connected and (path := get_program_path()):
            return to_unsigned(gdb.parse_and_eval("$pc")) == ElfImage(path).entry & ~1
    return False


def _before_load() -> None:
    """An announced load must end with a write of PC, or at once with hookpost-load.

    GDB omits the write if PC is unchanged, and GDB 13 skips the hook of a typed `load`.
    The stub then recognises the load as it does stock GDB's.
    """
    global _is_load_unfinished
    _is_load_unfinished = True
    if _has_unfinished_call():
        _renumber_threads()
    if _is_at_entry_point():
        _send_to_proxy(packets.RESTORE_HAS_ENDED)  # cancels an earlier announcement
    elif _send_to_proxy(packets.LOAD_BEGINS):
        select_core_thread()  # `load` writes PC


def _flush_after_unfinished_load(_: object) -> None:
    """The load may have failed, so only the stub can tell whether it has ended."""
    global _is_load_unfinished
    if _is_load_unfinished:
        _is_load_unfinished = False
        flush_caches()


def _after_load() -> None:
    global _is_load_unfinished
    _is_load_unfinished = False
    if _send_to_proxy(packets.LOAD_HAS_ENDED):
        refresh_after_reset()


def _after_monitor() -> None:
    if _send_to_proxy(packets.RESET_QUERY):
        refresh_after_reset()
    else:
        run_command("maintenance flush dcache")  # `monitor physical` may have written


def _record_thread_number(event: Any) -> None:
    global _last_thread_number
    _last_thread_number = event.inferior_thread.num


add_hook("hook-load", _before_load)
add_hook("hookpost-load", _after_load)
add_hook("hookpost-restore", lambda: _send_to_proxy(packets.RESTORE_HAS_ENDED))
add_hook("hookpost-monitor", _after_monitor)
gdb.events.new_thread.connect(_record_thread_number)
add_listener(gdb.events.before_prompt, _flush_after_unfinished_load)
