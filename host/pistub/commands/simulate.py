"""`rpi simulate`: debugs a Linux program for another processor, under qemu-user."""

import atexit
import shutil
import subprocess
import tempfile
import time
from pathlib import Path

import gdb

from pistub.commands.registry import command
from pistub.views.gdb_api.cli import UsageError
from pistub.views.gdb_api.inferior import get_byte_order

# By the start of GDB's architecture name, then by byte order.
SIMULATORS = {
    "powerpc": {"big": "qemu-ppc"},
    "mips": {"big": "qemu-mips", "little": "qemu-mipsel"},
    "riscv:rv32": {"little": "qemu-riscv32"},
    "riscv:rv64": {"little": "qemu-riscv64"},
    "aarch64": {"little": "qemu-aarch64"},
    "arm": {"little": "qemu-arm"},
}
START_TIMEOUT_SECONDS, POLL_SECONDS = 60, 0.01

_processes: list["subprocess.Popen[bytes]"] = []


@atexit.register
def _stop_simulator() -> None:
    while _processes:
        process = _processes.pop()
        process.kill()
        process.wait()


def _find_simulator() -> str:
    architecture = gdb.selected_inferior().architecture().name()
    order = get_byte_order()
    for prefix, names in SIMULATORS.items():
        if architecture.startswith(prefix) and (name := names.get(order)):
            if not shutil.which(name):
                raise gdb.GdbError(f"{name} is not on PATH.  Install qemu-user.")
            return name
    raise gdb.GdbError(f"No simulator is defined for {order}-endian {architecture}.")


def _start_simulator(program: Path, socket_path: Path) -> None:
    # Given a TCP port, QEMU would listen on every interface. In a new session, it
    # does not receive the SIGINT that is meant for GDB.
    simulator = _find_simulator()
    process = subprocess.Popen(
        [simulator, "-g", socket_path, program],
        stdin=subprocess.DEVNULL,
        start_new_session=True,
    )
    _processes.append(process)
    deadline = time.monotonic() + START_TIMEOUT_SECONDS
    while (status := process.poll()) is None and time.monotonic() < deadline:
        try:
            gdb.execute(f"target remote {socket_path}")
            return
        except gdb.error:  # QEMU is not listening yet
            time.sleep(POLL_SECONDS)
    timeout = f"no connection within {START_TIMEOUT_SECONDS} s"
    cause = timeout if status is None else f"exit status {status}"
    raise gdb.GdbError(f"{simulator} could not start {program}: {cause}.")


@command("rpi simulate", gdb.COMPLETE_FILENAME)
def simulate_program(argument: str) -> None:
    """Debug a static Linux program for PowerPC, MIPS, RISC-V or Arm in qemu-user.
    Usage: rpi simulate FILE

    This ends the previous simulation, and deletes its breakpoints."""
    if not argument:
        raise UsageError(argument, "rpi simulate FILE")
    program = Path(argument.strip("\"'")).expanduser().resolve()
    if not program.is_file():
        raise gdb.GdbError(f"There is no file {program}.")
    if gdb.selected_thread() and not _processes:
        raise gdb.GdbError('GDB is connected to another target.  Use "detach" first.')
    with gdb.with_parameter("confirm", False):
        if gdb.selected_thread():
            gdb.execute("disconnect")
        _stop_simulator()
        gdb.execute("delete")
        gdb.execute("unset tdesc filename")  # discards the previous target description
        escaped_path = str(program).replace("\\", "\\\\").replace('"', '\\"')
        gdb.execute(f'file "{escaped_path}"')
    with tempfile.TemporaryDirectory(prefix="pistub") as directory:
        _start_simulator(program, Path(directory) / "gdb")
