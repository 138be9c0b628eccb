"""Routes each of GDB's packets to a cache or to the stub."""

import re
from collections.abc import Callable
from contextlib import suppress

from pistub.client import code_map, loader
from pistub.client.baud import BaudNegotiator
from pistub.client.connection import BoardTimeoutError, Connection
from pistub.client.handshake import perform_handshake
from pistub.elf import ElfImage, MemoryBlock
from pistub.errors import UserError
from pistub.proxy.breakpoint_cache import (
    TABLE_FULL,
    BreakpointCache,
    describe_insertion_error,
)
from pistub.proxy.high_half import is_false_hit
from pistub.proxy.memory_cache import MemoryCache
from pistub.proxy.pass_signals import PassSignals
from pistub.proxy.registers import Registers
from pistub.proxy.reply_cache import ReplyCache
from pistub.proxy.section_crcs import SectionCrcs
from pistub.proxy.target_description import TARGET_XML_REQUEST, read_target_xml
from pistub.proxy.task_threads import TaskThreads
from pistub.proxy.thread_list import ThreadList, make_silent_stop_reply, parse_thread_id
from pistub.rsp.framing import ACK
from pistub.rsp.packets import (
    INVALID_REQUEST,
    LOAD_HAS_ENDED,
    MAX_DATA_SIZE,
    OK,
    RESET_QUERY,
    RESUME_PACKET,
    chain_requests,
)
from pistub.rsp.stub_info import STUB_INFO_REQUEST, StubInfo

DETACH_TIMEOUT_SECONDS = 3.0

WRITE_PACKET = re.compile(rb"[XM]|Qpistub\.(inflate|delta|code)")
CONSTANT_QUERIES = (
    rb"qXfer:features:read:.*|vCont\?|vMustReplyEmpty|qTStatus|qOffsets|qAttached"
)
# From `maint packet`, these would desynchronise the proxy and the stub.
RESERVED_PACKETS = rb"&.*|k|[qQ]pistub\.(digest|page|baud).*"
STOP_REPLY_WITH_SNAPSHOT = re.compile(rb"(?s)(T[^=]*)=(.*)")


class PacketRouter:
    def __init__(
        self,
        connection: Connection,
        baud: BaudNegotiator,
        show_message: Callable[[str], None],
    ) -> None:
        self._connection, self._baud = connection, baud
        self._send_request = baud.send_request
        self._show_message = show_message
        self._memory = MemoryCache(baud.send_request)
        self._section_crcs = SectionCrcs(baud.send_request)
        self._breakpoints = BreakpointCache()
        self._software_breakpoints: dict[int, bytes] = {}  # GDB's Z0, by address
        self._pass_signals = PassSignals()
        self._tasks = TaskThreads(self._memory, show_message)
        self._threads = ThreadList(self._tasks, self._memory, baud.send_request)
        self._registers = Registers(self._threads, self._memory, baud.send_request)
        self._elf: ElfImage | None = None
        self._is_loaded_by_gdb = False  # which may have moved the ELF by an offset
        self._is_code_declared = False
        self._supported_packet = b""  # GDB's qSupported, to send again after a reboot
        self._chained_requests: list[bytes] = []  # sent with the last resume
        self.steps_over_calls = False  # the current GDB command does
        self._stub_steps_over_calls = False
        self._previous_packet = b""

        # The first pattern that matches the whole packet selects the handler.
        self._routes: list[tuple[bytes, Callable[[bytes], bytes | None]]] = [
            (RESUME_PACKET.pattern, self._resume),
            (rb"[mx][0-9a-f]+,[0-9a-f]+", self._read_memory),
            (rb"[gpGP].*", self._access_registers),
            (rb"Z\d,[0-9a-f]+,.*", self._insert_breakpoint),
            (rb"z.*", self._remove_breakpoint),
            (rb"qXfer:threads:read::[0-9a-f]+,[0-9a-f]+", self._threads.list_threads),
            (rb"T[0-9a-f]+", self._threads.query_alive),
            (rb"H.(-1|[0-9a-f]+)", self._threads.select_thread),
            (rb"qCRC:[0-9a-f]+,[0-9a-f]+", self._query_crc),
            (rb"qC", self._threads.query_current),
            (TARGET_XML_REQUEST.pattern, self._read_target_xml),
            (CONSTANT_QUERIES, lambda packet: self._replies.get_reply(packet)),
            (rb"qSupported.*", self._negotiate_features),
            (rb"QStartNoAckMode|!", lambda _: OK),
            (rb"QPassSignals:[0-9a-f;]*", self._pass_signals.set_signals),
            (rb"qSymbol::", self._handle_new_symbols),
            (STUB_INFO_REQUEST, lambda _: self._stub_info.reply),
            (RESERVED_PACKETS, lambda _: INVALID_REQUEST),
            (rb"Qpistub\.gdb.*", self._forward_notice),
            (RESET_QUERY, self._query_reset),
            (rb"qproxy\.batch:.*", self._memory.batch.handle_packet),
            (rb"vRun.*", self._run_program),
            (rb"qRcmd.*|Qpistub\.load.*", self._forward_restart),
            (rb"\?|D.*|vKill.*", self._forward_and_reset),
            (rb"qpistub\.read:[0-9a-f]+,[0-9a-f]+", self._forward_ram_read),
            (rb"q.*", self._send_request),
            (rb"[XM][0-9a-f]+,[0-9a-f]+:.*", self._write_memory),
            (rb".*", self._forward_and_invalidate),
        ]

    def set_stub_info(self, info: StubInfo) -> None:
        self._stub_info = info
        self._breakpoints.has_watchpoints = "watchpoints" not in info.omitted_features
        self._replies = ReplyCache(self._send_request, info.build_crc)

    def reconnect(self) -> bytes:
        """Repeats GDB's connection after a reboot. Returns the stop reply."""
        self.set_stub_info(perform_handshake(self._connection))
        self._negotiate_features(self._supported_packet)
        return self._forward_and_reset(b"?")

    def set_program(self, path: str | None) -> None:
        previous_elf, self._elf = self._elf, None
        with suppress(UserError):  # GDB itself reports a bad file
            self._elf = ElfImage(path) if path else None
        self._is_loaded_by_gdb &= bool(
            previous_elf and self._elf and previous_elf.sections == self._elf.sections
        )
        self._memory.set_program(self._elf)
        self._section_crcs.set_program(self._elf)
        self._is_code_declared = False

    def handle_packet(self, packet: bytes) -> bytes | None:
        """Returns the reply, or None if packet resumed the program."""
        if not packet.startswith(b"qCRC:"):
            self._section_crcs.invalidate()
        if not packet.startswith(b"p"):
            self._registers.invalidate()
        reply = self._tasks.intercept_packet(packet) or next(
            handler
            for pattern, handler in self._routes
            if re.fullmatch(pattern, packet, re.DOTALL)
        )(packet)
        self._previous_packet = packet
        return reply

    def handle_stop_reply(self, reply: bytes) -> bytes:
        """Takes the stub's reply to a resume, and returns the reply for GDB."""
        if self._threads.held_stop_reply:
            return self._threads.release_stop_reply()
        if reply.startswith(b"E"):
            self._send_separately(self._chained_requests)  # to find which one failed
        elif reply.startswith(b"W"):
            self._is_code_declared = False  # the stub has restarted the program
            self._threads.reset(has_exited=True)
        reply = self._skip_false_hit(self._extract_snapshot(reply))
        return self._threads.get_next_stop_reply(reply)

    # Packet handlers

    def _resume(self, packet: bytes) -> bytes | None:
        if self._threads.held_stop_reply:
            return self._threads.release_stop_reply()
        self._declare_code()
        requests = self._breakpoints.pop_changes() + self._pass_signals.pop_changes()
        is_range_step = packet.startswith(b"vCont;r")
        if is_range_step and self.steps_over_calls != self._stub_steps_over_calls:
            requests.append(b"Qpistub.over:%d" % self.steps_over_calls)
            self._stub_steps_over_calls = self.steps_over_calls
        self._chained_requests = self._send_unless_chainable(requests, packet)
        self._baud.lower_rate()
        self._memory.invalidate()
        payload = chain_requests(self._chained_requests, packet)
        self._connection.start_request(payload, resumes_program=True)
        return None

    def _read_memory(self, packet: bytes) -> bytes:
        address, size = _parse_address_and_size(packet)
        batch = self._memory.batch
        if batch.is_deferring or address in batch.non_ram_addresses:
            if not (data := self._memory.read_or_defer(address, size)):
                return INVALID_REQUEST
        elif not (data := self._memory.read(address, size, allows_plain=True)):
            return self._send_request(packet)
        return b"b" + data if packet.startswith(b"x") else data.hex().encode()

    def _forward_ram_read(self, packet: bytes) -> bytes:
        """The size of the reply decides whether the baud rate is raised."""
        return self._send_request(packet, int(packet.split(b",")[1], 16))

    def _query_crc(self, packet: bytes) -> bytes:
        address, size = (int(field, 16) for field in packet.split(b":")[1].split(b","))
        crc = self._memory.get_code_crc(address, size)
        if crc is None:
            crc = self._section_crcs.get_crc(address, size)
        return self._send_request(packet) if crc is None else b"C%x" % crc

    def _read_target_xml(self, packet: bytes) -> bytes:
        return read_target_xml(self._replies.get_reply, packet)

    def _access_registers(self, packet: bytes) -> bytes:
        follows_write = self._previous_packet.startswith((b"X", b"M"))
        return self._registers.handle_packet(packet, follows_write)

    def _write_memory(self, packet: bytes) -> bytes:
        for section in self._elf.sections if self._elf else []:
            block = MemoryBlock(section.load_address, section.data)
            if section.code_ranges and block.overlaps(*_parse_address_and_size(packet)):
                self._is_code_declared = False
        return self._forward_and_invalidate(packet)

    def _insert_breakpoint(self, packet: bytes) -> bytes:
        address = int(packet.split(b",")[1], 16)
        if packet.startswith(b"Z0"):
            self._software_breakpoints[address] = packet
        is_in_code = self._memory.is_code(address)
        if self._breakpoints.try_defer_insertion(packet, is_in_code):
            return OK
        # A deferred removal may free a comparator.
        changes = [] if packet.startswith(b"Z0") else self._breakpoints.pop_changes()
        changes = self._send_unless_chainable(changes, packet)
        reply = self._send_request(chain_requests(changes, packet))
        if reply != OK and changes:  # to find which request failed
            self._send_separately(changes)
            reply = self._send_request(packet)
        if reply == TABLE_FULL:  # perhaps with breakpoints that GDB has removed
            self._flush_breakpoints()
            reply = self._send_request(packet)
        if reply == OK:
            self._breakpoints.mark_inserted(packet)
        else:
            self._show_message(describe_insertion_error(packet, reply))
        return reply

    def _remove_breakpoint(self, packet: bytes) -> bytes:
        if match := re.match(rb"z0,([0-9a-f]+)", packet):
            self._software_breakpoints.pop(int(match[1], 16), None)
        self._breakpoints.defer_removal(packet)
        return OK

    def _run_program(self, packet: bytes) -> bytes:
        """The ELF may have been rebuilt, or be too large for the stub's backup."""
        self._threads.reset()
        reply = self._forward_restart(packet)
        if not self._elf or self._is_loaded_by_gdb or reply.startswith(b"E"):
            return reply
        elf, info = self._elf, self._stub_info
        try:
            loader.validate_program(elf, info)
            start_address, _ = loader.choose_start_address(elf, info)
            loader.load_program(
                self._send_request, elf, info.board, start_address, lambda *_: None
            )
        except BoardTimeoutError:
            raise
        except UserError as error:
            self._show_message(str(error))
            self._threads.reset(has_exited=True)
            return INVALID_REQUEST
        finally:
            self._memory.invalidate()
        self._is_code_declared = True
        return b"T05thread:1;"

    def _forward_notice(self, packet: bytes) -> bytes:
        """No other request may come between the writes and their notice."""
        self._is_loaded_by_gdb |= packet == LOAD_HAS_ENDED
        self._is_code_declared = False
        self._memory.invalidate()
        return self._send_request(packet)

    def _query_reset(self, packet: bytes) -> bytes:
        name, _, command = self._previous_packet.partition(b",")
        text = bytes.fromhex(command.decode()) if name == b"qRcmd" else b""
        return OK if text.lower().split()[:1] == [b"reset"] else INVALID_REQUEST

    def _negotiate_features(self, packet: bytes) -> bytes:
        self._supported_packet = packet
        is_omitted = "pass_faults" in self._stub_info.omitted_features
        extra = b"" if is_omitted else b";QPassSignals+"
        return self._forward_and_reset(packet) + b";QStartNoAckMode+" + extra

    def _handle_new_symbols(self, packet: bytes) -> bytes:
        self._declare_code()
        return OK

    def _forward_restart(self, packet: bytes) -> bytes:
        """These packets may clear the stub's code map. `rpi load` then refills it."""
        self._is_code_declared = packet.startswith(b"Qpistub.loaded")
        self._is_loaded_by_gdb &= not packet.startswith(b"Qpistub.load")
        return self._extract_snapshot(self._forward_and_invalidate(packet))

    def _forward_and_reset(self, packet: bytes) -> bytes:
        """For the packets at which the stub discards all of its client's state."""
        self._baud.lower_rate()
        if packet.startswith(b"D"):
            reply = self._connection.send_request(packet, DETACH_TIMEOUT_SECONDS)
            self._connection.write(ACK)  # the stub resumes the program only after it
        else:
            reply = self._connection.send_request(packet)
        self._memory.reset()
        self._threads.reset(has_exited=packet.startswith(b"vKill"))
        self._breakpoints.mark_stub_cleared()
        if not packet.startswith(b"vKill"):
            self._pass_signals.mark_stub_cleared()
        self._stub_steps_over_calls = self._is_code_declared = False
        return reply

    def _forward_and_invalidate(self, packet: bytes) -> bytes:
        self._memory.invalidate()
        if not WRITE_PACKET.match(packet):
            self._baud.lower_rate()
            self._flush_breakpoints()
        return self._send_request(packet)

    # Synchronisation with the stub

    def _flush_breakpoints(self) -> None:
        self._send_separately(self._breakpoints.pop_changes())

    def _send_unless_chainable(
        self, requests: list[bytes], packet: bytes
    ) -> list[bytes]:
        """Returns `requests` if they fit in one frame with packet, else sends them."""
        if len(chain_requests(requests, packet)) <= MAX_DATA_SIZE:
            return requests
        self._send_separately(requests)
        return []

    def _send_separately(self, requests: list[bytes]) -> None:
        for request in requests:
            reply = self._send_request(request)
            if reply != OK and request.startswith(b"Z"):
                self._breakpoints.mark_refused(request)
                self._show_message(describe_insertion_error(request, reply))

    def _declare_code(self) -> None:
        is_needed = code_map.is_needed(self._stub_info.board)
        if is_needed and self._elf and not self._is_code_declared:
            self._is_code_declared = True
            code_map.declare_code_if_loaded(self._send_request, self._elf)

    def _skip_false_hit(self, reply: bytes) -> bytes:
        thread_id, breakpoints = parse_thread_id(reply), self._software_breakpoints
        if not (self._elf and thread_id and reply == b"T05thread:%x;" % thread_id):
            return reply
        pc = self._memory.get_snapshot().get_pc(self._stub_info.board.bits // 8)
        if not is_false_hit(self._elf, pc, set(breakpoints), self._memory.read):
            return reply
        self._remove_breakpoint(b"z" + breakpoints[pc][1:])
        return make_silent_stop_reply(thread_id)

    def _extract_snapshot(self, reply: bytes) -> bytes:
        """Moves a stop reply's snapshot to the cache, and returns the rest."""
        match = STOP_REPLY_WITH_SNAPSHOT.fullmatch(reply)
        if not match:
            return reply
        self._memory.update_snapshot(match[2])
        return match[1] if parse_thread_id(match[1]) else match[1] + b"thread:1;"


def _parse_address_and_size(packet: bytes) -> tuple[int, int]:
    address, size = packet[1:].split(b":")[0].split(b",")
    return int(address, 16), int(size, 16)
