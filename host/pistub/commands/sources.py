"""Warns when a source file is newer than the program that was built from it."""

import functools
import os
import re
from contextlib import suppress
from pathlib import Path

import gdb

from pistub.client.program_origin import find_recipe
from pistub.commands.connect import get_program_path
from pistub.views.gdb_api.cli import run_command
from pistub.views.gdb_api.encoding import decode_path
from pistub.views.gdb_api.events import add_listener

MAX_LISTED_FILE_COUNT = 3


class SourceMonitor:
    def __init__(self) -> None:
        self._paths: list[str] = []  # those that have not been reported
        self._program, self._program_mtime = Path(), 0
        add_listener(gdb.events.before_prompt, lambda _: self.warn_of_new_changes())
        add_listener(gdb.events.clear_objfiles, self._discard_paths)
        add_listener(gdb.events.new_objfile, lambda _: list_source_paths.cache_clear())

    def _discard_paths(self, _: object) -> None:
        self._paths = []
        list_source_paths.cache_clear()

    def set_program(self) -> None:
        """Starts to monitor the sources of the program whose symbols GDB holds."""
        self._program = Path(get_program_path() or "").resolve()
        if not self._program.is_file():
            return
        self._paths = list_source_paths()
        self._program_mtime = self._program.stat().st_mtime_ns
        self.warn_of_new_changes()

    def pop_newer_paths(self) -> list[str]:
        """Returns each path only once."""
        paths = find_newer_paths(self._paths, self._program_mtime)
        self._paths = [path for path in self._paths if path not in paths]
        return paths

    def warn_of_new_changes(self) -> None:
        if not (paths := self.pop_newer_paths()):
            return
        names = ", ".join(paths[:MAX_LISTED_FILE_COUNT])
        if len(paths) > MAX_LISTED_FILE_COUNT:
            names += f" and {len(paths) - MAX_LISTED_FILE_COUNT} more"
        has_recipe = find_recipe(self._program) is not None
        advice = "`rpi load` rebuilds it" if has_recipe else "Rebuild it"
        gdb.write(
            f"warning: {names} {'are' if paths[1:] else 'is'} newer than"
            f" {self._program.name}, so the board runs the old code. {advice}.\n",
            gdb.STDERR,
        )


def find_newer_paths(paths: list[str], mtime_ns: int) -> list[str]:
    newer_paths = []
    for path in paths:
        with suppress(OSError):
            if os.stat(path).st_mtime_ns > mtime_ns:
                newer_paths.append(path)
    return newer_paths


@functools.cache
def list_source_paths() -> list[str]:
    """GDB has indexed the line tables already, and applies its source path."""
    try:
        listing = decode_path(run_command("info sources"))
    except gdb.error:  # the program is stripped
        return []
    # A name may contain the separator, and a file that GDB has not found is relative.
    names = {*re.split(r", |\n", listing), *re.split(r", (?=/)|\n", listing)}
    return sorted({os.path.realpath(name) for name in names if os.path.isfile(name)})


source_monitor = SourceMonitor()
