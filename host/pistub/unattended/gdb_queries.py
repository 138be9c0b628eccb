"""Runs GDB in batch mode, for the answers that need debug information."""

import subprocess
from pathlib import Path

from pistub import ROOT

MAX_FRAME_COUNT = 40  # a stack overflow has thousands
GDB_TIMEOUT_SECONDS = 60


def is_main_void(gdb: str, elf_path: Path) -> bool:
    command = (
        f"python import sys; sys.path.insert(0, {str(ROOT / 'host')!a});"
        " from pistub.views.gdb_api.main_function import is_main_void;"
        " print(is_main_void())"
    )
    return "True" in _run_gdb(gdb, elf_path, [command]).splitlines()


def describe_stopped_program(
    gdb: str, elf_path: Path | None, port_name: str, thread_ids: list[str]
) -> str:
    """Returns the registers and each core's backtrace. The program stays stopped."""
    backtrace = f"backtrace {MAX_FRAME_COUNT}"
    if len(thread_ids) > 1:
        backtrace = f"thread apply {' '.join(thread_ids)} {backtrace}"
    commands = [
        f"source {ROOT / 'host' / 'gdbinit.py'}",
        f"with suppress-cli-notifications on -- rpi connect {port_name}",
        "python from pistub.views import registers; from pistub.views.gdb_api import"
        " style; style.print_lines(registers.RegisterView().render_table())",
        backtrace,
        "disconnect",
    ]
    return _run_gdb(gdb, elf_path, commands)


def _run_gdb(gdb: str, elf_path: Path | None, commands: list[str]) -> str:
    command = [gdb, "-batch", "-nx", "-iex", "set auto-load off"]
    command += ["-iex", "set debuginfod enabled off"]
    command += [f"--eval-command={each}" for each in commands]
    command += [str(elf_path)] if elf_path else []
    try:
        return subprocess.run(
            command,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            timeout=GDB_TIMEOUT_SECONDS,
        ).stdout.decode(errors="replace")
    except subprocess.TimeoutExpired:
        return f"GDB did not finish within {GDB_TIMEOUT_SECONDS} s.\n"
