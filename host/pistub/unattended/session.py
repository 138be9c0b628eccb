"""Controls a board through the stub, with no GDB process."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import serial

from pistub.boards import Board
from pistub.client import diagnosis, handshake, loader
from pistub.client.baud import BaudNegotiator
from pistub.client.connection import BoardRebootError, BoardTimeoutError, Connection
from pistub.client.serial_port import is_network_port
from pistub.elf import ElfImage
from pistub.errors import UserError
from pistub.proxy.reply_cache import ReplyCache
from pistub.proxy.thread_list import parse_thread_id
from pistub.rsp.console import Stream
from pistub.rsp.packets import MAX_DATA_SIZE, OK, send_checked
from pistub.unattended.execution import Execution
from pistub.unattended.file_io import FileIo, MemoryAccessError
from pistub.unattended.program_input import ProgramInput
from pistub.unattended.register_layout import read_register_layout
from pistub.unattended.stop import Stop, StopKind

TextHandler = Callable[[bytes], None]

SIGINT, SIGTRAP, SIGABRT = 2, 5, 6  # GDB's numbers, as in a stop reply
MAX_NOTICES_SIZE = 4096
MAX_TRANSFER_SIZE = MAX_DATA_SIZE // 2  # fits a packet in hex, or with escapes
NO_FAULT_TEXT = "The program did not stop on a fault."


def discard_text(text: bytes) -> None:
    pass


class Session:
    """A connection to the stub on `port_name`.

    A method raises UserError if the stub refuses or does not reply, OSError if the
    port fails, and BoardRebootError after a reboot. Only resume() returns the last
    three as a Stop. load_program() works again after a reboot.
    """

    def __init__(self, port_name: str) -> None:
        self._connection = Connection(diagnosis.open_with_diagnosis(port_name))
        self._baud = BaudNegotiator(self._connection, not is_network_port(port_name))
        self.send_request = self._baud.send_request
        self.input = ProgramInput(self._connection)  # load_program() empties it
        self._file_io = FileIo(self.read_memory, self.write_memory, self.input)
        self._breakpoints: dict[int, bytes] = {}  # the arguments of Z, by address
        self._hit_address: int | None = None  # of the breakpoint at the last stop
        self._registers: dict[str, tuple[int, int]] = {}  # (number, size), by name
        try:
            self.info = handshake.perform_first_handshake(self._connection, port_name)
        except BaseException:
            self._connection.port.close()
            raise
        self.board: Board = self.info.board

    def close(self) -> None:
        """Releases the port. The program stays stopped."""
        self._file_io.close_files()
        with suppress(OSError, UserError, BoardRebootError):
            self._baud.lower_rate()
        self._connection.port.close()

    def __enter__(self) -> "Session":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def load_program(self, elf: ElfImage, argv: Sequence[bytes] = ()) -> list[str]:
        """Resets the board and loads elf. Returns warnings for the user.

        Clears the breakpoints, `monitor` settings, open files and queued input.
        `argv` is for semihosting's GET_CMDLINE.
        """
        loader.validate_program(elf, self.info)
        start_address, warnings = loader.choose_start_address(elf, self.info)
        handshake.perform_handshake(self._connection)
        self.send_request(b"?")
        self._breakpoints, self._hit_address = {}, None
        self._file_io.close_files()
        if argv:
            self._set_command_line(argv)
        loader.load_program(
            self.send_request, elf, self.board, start_address, lambda *_: None
        )
        self.input.clear()
        return warnings

    def read_register(self, name: str) -> int:
        """`name` is GDB's, such as r0, x30, sp, pc or cpsr. The value is unsigned."""
        number, _ = self._find_register(name)
        reply = self.send_request(b"p%x" % number)
        if not re.fullmatch(rb"([0-9a-f]{2})+", reply):
            raise UserError(f"The board cannot read register {name}.")
        return int.from_bytes(bytes.fromhex(reply.decode()), "little")

    def write_register(self, name: str, value: int) -> None:
        """A negative value is written in two's complement."""
        number, size = self._find_register(name)
        data = (value % (1 << 8 * size)).to_bytes(size, "little")
        send_checked(self.send_request, b"P%x=%s" % (number, data.hex().encode()))

    def read_memory(self, address: int, size: int) -> bytes:
        """Reads RAM, at an address as the program sees it."""
        data = bytearray()
        while len(data) < size:
            start, count = address + len(data), min(size - len(data), MAX_DATA_SIZE)
            reply = self.send_request(b"qpistub.read:%x,%x" % (start, count), count)
            if len(reply) < 2 or not reply.startswith(b"="):
                raise MemoryAccessError(f"Cannot read RAM at {start:#x}.")
            data += reply[1:]
        return bytes(data)

    def write_memory(self, address: int, data: bytes) -> None:
        for offset in range(0, len(data), MAX_TRANSFER_SIZE):
            start, block = address + offset, data[offset : offset + MAX_TRANSFER_SIZE]
            if self.send_request(b"X%x,%x:%s" % (start, len(block), block)) != OK:
                raise MemoryAccessError(f"Cannot write memory at {start:#x}.")

    def set_breakpoint(self, address: int) -> None:
        """Bit 0 of address selects Thumb, as in a symbol's value."""
        arguments = b"0,%x,%x" % (address & ~1, 2 if address & 1 else 4)
        send_checked(self.send_request, b"Z" + arguments)
        self._breakpoints[address & ~1] = arguments

    def clear_breakpoint(self, address: int) -> None:
        if arguments := self._breakpoints.pop(address & ~1, None):
            send_checked(self.send_request, b"z" + arguments)

    def run_monitor_command(self, command: str) -> str:
        """Returns the text of `monitor COMMAND`, or raises UserError with it."""
        output = bytearray()
        self._baud.lower_rate()
        self._connection.on_console_text = lambda _, text: output.extend(text)
        reply = self.send_request(b"qRcmd," + command.encode().hex().encode())
        text = output.decode(errors="replace")
        if reply != OK:
            raise UserError(f"`monitor {command}` failed: {text.strip()}")
        return text

    def resume(
        self,
        timeout: float | None = None,
        *,
        on_stdout: TextHandler = discard_text,
        on_stderr: TextHandler = discard_text,
        on_notice: TextHandler = discard_text,
        on_line_start: Callable[[], None] = lambda: None,
        file_directory: Path | None = None,
        should_stop: Callable[[], bool] = lambda: False,
    ) -> Stop:
        """Runs the program until it stops, or for `timeout` seconds.

        on_stdout       gets the UART's bytes and semihosting's standard output.
        on_stderr       gets semihosting's standard error.
        on_notice       gets the stub's own text. None of the three may block.
        on_line_start   is called before a notice that must begin a line.
        file_directory  holds the program's files. With None, file calls fail.
        should_stop     is polled at least every 50 ms.
        """
        notices = bytearray()

        def handle_notice(text: bytes) -> None:
            notices[:] = (notices + text)[-MAX_NOTICES_SIZE:]
            on_notice(text)

        handlers = {
            Stream.STDOUT: on_stdout,
            Stream.STDERR: on_stderr,
            Stream.NOTICE: handle_notice,
        }
        self._connection.on_program_output = on_stdout
        self._connection.on_console_text = lambda stream, text: handlers[stream](text)
        self._connection.on_line_start = on_line_start
        self._file_io.directory = file_directory
        execution = Execution(
            self._connection,
            self._baud,
            self.input,
            self._file_io,
            timeout,
            should_stop,
        )
        try:
            stop = self._decode_stop(self._continue(execution), execution)
        except BoardRebootError:
            stop = Stop(StopKind.REBOOT)
        except (BoardTimeoutError, serial.SerialException) as error:
            stop = Stop(StopKind.LOST, cause=str(error))
        self._hit_address = stop.pc if stop.kind is StopKind.BREAKPOINT else None
        return replace(stop, notices=notices.decode(errors="replace"))

    def _continue(self, execution: Execution) -> bytes:
        """First steps over the breakpoint that stopped the program, as GDB does."""
        address = self._hit_address
        if address in self._breakpoints and self.read_register("pc") == address:
            send_checked(self.send_request, b"z" + self._breakpoints[address])
            reply = execution.run_until_stop(b"vCont;s")
            send_checked(self.send_request, b"Z" + self._breakpoints[address])
            is_step_done = reply.startswith(b"T%02x" % SIGTRAP)
            if not is_step_done or self.read_register("pc") == address:
                return reply
        return execution.run_until_stop(b"vCont;c")

    def _decode_stop(self, reply: bytes, execution: Execution) -> Stop:
        if not re.match(rb"[TW][0-9a-f]{2}", reply):
            raise UserError(f"The board refused to resume: {reply[:30]!r}.")
        code = int(reply[1:3], 16)
        if reply.startswith(b"W"):
            return Stop(StopKind.EXIT, exit_status=code)
        core = (parse_thread_id(reply) or 1) - 1
        stop = Stop(StopKind.TRAP, self.read_register("pc"), core)
        if code == SIGINT and execution.has_timed_out:
            return replace(stop, kind=StopKind.TIMEOUT)
        if code == SIGINT:
            return replace(stop, kind=StopKind.INTERRUPTED)
        if code == SIGABRT:
            return replace(stop, kind=StopKind.ABORT)
        if code == SIGTRAP and stop.pc in self._breakpoints:
            return replace(stop, kind=StopKind.BREAKPOINT)
        cause = self.run_monitor_command("why").strip()
        if cause == NO_FAULT_TEXT:
            return stop
        return replace(stop, kind=StopKind.FAULT, signal=code, cause=cause)

    def _set_command_line(self, argv: Sequence[bytes]) -> None:
        request = b";".join([b"vRun", *(word.hex().encode() for word in argv)])
        if len(request) > MAX_DATA_SIZE or self.send_request(request).startswith(b"E"):
            raise UserError(
                "The program's name and arguments exceed semihosting's limit of about"
                " 250 bytes."
            )

    def _find_register(self, name: str) -> tuple[int, int]:
        """Returns (number, size in bytes)."""
        if not self._registers:
            replies = ReplyCache(self.send_request, self.info.build_crc)
            self._registers = read_register_layout(replies.get_reply)
        if name not in self._registers:
            raise UserError(f"{self.board.name} has no register {name!r}.")
        return self._registers[name]
