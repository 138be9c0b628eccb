"""GDB's command line: the output of its commands, and the arguments of ours."""

import gdb


class UsageError(gdb.GdbError):
    def __init__(self, argument: str, usage: str) -> None:
        cause = f'Invalid argument "{argument}"' if argument else "Missing argument"
        super().__init__(f"{cause}.\nUsage: {usage}")


def run_command(command: str) -> str:
    """Runs a GDB command, and returns its output instead of printing it."""
    return gdb.execute(command, to_string=True) or ""


def parse_switch(argument: str, command: str) -> bool:
    if argument.lower() not in ("on", "off"):
        raise UsageError(argument, f"{command} [on|off]")
    return argument.lower() == "on"
