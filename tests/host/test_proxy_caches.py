"""The proxy's caches, against a fake stub."""

import re
import struct
from types import SimpleNamespace

import pytest

from pistub.elf import Section
from pistub.proxy import memory_cache, section_crcs
from pistub.proxy.breakpoint_cache import (
    MAX_DEFERRED_BREAKPOINTS,
    MAX_DEFERRED_WATCHPOINTS,
    BreakpointCache,
)
from pistub.proxy.memory_cache import CODE_PAGE_SIZE, LINE_SIZE, MemoryCache
from pistub.proxy.reply_cache import ReplyCache
from pistub.rsp.framing import crc32
from pistub.rsp.stop_snapshot import PAGE_SLOT_COUNT

pytestmark = pytest.mark.quick

SP, CODE_ADDRESS, DATA_ADDRESS, RAM_SIZE = 0x7000, 0x8000, 0x20000, 0x30000
WATCHED = 0x28000


class FakeStub:
    """Implements qpistub.read, Qpistub.page and qpistub.digest, and logs requests."""

    def __init__(self):
        self.ram = bytearray(address % 251 for address in range(RAM_SIZE))
        self.requests = []
        self._pages = [(0, 0)] * PAGE_SLOT_COUNT

    def send_request(self, request, reply_size):
        self.requests.append(request)
        if match := re.fullmatch(rb"qpistub.read:(\w+),(\w+)", request):
            data = self.read(int(match[1], 16), int(match[2], 16))
            return b"=" + data if data else b"E0e"
        for numbers in re.findall(rb"Qpistub.page:(\w+),(\w+),(\w+)", request):
            slot, address, size = (int(number, 16) for number in numbers)
            self._pages[slot] = address, size
        return b"=" + self.encode_snapshot()

    def read(self, address, size):
        return bytes(self.ram[address : address + size])

    def encode_snapshot(self):
        snapshot = struct.pack("<QQ256s", 0, 0, b"")
        snapshot += struct.pack("<QQ256s", SP, 2 * LINE_SIZE, self.read(SP, 256))
        crcs = [crc32(self.read(*page)) for page in self._pages]
        snapshot += struct.pack("<8IBBH4x", *crcs, 0xFF, 1, 0)
        snapshot += struct.pack("<Q8sB7x", WATCHED, self.read(WATCHED, 8), 8)
        return b"".join(bytes([0, 1, byte]) for byte in snapshot)


@pytest.fixture
def clock(monkeypatch):
    clock = SimpleNamespace(now=100.0, monotonic=lambda: clock.now)
    monkeypatch.setattr(memory_cache, "time", clock)
    return clock


@pytest.fixture
def stub():
    return FakeStub()


@pytest.fixture
def memory(stub, clock):
    """A cache just after a stop, for a program with more code pages than slots."""
    code = stub.read(CODE_ADDRESS, (PAGE_SLOT_COUNT + 1) * CODE_PAGE_SIZE)
    section = Section(CODE_ADDRESS, code, ".text", CODE_ADDRESS, False, ())
    cache = MemoryCache(stub.send_request)
    cache.set_program(SimpleNamespace(sections=[section]))
    cache.update_snapshot(stub.encode_snapshot())
    return cache


def test_code_is_read_from_the_elf_after_one_crc(stub, memory, clock):
    for address in range(CODE_ADDRESS, CODE_ADDRESS + CODE_PAGE_SIZE, 256):
        assert memory.read(address, 4) == stub.read(address, 4)
        clock.now += 1
    assert stub.requests == [b"&Qpistub.page:0,8000,800&qpistub.digest"]


def test_modified_code_is_read_from_the_board(stub, memory):
    memory.read(CODE_ADDRESS, 4)
    stub.ram[CODE_ADDRESS : CODE_ADDRESS + 4] = b"new!"
    memory.invalidate()
    assert memory.read(CODE_ADDRESS, 4) == b"new!"
    assert not memory.is_code(CODE_ADDRESS)


def test_crc_of_code_comes_only_from_a_current_snapshot(stub, memory):
    memory.read(CODE_ADDRESS, 4)
    assert memory.get_code_crc(CODE_ADDRESS + 4, 8) == crc32(
        stub.read(CODE_ADDRESS + 4, 8)
    )
    memory.invalidate()
    assert memory.get_code_crc(CODE_ADDRESS, 8) is None
    stub.ram[CODE_ADDRESS] ^= 1
    memory.get_snapshot()
    assert memory.get_code_crc(CODE_ADDRESS, 8) is None


def test_least_recently_used_page_loses_its_slot(stub, memory):
    for page in [*range(PAGE_SLOT_COUNT), 0, PAGE_SLOT_COUNT]:
        memory.read(CODE_ADDRESS + page * CODE_PAGE_SIZE, 4)
    assert stub.requests[-1].startswith(b"&Qpistub.page:1,c000,800&")


def test_stack_line_comes_from_the_stop_reply(stub, memory, clock):
    clock.now += 1
    assert memory.read(SP, LINE_SIZE) == stub.read(SP, LINE_SIZE)
    assert stub.requests == []


def test_stack_word_is_read_again_after_its_lifetime(stub, memory, clock):
    stub.ram[SP : SP + 4] = b"DMA!"
    clock.now += 1
    assert memory.read(SP, 4) == b"DMA!"


def test_sequential_reads_share_a_request(stub, memory):
    for address in range(DATA_ADDRESS, DATA_ADDRESS + LINE_SIZE, 4):
        assert memory.read(address, 4) == stub.read(address, 4)
    assert stub.requests == [b"qpistub.read:20000,4", b"qpistub.read:20004,40"]


def test_repeated_data_read_is_never_cached(stub, memory):
    memory.read(DATA_ADDRESS, 4)
    stub.ram[DATA_ADDRESS : DATA_ADDRESS + 4] = b"DMA!"
    assert memory.read(DATA_ADDRESS, 4) == b"DMA!"


def test_watched_value_is_read_from_the_snapshot_once(stub, memory):
    assert memory.read(WATCHED, 4) == stub.read(WATCHED, 4)
    assert stub.requests == []
    stub.ram[WATCHED : WATCHED + 4] = b"DMA!"
    assert memory.read(WATCHED, 4) == b"DMA!"


def test_small_read_is_plain_unless_it_is_sequential(stub, memory):
    assert memory.read(DATA_ADDRESS, 4, allows_plain=True) is None
    assert memory.read(DATA_ADDRESS + 4, 4, allows_plain=True) is not None
    assert stub.requests == [b"qpistub.read:20004,40"]


def test_page_outside_ram_is_tried_once(stub, memory):
    assert memory.read(RAM_SIZE, 4) is None
    assert memory.read(RAM_SIZE + 4, 4) is None
    assert len(stub.requests) == 1


def test_section_crcs_share_a_request_and_are_used_once(clock, monkeypatch):
    monkeypatch.setattr(section_crcs, "time", clock)
    requests = []
    reply = b"=" + struct.pack("<3I", 1, 2, 3)  # the fourth section is unreadable
    crcs = section_crcs.SectionCrcs(lambda request: requests.append(request) or reply)
    starts = (0x8000, 0x8004, 0x8010, 0x9000)
    sections = [Section(start, b"1234", "", start, True, ()) for start in starts]
    crcs.set_program(SimpleNamespace(sections=sections))

    assert [crcs.get_crc(start, 4) for start in starts] == [1, 2, 3, None]
    assert crcs.get_crc(0x8000, 3) is None
    assert requests == [b"qpistub.ranges:8000,4;0,4;8,4;fec,4"]
    crcs.get_crc(0x8004, 4)
    clock.now += 1
    crcs.get_crc(0x8010, 4)
    assert len(requests) == 3


@pytest.fixture
def breakpoints():
    """A cache whose stub has one breakpoint."""
    cache = BreakpointCache()
    cache.mark_inserted(b"Z0,8000,4")
    return cache


def test_removal_and_reinsertion_cancel_out(breakpoints):
    breakpoints.defer_removal(b"z0,8000,4")
    assert breakpoints.try_defer_insertion(b"Z0,8000,4", is_in_code=False)
    assert breakpoints.pop_changes() == []


def test_removals_are_sent_before_insertions_and_once(breakpoints):
    assert breakpoints.try_defer_insertion(b"Z0,9000,4", is_in_code=True)
    breakpoints.defer_removal(b"z0,8000,4")
    assert breakpoints.pop_changes() == [b"z0,8000,4", b"Z0,9000,4"]
    assert breakpoints.pop_changes() == []


@pytest.mark.parametrize(
    "packet, is_in_code",
    [(b"Z0,9000,4", False), (b"Z1,9000,4", False), (b"Z0,8000,4;X1,27", True)],
    ids=["outside code", "hardware outside code", "new condition"],
)
def test_insertion_that_may_fail_is_not_deferred(breakpoints, packet, is_in_code):
    assert not breakpoints.try_defer_insertion(packet, is_in_code)


def test_number_of_deferred_insertions_is_limited():
    cache = BreakpointCache()
    packets = [b"Z0,%x,4" % (4 * index) for index in range(100)]
    results = [cache.try_defer_insertion(packet, is_in_code=True) for packet in packets]
    assert results.count(True) == MAX_DEFERRED_BREAKPOINTS


def test_watchpoint_is_deferred_only_if_the_stub_cannot_refuse_it(breakpoints):
    assert not breakpoints.try_defer_insertion(b"Z2,9000,4", is_in_code=False)
    breakpoints.has_watchpoints = True
    for packet in (b"Z2,9000,0", b"Z3,fffffffe,4", b"Z4,9000,4;X1,27"):
        assert not breakpoints.try_defer_insertion(packet, is_in_code=False)
    packets = [b"Z2,%x,4" % (4 * index) for index in range(20)]
    results = [breakpoints.try_defer_insertion(packet, False) for packet in packets]
    assert results.count(True) == MAX_DEFERRED_WATCHPOINTS


def test_breakpoints_are_reinserted_after_the_stub_clears_them(breakpoints):
    breakpoints.mark_stub_cleared()
    assert breakpoints.pop_changes() == [b"Z0,8000,4"]


@pytest.mark.parametrize(
    "build_crc, expected_reply",
    [(1, b"first\xff"), (2, b"second")],
    ids=["same", "other build"],
)
def test_reply_is_reused_only_for_the_same_build(
    monkeypatch, tmp_path, build_crc, expected_reply
):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    ReplyCache(lambda _: b"first\xff", 1).get_reply(b"qOffsets")
    cache = ReplyCache(lambda _: b"second", build_crc)
    assert cache.get_reply(b"qOffsets") == expected_reply
