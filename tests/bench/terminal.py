"""A GDB on a pseudo-terminal, which its TUI requires."""

from harness import TIMEOUT_SECONDS
from harness.debugger import GdbCommandError, make_gdb_command, wrap_command
from harness.process import InteractiveProcess

SCREEN = {"TERM": "xterm", "LINES": "50", "COLUMNS": "132"}
# The TUI redraws its prompt at any time, and splits output. This marker bypasses it.
PRINT_MARKER = "python import os; os.write(1, b'<<%d completed>>' % completed_count)\n"


class TerminalGdb(InteractiveProcess):
    def __init__(self, elf, helper, cache_directory):
        environment = SCREEN | {"XDG_CACHE_HOME": cache_directory}
        super().__init__(make_gdb_command(elf, helper), environment, use_terminal=True)

    def run(self, *commands, timeout=TIMEOUT_SECONDS):
        lines = "".join(map(wrap_command, commands))
        self.type("python completed_count = 0\n" + lines + PRINT_MARKER)
        output = self.expect(r"<<\d+ completed>>", timeout)
        if not output.endswith(f"<<{len(commands)} completed>>"):
            raise GdbCommandError(f"one of {commands} failed: {output[-2000:]}")
        return output
