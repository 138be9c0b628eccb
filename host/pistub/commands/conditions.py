"""Makes GDB evaluate a breakpoint's condition if the board would get it wrong."""

import re

import gdb

from pistub.views.gdb_api.cli import run_command
from pistub.views.references import find_reference

FUNCTION_NAME = "_in_gdb"
LINESPEC = re.compile(r"(?m) at (.+:\d+)(?: thread [\d.]+| inf \d+)?$")
START_CONDITION = re.compile(r"\$_inferior == \d+")  # of the breakpoint of `start`

_checked_conditions: dict[int, tuple[str, bool]] = {}  # by breakpoint number


class IdentityFunction(gdb.Function):
    """Return the argument.  GDB, not the board, evaluates a condition that calls this.
    Usage: $_in_gdb(EXPRESSION)"""

    def invoke(self, *arguments: gdb.Value) -> gdb.Value:
        if len(arguments) != 1:
            raise gdb.GdbError(f"${FUNCTION_NAME} takes one argument.")
        return arguments[0]


def _check_condition(breakpoint_: gdb.Breakpoint) -> None:
    """GDB also reports each hit as a modification, when no command may be run."""
    condition, number = breakpoint_.condition, breakpoint_.number
    if not condition or f"${FUNCTION_NAME}(" in condition:
        _checked_conditions.pop(number, None)
        return
    if START_CONDITION.fullmatch(condition):
        return  # a command that fails here would make GDB prompt while the program runs
    if breakpoint_.type not in (gdb.BP_BREAKPOINT, gdb.BP_HARDWARE_BREAKPOINT):
        return
    state = condition, breakpoint_.pending
    if _checked_conditions.get(number) == state:
        return
    _checked_conditions[number] = state
    for linespec in set(LINESPEC.findall(run_command(f"info breakpoints {number}"))):
        if operand := find_reference(condition, linespec):
            breakpoint_.condition = f"${FUNCTION_NAME}({condition})"
            gdb.write(
                f"{operand} is a C++ reference, so GDB checks this condition, slowly.\n"
            )
            return


IdentityFunction(FUNCTION_NAME)
gdb.events.breakpoint_created.connect(_check_condition)
gdb.events.breakpoint_modified.connect(_check_condition)
