"""`rpi connect`: starts the proxy, and sends it GDB's state as control messages."""

import ctypes
import functools
import json
import os
import re
import shlex
import sys
import tempfile
from pathlib import Path

import gdb

from pistub import ROOT
from pistub.commands.hooks import add_hook, define_hooks
from pistub.commands.registry import command
from pistub.views.gdb_api.cli import run_command
from pistub.views.gdb_api.encoding import decode_path, encode_path
from pistub.views.gdb_api.inferior import get_gdb_connection
from pistub.views.gdb_api.threads import require_core_thread

# GDB's own sys.executable need not exist.
PYTHON = "%s/bin/python%d.%d" % (sys.base_prefix, *sys.version_info[:2])
PROXY_SCRIPT = (
    "import sys; sys.path[0] = sys.argv[1];"
    "from pistub.proxy.main import main; main(*sys.argv[2:])"
)
# The packet for a range step is the same for each of these commands.
STEPS_OVER_CALLS = {"next": True, "until": True, "step": False}
# With those, the commands that run the selected thread to some point.
OTHER_STEP_COMMANDS = ("stepi", "nexti", "finish", "advance", "jump")


class ProxyControl:
    """GDB cannot send a packet while the program runs, so messages use a FIFO."""

    def __init__(self) -> None:
        self._fifo_fd: int | None = None
        self._saved_timeout = 0
        self.raw_image: str | None = None  # the path, which GDB itself cannot hold

    @property
    def is_connected(self) -> bool:
        return self._fifo_fd is not None

    def connect(self, port_name: str) -> None:
        if get_gdb_connection():
            gdb.execute("disconnect", to_string=True)
        with tempfile.TemporaryDirectory(prefix="pistub-") as directory:
            fifo_path, error_path = Path(directory, "control"), Path(directory, "error")
            os.mkfifo(fifo_path)
            self._fifo_fd = os.open(fifo_path, os.O_RDWR | os.O_NONBLOCK)
            self.send_program_path()
            # The proxy retransmits, and exits if the board does not reply.
            self._saved_timeout = int(str(gdb.parameter("remotetimeout") or -1))
            gdb.execute("set remotetimeout 600")
            arguments = [ROOT / "host", port_name, fifo_path, error_path]
            words = [PYTHON, "-c", PROXY_SCRIPT, *map(str, arguments)]
            shell_command = encode_path(shlex.join(words))
            # This setting alone does not hide GDB's warning that it has no ELF.
            is_silent = bool(gdb.parameter("suppress-cli-notifications"))
            target_command = f"target extended-remote | exec {shell_command}"
            try:
                gdb.execute(target_command, to_string=is_silent)
            except (gdb.error, KeyboardInterrupt):
                self.close()
                if error_path.exists():
                    raise gdb.GdbError(error_path.read_text()) from None
                raise

    def close(self, event: object = None) -> None:
        if self._fifo_fd is not None:
            os.close(self._fifo_fd)
            self._fifo_fd = None
            gdb.execute(f"set remotetimeout {self._saved_timeout}")

    def send(self, topic: str, value: object) -> None:
        if self._fifo_fd is not None:
            with open(self._fifo_fd, "w", closefd=False) as fifo:
                print(json.dumps([topic, value]), file=fifo)

    def set_raw_image(self, path: str | None) -> None:
        self.raw_image = path
        self.send_program_path()

    def send_program_path(self) -> None:
        if self.is_connected:
            self.send("program", get_executable_path())

    def set_steps_over_calls(self, steps_over_calls: bool) -> None:
        self.send("steps_over_calls", steps_over_calls)

    def prepare_step(self, command_name: str) -> None:
        if self.is_connected:
            require_core_thread()
        if command_name in STEPS_OVER_CALLS:
            self.set_steps_over_calls(STEPS_OVER_CALLS[command_name])


def _keep_connections(_: object) -> None:
    """Leaks a reference to each, since GDB 13 aborts if it frees one that is open.

    One stays open if SIGTERM arrives while `quit` waits for an unresponsive board.
    """
    for connection in gdb.connections():
        ctypes.pythonapi.Py_IncRef(ctypes.py_object(connection))


proxy = ProxyControl()
gdb.events.gdb_exiting.connect(_keep_connections)  # type: ignore[attr-defined]
gdb.events.connection_removed.connect(proxy.close)  # type: ignore[attr-defined]
gdb.events.new_objfile.connect(lambda event: proxy.set_raw_image(None))
gdb.events.stop.connect(lambda event: proxy.set_steps_over_calls(False))
for _name in (*STEPS_OVER_CALLS, *OTHER_STEP_COMMANDS):
    add_hook(f"hook-{_name}", functools.partial(proxy.prepare_step, _name))


@command("rpi connect", gdb.COMPLETE_FILENAME)
def connect_to_board(argument: str) -> None:
    """Connect to a board, and show what its program prints on the same cable.

    Usage: rpi connect PORT
    PORT is a serial device, such as /dev/ttyUSB0, or the HOST:PORT of a ser2net.
    This replaces `target remote`. It is faster, and it tolerates serial errors.
    """
    if not argument:
        raise gdb.GdbError("Name the port, as in: rpi connect /dev/ttyUSB0")
    define_hooks()
    proxy.connect(parse_path(argument))


def get_program_path() -> str | None:
    return gdb.selected_inferior().progspace.filename


def get_executable_path() -> str | None:
    """Returns the file that `run` starts. `symbol-file` may have named another."""
    match = re.search(r"Local exec file:\s+`(.*)',", run_command("info files"))
    return decode_path(match[1]) if match else proxy.raw_image


def quote_path(path: str) -> str:
    return '"%s"' % encode_path(path).replace("\\", "\\\\").replace('"', '\\"')


def parse_path(argument: str) -> str:
    """Parses a path as GDB's own commands do: bare or quoted, with ~ for home."""
    if argument[0] in "'\"" and argument.endswith(argument[0]):
        argument = argument[1:-1]
    return os.path.expanduser(argument.replace("\\ ", " "))
