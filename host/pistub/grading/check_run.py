"""Runs one check on a board, and decides its verdict."""

import os
from collections.abc import Callable

from pistub.bits import sign_extend
from pistub.errors import UserError
from pistub.grading.call import CONVENTIONS, INSTRUCTION_SIZE, Call
from pistub.grading.checks import MAX_OUTPUT_SIZE, MEMORY_WORD_BITS, Check, Value
from pistub.grading.program import Program
from pistub.grading.results import GradingFailure, Verdict
from pistub.grading.target import BoardSession
from pistub.rsp.violations import Violation, parse_violations
from pistub.unattended.stop import Stop, StopKind

MEMORY_WORD_SIZE = MEMORY_WORD_BITS // 8
MAX_ELAPSED_FACTOR = 100  # of a timeout; after that, the host is at fault
MIN_ELAPSED_SECONDS = 120
MIN_START_SECONDS, MIN_CHECKER_SECONDS = 1.0, 0.5
MAX_INTERRUPT_SECONDS = 1.0  # of the board's clock, from Ctrl-C to the stop reply
QUOTED_OUTPUT_LENGTH = 60


class CheckRun:
    def __init__(
        self,
        board: BoardSession,
        program: Program,
        check: Check,
        is_cancelled: Callable[[], bool],
    ) -> None:
        self._session, self._clock = board.session, board.clock
        self._is_emulated = board.is_emulated
        self._program, self._check = program, check
        self._is_cancelled = is_cancelled
        self._convention = CONVENTIONS[board.session.board.bits]
        self._output = bytearray()
        self._call: Call | None = None
        self.is_last_check = False  # True after a timeout, or the loss of the stub

    def run(self) -> None:
        """Raises GradingFailure unless the check passes."""
        check, resolve = self._check, self._program.resolve
        self._session.load_program(self._program.elf)
        self._clear_stale_results()
        if self._program.end_address:  # RAM after it holds an earlier program's code
            self._session.set_breakpoint(self._program.end_address)
        if check.start:
            self._run_to_start(resolve(check.start))
        for address, value in check.before:
            self._write_word(resolve(address), resolve(value))
        if check.call:
            self._run_call(resolve(check.call))
        elif check.until:
            self._run_with_checker(resolve(check.until), f"reach {check.until}")
        self._compare_registers()
        self._compare_memory()
        self._compare_output()

    # Running

    def _clear_stale_results(self) -> None:
        """A load leaves the rest of RAM as an earlier check or submission wrote it."""
        for location, _ in self._check.after:
            address = self._program.resolve(location)
            is_ram = address < self._session.info.stub_range.start
            if is_ram and not self._program.contains(address):
                self._write_word(address, 0)

    def _write_word(self, address: int, value: int) -> None:
        data = (value % (1 << MEMORY_WORD_BITS)).to_bytes(MEMORY_WORD_SIZE, "little")
        self._session.write_memory(address, data)

    def _run_to_start(self, address: int) -> None:
        self._session.set_breakpoint(address)
        stop = self._resume(max(self._check.timeout, MIN_START_SECONDS))
        self._require_stop_at(stop, address, f"reach {self._check.start}")
        if not self._check.until or self._program.resolve(self._check.until) != address:
            self._session.clear_breakpoint(address)
        self._output.clear()

    def _run_call(self, function: int) -> None:
        """The start-up code has run, so its second instruction becomes the call."""
        entry = self._program.elf.entry & -INSTRUCTION_SIZE
        arguments = [self._program.resolve(each) for each in self._check.arguments]
        self._call = Call(self._session, entry + INSTRUCTION_SIZE, function, arguments)
        self._session.set_breakpoint(entry)  # or it would make the call again
        self._run_with_checker(self._call.return_address, "return")
        self._reject_violations(self._call.find_violations())

    def _run_with_checker(self, address: int, goal: str) -> None:
        """The checker slows each call, so the timeout starts once it is turned off."""
        session, timeout = self._session, self._check.timeout
        session.set_breakpoint(address)
        session.run_monitor_command("check on")
        stop = self._resume(max(timeout / 2, MIN_CHECKER_SECONDS))
        if stop.kind is StopKind.INTERRUPTED:
            session.run_monitor_command("check off")
            stop = self._resume(timeout)
        elif stop.kind is StopKind.TRAP:
            text = session.run_monitor_command("check why")
            self._reject_violations(parse_violations(text))
        self._require_stop_at(stop, address, goal)

    def _resume(self, timeout: float) -> Stop:
        """The stop is INTERRUPTED after `timeout` seconds of the board's clock."""
        deadline = self._clock.read_seconds() + timeout
        elapsed_limit = max(MIN_ELAPSED_SECONDS, MAX_ELAPSED_FACTOR * timeout)

        def should_stop() -> bool:
            overrun_seconds = self._clock.read_seconds() - deadline
            if self._is_emulated and overrun_seconds > MAX_INTERRUPT_SECONDS:
                self.is_last_check = True
                raise GradingFailure(
                    Verdict.CRASH,
                    "The stub no longer responds. The program has overwritten the"
                    f" stub's memory at {self._session.info.stub_range.start:#x},"
                    " or has disabled its UART or its timer.",
                )
            return overrun_seconds > 0 or self._is_cancelled()

        while True:  # a Ctrl-C that crossed the last stop reply may stop it early
            stop = self._session.resume(
                elapsed_limit, on_stdout=self._capture_output, should_stop=should_stop
            )
            if stop.kind is not StopKind.INTERRUPTED or should_stop():
                break
        if self._is_cancelled():
            raise UserError("Grading was interrupted.")
        if stop.kind is StopKind.TIMEOUT:
            raise UserError(f"The host barely ran the board for {elapsed_limit:g} s.")
        if stop.kind is StopKind.LOST:
            raise UserError(
                f"{stop.cause} The program may have damaged the stub; a real board"
                " then needs a power cycle."
            )
        if stop.kind is StopKind.REBOOT and self._is_emulated:
            self.is_last_check = True
            raise GradingFailure(Verdict.CRASH, "The program rebooted the board.")
        if stop.kind is StopKind.REBOOT:
            raise UserError("The board rebooted.")
        return stop

    def _capture_output(self, data: bytes) -> None:
        self._output += data[: MAX_OUTPUT_SIZE - len(self._output)]

    # Diagnosing

    def _require_stop_at(self, stop: Stop, address: int, goal: str) -> None:
        """`goal` completes "did not", as in "return"."""
        if stop.pc is None:
            detail = f"Exited with status {stop.exit_status}, and did not {goal}."
            raise GradingFailure(Verdict.CRASH, detail)
        if stop.kind is StopKind.BREAKPOINT and stop.pc == address & ~1:
            return
        self.is_last_check = has_timed_out = stop.kind is StopKind.INTERRUPTED
        lr = self._session.read_register(self._convention.link_register)
        location = self._program.find_line(stop.pc, lr)
        if has_timed_out and self._program.contains(stop.pc):
            detail = f"Did not {goal} within {self._check.timeout:g} s, at {location}."
            raise GradingFailure(Verdict.HANG, detail)
        cause = " ".join(stop.cause.split())
        if stop.pc == self._program.end_address:
            detail = "Ran past the program's last instruction. Is a return missing?"
        elif stop.kind is StopKind.BREAKPOINT:
            detail = f"Reached the entry point, with LR at {self._format_address(lr)}."
        elif not self._program.contains(stop.pc):
            detail = f"Reached {stop.pc:#x}, outside the program, with LR at"
            detail += f" {self._format_address(lr)}. {cause}"
        elif stop.kind is StopKind.ABORT:
            detail = f"At {location}: The program aborted."
        else:
            detail = f"At {location}: {cause or 'A breakpoint instruction.'}"
        raise GradingFailure(Verdict.CRASH, detail.rstrip())

    def _format_address(self, address: int) -> str:
        if self._call and address == self._call.return_address:
            return "its caller"
        return self._program.find_symbol(address) or self._program.find_line(address, 0)

    def _reject_violations(self, violations: list[Violation]) -> None:
        if violations:
            word_size = self._session.board.bits // 8
            detail = violations[0].describe(word_size, self._format_address, hex)
            raise GradingFailure(Verdict.CONVENTION, detail)

    # Comparing

    def _compare_registers(self) -> None:
        """A single result is an int, unless the expected value needs all of x0."""
        returns, bits = self._check.returns, self._session.board.bits
        for index, expected in enumerate(returns):
            name = f"{self._convention.register_prefix}{index}"
            actual = self._session.read_register(name)
            is_int = isinstance(expected, int) and -(1 << 31) <= expected < 1 << 32
            if bits == 64 and len(returns) == 1 and is_int:
                self._compare_value("w0", expected, actual, 32)
            else:
                self._compare_value(name, expected, actual, bits)

    def _compare_memory(self) -> None:
        for location, expected in self._check.after:
            address = self._program.resolve(location)
            data = self._session.read_memory(address, MEMORY_WORD_SIZE)
            actual = int.from_bytes(data, "little")
            self._compare_value(
                f"the word at {location}", expected, actual, MEMORY_WORD_BITS
            )

    def _compare_value(
        self, name: str, expected: Value, actual: int, bits: int
    ) -> None:
        expected, actual = self._program.resolve(expected), actual % (1 << bits)
        if actual != expected % (1 << bits):
            values = f"{_format_word(expected, bits)}, got {_format_word(actual, bits)}"
            raise GradingFailure(Verdict.WRONG_RESULT, f"In {name}, expected {values}.")

    def _compare_output(self) -> None:
        expected = self._check.output
        actual = self._output.decode(errors="surrogateescape").replace("\r\n", "\n")
        if expected is not None and actual != expected:
            index = len(os.path.commonprefix([expected, actual]))
            start = max(0, index - QUOTED_OUTPUT_LENGTH // 2)
            quotes = [_quote_text(text, start) for text in (expected, actual)]
            detail = "Expected the output {}, got {}.".format(*quotes)
            raise GradingFailure(Verdict.WRONG_RESULT, detail)


def _format_word(value: int, bits: int) -> str:
    """A small number is in signed decimal, and any other in hex."""
    unsigned = value % (1 << bits)
    signed = sign_extend(unsigned, bits)
    return str(signed) if abs(signed) < 0x10000 else f"{unsigned:#x}"


def _quote_text(text: str, start: int) -> str:
    end = start + QUOTED_OUTPUT_LENGTH
    prefix, suffix = "..." if start else "", "..." if len(text) > end else ""
    return f'{prefix}"{text[start:end]}"{suffix}'
