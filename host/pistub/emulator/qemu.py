"""Starts and stops QEMU, with the firmware and the serial port that it lacks."""

import functools
import os
import subprocess
import tempfile
from pathlib import Path

from pistub.boards import Board
from pistub.emulator.chardev import PipeDevice, open_fast_device
from pistub.emulator.firmware import GPU_RAM_SIZE, assemble_firmware
from pistub.emulator.missing_devices import MissingDeviceDetector
from pistub.emulator.observer import Observer
from pistub.emulator.pins import Pins, Uart
from pistub.emulator.recent_qemu import find_qemu, get_major_version
from pistub.emulator.serial_bridge import RESET_EVENT, SerialBridge, open_pty
from pistub.emulator.stub_state import StubState, StubStateTracker
from pistub.errors import UserError

# Runs QEMU ("$@") until standard input closes, which happens however this process
# ends, and then deletes QEMU's directory ("$0").
SUPERVISOR_SCRIPT = '"$@" & exec 2>&-; read -r _; kill -9 $!; wait; rm -r "$0"'
OUTPUT_TIMEOUT_SECONDS = 5
INVALID_MEMORY_LOG_VERSION = 10  # an older QEMU logs those accesses as guest_errors


class Emulator:
    """A running board. Its serial port is the pseudo-terminal `port`.

    trace   reports each peripheral access to the observer.
    icount  makes each instruction take one nanosecond of the board's time.
    oracle  holds the board at reset, with QEMU's own GDB server listening on
            the Unix socket `oracle_socket`.
    """

    def __init__(
        self,
        board: Board,
        image: Path,
        observer: Observer | None = None,
        *,
        trace: bool = False,
        icount: bool = False,
        oracle: bool = False,
    ) -> None:
        self.board = board
        self._kernel = image.read_bytes()
        self._observer = observer or Observer()
        self._trace, self._icount, self._oracle = trace, icount, oracle
        self._tracker = StubStateTracker()
        self._detector = MissingDeviceDetector(
            board, self._tracker, self.read_ram, self._observer.on_missing_device
        )
        self._firmware = assemble_firmware(board, len(self._kernel))
        self._command = _make_qemu_command(board)
        self.master_fd, self.port = open_pty()  # the bridge closes it when QEMU exits
        self._start_qemu()

    @property
    def stub_state(self) -> StubState:
        return self._tracker.state

    def power_cycle(self) -> None:
        """Replaces QEMU, so that no RAM or device state survives. `port` stays open."""
        self.check_running()
        master_fd = os.dup(self.master_fd)
        self.close()
        if self._pins.is_led_lit:
            self._observer.on_led_change(False)
        self.master_fd = master_fd
        self._tracker.handle_reset()
        self._start_qemu()

    def wait_for_output(self) -> None:
        """Waits for the first byte since power-on, which shows that a stub is ready."""
        self._bridge.output_started.wait(OUTPUT_TIMEOUT_SECONDS)

    def check_running(self) -> None:
        """Raises UserError if QEMU has exited."""
        if self._bridge.has_qemu_exited:
            raise UserError("QEMU has exited unexpectedly.")

    def set_suspended(self, is_suspended: bool) -> None:
        """Stops or restarts the cores and clocks. Call it in the observer's thread."""
        self._monitor.write(b"stop\n" if is_suspended else b"cont\n")

    def read_ram(self, address: int, size: int) -> bytes:
        """Reads physical memory from QEMU's backing file, without the stub."""
        return os.pread(self._ram.fileno(), size, address)

    def close(self) -> None:
        assert self._supervisor.stdin and self._supervisor.stderr
        self._supervisor.stdin.close()
        self._bridge.drain_and_join()
        self._supervisor.wait()
        self._supervisor.stderr.close()
        self._ram.close()

    def __enter__(self) -> "Emulator":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _start_qemu(self) -> None:
        directory = Path(tempfile.mkdtemp(prefix="pistub-"))
        (directory / "kernel").write_bytes(self._kernel)
        (directory / "firmware").write_bytes(self._firmware)
        self.oracle_socket = directory / "oracle"
        self._ram = open(directory / "ram", "w+b")
        uarts = {
            Uart.PL011: open_fast_device(directory / "pl011"),  # the stub's
            Uart.MINI: PipeDevice(directory / "mini_uart"),
        }
        self._monitor = PipeDevice(directory / "monitor")
        self._pins = Pins(self.board.led, self.read_ram)

        command = self._command + ["-monitor", self._monitor.qemu_argument]
        for uart in Uart:
            command += ["-serial", uarts[uart].qemu_argument]
        if self._trace:
            command += ["-trace", "memory_region_ops_read"]
        if self._icount:
            command += ["-icount", "shift=0"]
        if self._oracle:
            command += ["-S", "-gdb", "unix:oracle,server=on,wait=off"]
        inherited_fds = self._extend_command(command, directory, self.master_fd)
        self._supervisor = subprocess.Popen(
            ["sh", "-c", SUPERVISOR_SCRIPT, directory, *command],
            pass_fds=inherited_fds,
            cwd=directory,
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            start_new_session=True,  # so that the terminal's Ctrl-C does not reach it
        )
        assert self._supervisor.stderr
        self._bridge = SerialBridge(
            self.master_fd,
            self._supervisor.stderr.fileno(),
            uarts,
            self._monitor,
            self._pins,
            self.board.peripherals,
            self._tracker,
            self._detector,
            self._observer,
            reports_accesses=self._trace,
        )
        self.qemu_log = self._bridge.qemu_log
        self._bridge.start()
        self._wait_for_boot(self._oracle)

    def _extend_command(
        self, command: list[str], directory: Path, pty_fd: int
    ) -> list[int]:
        """Lets a subclass change QEMU's command, which will run in `directory`.

        Returns the descriptors that QEMU is to inherit, such as pty_fd.
        """
        return []

    def _wait_for_boot(self, is_held_at_reset: bool) -> None:
        while not self._bridge.boot_finished.wait(0.01):
            if is_held_at_reset and self.oracle_socket.exists():
                return
        if self._bridge.has_qemu_exited:
            self.close()
            raise UserError("QEMU did not start: " + "\n".join(self.qemu_log))


def _make_qemu_command(board: Board) -> list[str]:
    ram = f"memory-backend-file,id=ram,mem-path=ram,share=on,size={board.ram_size}"
    qemu = find_qemu(board)
    return [
        *(qemu, "-nodefaults", "-display", "none"),
        *("-machine", f"{board.qemu_machine},memory-backend=ram", "-object", ram),
        *("-global", f"bcm2835-fb.vcram-size={GPU_RAM_SIZE}"),
        *("-device", "loader,file=firmware,force-raw=on,addr=0"),
        *("-device", f"loader,file=kernel,force-raw=on,addr={board.load_address}"),
        *("-trace", "memory_region_ops_write", "-trace", RESET_EVENT),
        *("-d", _get_log_items(qemu)),
    ]


@functools.cache
def _get_log_items(qemu: str) -> str:
    """Returns the argument of -d that logs each access to a missing device."""
    has_own_item = get_major_version(qemu) >= INVALID_MEMORY_LOG_VERSION
    return "unimp,guest_errors" + ",invalid_mem" * has_own_item
