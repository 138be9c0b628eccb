"""`rpi check`: controls the stub's calling-convention checker."""

import re

import gdb

from pistub.commands.registry import command
from pistub.views.checker import reporter
from pistub.views.gdb_api.cli import UsageError, parse_switch
from pistub.views.gdb_api.inferior import require_program
from pistub.views.gdb_api.style import print_lines
from pistub.views.gdb_api.symbols import format_code_address


def _configure_checker(setting: str) -> None:
    require_program()
    gdb.execute(f"monitor check {setting}")


@command("rpi check", gdb.COMPLETE_COMMAND, prefix=True)
def set_checking(argument: str) -> None:
    """Have the board check that each function follows the calling convention.
    Usage: rpi check [on|off]

    The program then stops at a return that leaves SP or a callee-saved register
    changed, or that goes to the wrong address.  Only calls made from now on are
    checked."""
    if argument:
        is_enabled = parse_switch(argument, "rpi check")
        _configure_checker("quiet on" if is_enabled else "off")
        reporter.is_enabled = is_enabled
    print_lines([f"The call checker is {'on' if reporter.is_enabled else 'off'}."])


@command("rpi check align")
def set_alignment_checking(argument: str) -> None:
    """Also check that SP is aligned at each call: to 8 bytes, or 16 on AArch64.
    Usage: rpi check align [on|off]"""
    is_enabled = parse_switch(argument or "on", "rpi check align")
    _configure_checker("align on" if is_enabled else "align off")


@command("rpi check exempt", gdb.COMPLETE_SYMBOL)
def exempt_function(argument: str) -> None:
    """Let a function break the convention.  A task switch needs no exemption.
    Usage: rpi check exempt FUNCTION

    FUNCTION is a name, an assembly label or an address."""
    if not argument:
        raise UsageError(argument, "rpi check exempt FUNCTION")
    is_name = re.fullmatch(r"[A-Za-z_][\w.]*", argument)
    address = int(gdb.parse_and_eval(f"&'{argument}'" if is_name else argument)) & ~1
    _configure_checker(f"exempt {address:x}")
    print_lines([f"{format_code_address(address)} is exempt."])
