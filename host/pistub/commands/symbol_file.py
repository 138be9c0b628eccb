"""Replaces GDB's symbols after a load, and keeps its watchpoints and displays."""

import os
import re
from typing import NamedTuple

import gdb

from pistub.commands.connect import get_program_path, proxy, quote_path
from pistub.commands.physical_symbols import physical_symbols
from pistub.views.gdb_api.cli import run_command
from pistub.views.gdb_api.events import add_stop_listener

DISPLAY_ROW = re.compile(
    r"(?m)^\d+: +([yn]) +(.*?)(?: \(cannot be evaluated in the current context\))?$"
)
WATCHPOINT_TYPES = (
    gdb.BP_WATCHPOINT,
    gdb.BP_HARDWARE_WATCHPOINT,
    gdb.BP_READ_WATCHPOINT,
    gdb.BP_ACCESS_WATCHPOINT,
)


class Display(NamedTuple):
    argument: str  # of `display`, with any format
    is_enabled: bool


_symbol_file_mtimes: dict[str, int] = {}  # by path, at the time GDB read the file
_pending_displays: list[Display] = []  # of local variables that are not in scope yet


def is_current_file(path: str) -> bool:
    current_path = get_program_path()
    return current_path is not None and os.path.realpath(current_path) == path


def has_current_symbols(path: str) -> bool:
    """Whether GDB has read `path` as it is on disk now."""
    if not (is_current_file(path) and os.path.exists(path)):
        return False
    return _symbol_file_mtimes.get(path) == os.stat(path).st_mtime_ns


def update_symbols(path: str, is_raw: bool) -> None:
    """Call after the load: GDB reads memory to place a breakpoint after a prologue."""
    _refresh_watchpoints()
    if is_raw:
        if gdb.objfiles():
            _replace_file("")
        proxy.set_raw_image(path)
    elif not has_current_symbols(path):
        _replace_file(quote_path(path))


def _replace_file(argument: str) -> None:
    rows = DISPLAY_ROW.findall(run_command("info display"))  # which `file` deletes
    _pending_displays.extend(Display(text, state == "y") for state, text in rows)
    physical_symbols.remove()
    # Both caches compare times in whole seconds.
    run_command("maintenance flush source-cache")
    run_command("maintenance set bfd-sharing off")
    gdb.execute(f"file {argument}")
    _restore_displays(shows_values=False)


def _refresh_watchpoints() -> None:
    """GDB reads each value again, and deletes a watchpoint whose frame is gone."""
    for watchpoint in gdb.breakpoints():
        if watchpoint.type in WATCHPOINT_TYPES and watchpoint.enabled:
            watchpoint.enabled = False
            output = run_command(f"enable {watchpoint.number}")
            gdb.write(output)
            if "deleted" in output:  # but `enable` has cancelled that deletion
                watchpoint.delete()


def _restore_displays(shows_values: bool) -> None:
    for display in list(_pending_displays):
        try:
            from_tty = shows_values and display.is_enabled  # prints the value
            gdb.execute(f"display {display.argument}", from_tty)
        except gdb.error:
            continue
        _pending_displays.remove(display)
        if not display.is_enabled:
            numbers = re.findall(r"(?m)^\d+", run_command("info display"))
            run_command(f"disable display {max(map(int, numbers))}")


def _record_symbol_file_mtime(event: object = None) -> None:
    path, objfile = get_program_path(), getattr(event, "new_objfile", None)
    if objfile and objfile.filename != objfile.progspace.filename:
        return  # `add-symbol-file` has not read the program again
    if path and os.path.exists(path):
        _symbol_file_mtimes[os.path.realpath(path)] = os.stat(path).st_mtime_ns


add_stop_listener(lambda _: _restore_displays(shows_values=True))
gdb.events.new_objfile.connect(_record_symbol_file_mtime)
_record_symbol_file_mtime()
