"""Runs a program's recipe from GDB, and shows the compiler's messages."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import gdb

from pistub.commands.sources import find_newer_paths, list_source_paths, source_monitor
from pistub.commands.symbol_file import is_current_file
from pistub.recipes import Recipe

MAKE_ERROR_LINE = re.compile(r"(?m)^make\S*: \*\*\* \[.*\] Error \d+\n")
ERROR_LINE = re.compile(r"(?im)^.*(error:|undefined reference).*")
TEMPORARY_NAME = re.compile(rb"\0cc\w{6}\.o(?=\0)")  # gcc's, in the symbol table


def rebuild_program(path: Path, recipe: Recipe) -> None:
    """Raises GdbError if the build fails."""
    try:
        with _preserve_program(path):
            result = recipe.rebuild()
            messages = MAKE_ERROR_LINE.sub("", result.stdout.decode(errors="replace"))
            gdb.write(messages)
            if result.returncode:
                source_monitor.pop_newer_paths()  # a warning would repeat the error
                raise gdb.GdbError(_describe_failure(messages))
    except OSError as error:
        raise gdb.GdbError(f"Cannot rebuild {path}: {error}.") from None


def _describe_failure(messages: str) -> str:
    """Repeats the first error, since the TUI and an IDE may show only these lines."""
    match = ERROR_LINE.search(messages)
    first_error = f" The first error:\n{match[0]}" if match else ""
    return f"The build failed. Nothing was loaded.{first_error}"


@contextmanager
def _preserve_program(path: Path) -> Iterator[None]:
    """Undoes a build that fails or changes nothing, since GDB reads the file lazily."""
    if not path.exists():
        yield
        return
    old_stat, old_contents = path.stat(), path.read_bytes()

    def is_modified() -> bool:
        return not path.exists() or path.stat().st_mtime_ns != old_stat.st_mtime_ns

    def restore_file() -> None:
        path.write_bytes(old_contents)
        path.chmod(old_stat.st_mode)
        os.utime(path, ns=(old_stat.st_atime_ns, old_stat.st_mtime_ns))

    try:
        yield
    except BaseException:
        if is_modified():  # a linker that fails deletes its output
            restore_file()
        raise
    if is_modified() and is_current_file(str(path)):
        has_edits = find_newer_paths(list_source_paths(), old_stat.st_mtime_ns)
        if not has_edits and _is_same_program(old_contents, path.read_bytes()):
            restore_file()  # GDB then keeps its symbols


def _is_same_program(first: bytes, second: bytes) -> bool:
    return TEMPORARY_NAME.sub(b"", first) == TEMPORARY_NAME.sub(b"", second)
