"""Registers Python functions as GDB commands, under the prefix `rpi`."""

import inspect
from collections.abc import Callable

import gdb

from pistub.errors import UserError

Action = Callable[[str], None]


class Command(gdb.Command):
    """A function as a GDB command. Its docstring is the `help` text."""

    def __init__(
        self, name: str, action: Action, completer: int, prefix: bool, repeats: bool
    ) -> None:
        self.__doc__ = inspect.getdoc(action)
        self.action = action
        self.repeats = repeats
        super().__init__(name, gdb.COMMAND_USER, completer, prefix)

    def invoke(self, argument: str, from_tty: bool) -> None:
        if not self.repeats:
            self.dont_repeat()
        try:
            self.action(argument.strip())
        except (gdb.error, UserError) as error:
            # GDB prints a GdbError as one of its own, with no "Python Exception".
            raise gdb.GdbError(str(error)) from None


def command(
    name: str,
    completer: int = gdb.COMPLETE_NONE,
    prefix: bool = False,
    repeats: bool = False,
) -> Callable[[Action], Action]:
    """Registers the decorated function, which takes the rest of the command line.

    A `prefix` command has subcommands; one that `repeats` runs again on Enter.
    """

    def register(action: Action) -> Action:
        Command(name, action, completer, prefix, repeats)
        return action

    return register


@command("rpi", gdb.COMPLETE_COMMAND, prefix=True)
def list_commands(argument: str) -> None:
    """Debug a bare-metal Raspberry Pi, and see what its processor is doing."""
    if argument:
        raise gdb.GdbError(f'Undefined rpi command: "{argument}".  Try "help rpi".')
    gdb.execute("help rpi")
