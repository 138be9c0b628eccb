"""Runs one program on this process's standard streams, as docs/run.md describes."""

import math
import os
import re
import signal
import time
from dataclasses import dataclass
from pathlib import Path

from pistub.client.connection import POLL_SECONDS
from pistub.elf import ElfImage
from pistub.emulator.observer import Observer
from pistub.unattended import gdb_queries
from pistub.unattended.main_return import MainReturn
from pistub.unattended.output import Output
from pistub.unattended.session import Session
from pistub.unattended.stop import Stop, StopKind

STDIN_FD = 0
STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM)
EXIT_HALTED, EXIT_REBOOT, EXIT_TIMEOUT, EXIT_ERROR = 122, 123, 124, 125
EXIT_SIGNAL_BASE = 128  # as in a shell
GDB_SIGBUS = 10  # the stub's other signals have the host's numbers


@dataclass(frozen=True)
class Result:
    exit_status: int
    message: str = ""
    shows_state: bool = False  # the registers and a backtrace follow the message


class Runner(Observer):
    def __init__(
        self, elf: ElfImage, elf_path: Path, gdb: str, timeout: float | None
    ) -> None:
        self._elf, self._elf_path, self._gdb = elf, elf_path, gdb
        self._timeout = math.inf if timeout is None else timeout
        self._output = Output()
        self._signal_number = 0  # of a request to stop

    def on_missing_device(self, message: str) -> None:
        self._output.write_message(message)

    def run_program(self, port_name: str, arguments: list[str]) -> int:
        """Returns the exit status."""
        argv = [os.fsencode(word) for word in (self._elf_path.name, *arguments)]
        try:
            with Session(port_name) as session:
                for warning in session.load_program(self._elf, argv):
                    self._output.write_message(f"warning: {warning}")
                result = self._run_until_end(session)
                thread_ids = _list_thread_ids(session) if result.shows_state else []
            if result.message:
                self._output.write_message(result.message)
            if result.shows_state:
                symbol_path = None if self._elf.is_raw else self._elf_path
                state = gdb_queries.describe_stopped_program(
                    self._gdb, symbol_path, port_name, thread_ids
                )
                self._output.write_stderr(state.encode())
        finally:
            self._output.wait_until_empty()
        return self._report_output_error() or result.exit_status

    def _run_until_end(self, session: Session) -> Result:
        main_return = MainReturn(session, self._elf)
        session.input.descriptor = STDIN_FD
        deadline = time.monotonic() + self._timeout
        # With this, a background job's read of the terminal fails instead of waiting.
        signal.signal(signal.SIGTTIN, signal.SIG_IGN)
        for number in STOP_SIGNALS:
            if signal.getsignal(number) != signal.SIG_IGN:
                signal.signal(number, self._handle_signal)
        try:
            while True:
                stop = self._resume(session, deadline)
                if stop.kind is StopKind.BREAKPOINT:
                    if main_return.handle_breakpoint(stop):
                        return self._get_halt_result(session, main_return.has_returned)
                elif stop.kind is not StopKind.INTERRUPTED or self._must_end():
                    return self._get_stop_result(stop)
        finally:
            self._restore_signals()

    def _resume(self, session: Session, deadline: float) -> Stop:
        """The program stays stopped while its output waits for a slow reader."""
        if self._output.is_full:
            while not self._output.wait_until_empty(POLL_SECONDS):
                if self._must_end():
                    return Stop(StopKind.INTERRUPTED)
                if time.monotonic() > deadline:
                    return Stop(StopKind.TIMEOUT)
        return session.resume(
            deadline - time.monotonic(),
            on_stdout=self._output.write_stdout,
            on_stderr=self._output.write_stderr,
            on_notice=self._output.write_stderr,
            on_line_start=self._output.begin_stderr_line,
            file_directory=Path(),
            should_stop=lambda: self._must_end() or self._output.is_full,
        )

    def _must_end(self) -> bool:
        return bool(self._signal_number or self._output.error)

    def _handle_signal(self, number: int, _: object) -> None:
        self._signal_number = number
        self._restore_signals()

    def _restore_signals(self) -> None:
        """The next signal then ends this process at once."""
        for number in STOP_SIGNALS:
            if signal.getsignal(number) != signal.SIG_IGN:
                signal.signal(number, signal.SIG_DFL)

    def _get_halt_result(self, session: Session, has_main_returned: bool) -> Result:
        if not has_main_returned:
            message = "The program halted, but main did not return."
            return Result(EXIT_HALTED, message, shows_state=True)
        status = session.read_register("x0" if self._elf.bits == 64 else "r0") & 0xFF
        if status and gdb_queries.is_main_void(self._gdb, self._elf_path):
            return Result(0)
        return Result(status)

    def _get_stop_result(self, stop: Stop) -> Result:
        if stop.kind is StopKind.EXIT:
            return Result(stop.exit_status)
        if stop.kind is StopKind.REBOOT:
            return Result(EXIT_REBOOT, "The board rebooted: a watchdog, or its power.")
        if stop.kind is StopKind.LOST:
            return Result(EXIT_ERROR, f"The connection is lost. {stop.cause}")
        if stop.kind is StopKind.TIMEOUT:
            message = f"The program timed out after {self._timeout:g} s."
            return Result(EXIT_TIMEOUT, message, shows_state=True)
        if stop.kind is StopKind.INTERRUPTED and not self._signal_number:
            return Result(EXIT_ERROR)  # _report_output_error gives the cause
        if stop.kind is StopKind.INTERRUPTED:
            number, message = self._signal_number, "Interrupted"
        elif stop.kind is StopKind.ABORT:
            number, message = signal.SIGABRT, "The program aborted"
        elif stop.kind is StopKind.TRAP:
            number, message = signal.SIGTRAP, "The program stopped at a breakpoint"
        else:
            number = signal.SIGBUS if stop.signal == GDB_SIGBUS else stop.signal
            number, message = number or signal.SIGSEGV, "The program crashed"
        message += f" ({signal.Signals(number).name})."
        return Result(EXIT_SIGNAL_BASE + number, message, shows_state=True)

    def _report_output_error(self) -> int:
        """Returns the exit status for a failed write to standard output, or 0."""
        error = self._output.error
        if isinstance(error, BrokenPipeError):
            return EXIT_SIGNAL_BASE + signal.SIGPIPE
        if error:
            self._output.write_message(f"Cannot write the output: {error.strerror}.")
            self._output.wait_until_empty()
        return EXIT_ERROR if error else 0


def _list_thread_ids(session: Session) -> list[str]:
    """Each core that has started is a thread."""
    return re.findall(r"\d+", session.send_request(b"qfThreadInfo").decode())
