"""Gives each submission a board that no earlier one has damaged."""

import struct
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import NamedTuple

from pistub.boards import Board
from pistub.client.connection import BoardRebootError
from pistub.client.loader import make_end_request
from pistub.elf import MemoryBlock
from pistub.emulator.observer import Observer
from pistub.emulator.qemu import Emulator
from pistub.errors import UserError
from pistub.grading.call import CONVENTIONS, INSTRUCTION_SIZE
from pistub.grading.clock import BoardClock, EmulatorClock
from pistub.rsp.packets import send_checked
from pistub.unattended.session import Session
from pistub.unattended.stop import StopKind

TEST_TIMEOUT_SECONDS = 30
# By word size: `add r0, r0, #1` or `add x0, x0, #1`, and then `b .`.
TEST_PROGRAMS = {32: (0xE2800001, 0xEAFFFFFE), 64: (0x91000400, 0x14000000)}
BOARD_ERRORS = (UserError, OSError, BoardRebootError)


class BoardSession(NamedTuple):
    session: Session
    clock: BoardClock
    is_emulated: bool  # if so, no cable or power supply can explain a lost stub
    device_notices: list[str]  # grows when the program accesses a missing device


class NoticeCollector(Observer):
    def __init__(self) -> None:
        self.notices: list[str] = []

    def on_missing_device(self, message: str) -> None:
        self.notices.append(" ".join(message.split()))


class TimedEmulator(Emulator):
    def make_clock(self) -> EmulatorClock:
        return EmulatorClock(int(self._pid_file.read_text()))

    def _extend_command(
        self, command: list[str], directory: Path, pty_fd: int
    ) -> list[int]:
        self._pid_file = directory / "pid"
        command += ["-pidfile", str(self._pid_file)]
        return []


class EmulatedTarget:
    def __init__(self, board: Board, image: Path) -> None:
        self.board, self._image = board, image

    @contextmanager
    def open_session(self) -> Iterator[BoardSession]:
        """Boots a new emulator."""
        collector = NoticeCollector()
        emulator = TimedEmulator(self.board, self._image, collector)
        with emulator:
            emulator.wait_for_output()
            with Session(emulator.port) as session:
                clock = emulator.make_clock()
                yield BoardSession(session, clock, True, collector.notices)


class PortTarget:
    def __init__(self, board: Board, port: str) -> None:
        self.board, self._port = board, port
        self._lock = threading.Lock()
        self._is_damaged = False

    @contextmanager
    def open_session(self) -> Iterator[BoardSession]:
        """Waits until the board is free. After one failure, all later calls fail."""
        with self._lock, ExitStack() as stack:
            if not self._is_damaged:
                try:
                    session = stack.enter_context(Session(self._port))
                    self._is_damaged = not _is_stub_working(session)
                except BOARD_ERRORS:
                    self._is_damaged = True
            if self._is_damaged:
                raise UserError(
                    f"The stub on {self._port} no longer works. Power-cycle the board,"
                    " and grade this submission again."
                )
            yield BoardSession(session, BoardClock(), False, [])


def _is_stub_working(session: Session) -> bool:
    """Tests what a verdict relies on: a load, a breakpoint, registers and Ctrl-C."""
    address, bits = session.info.load_address, session.board.bits
    block = MemoryBlock(address, struct.pack("<2I", *TEST_PROGRAMS[bits]))
    session.send_request(b"?")
    send_checked(session.send_request, b"Qpistub.load")
    session.write_memory(address, block.data)
    send_checked(session.send_request, make_end_request([block], address))
    register = f"{CONVENTIONS[bits].register_prefix}0"
    session.write_register(register, 41)
    session.set_breakpoint(address + INSTRUCTION_SIZE)
    if session.resume(TEST_TIMEOUT_SECONDS).kind is not StopKind.BREAKPOINT:
        return False
    session.clear_breakpoint(address + INSTRUCTION_SIZE)
    is_interrupted = session.resume(0).kind is StopKind.TIMEOUT
    return is_interrupted and session.read_register(register) == 42


Target = EmulatedTarget | PortTarget
