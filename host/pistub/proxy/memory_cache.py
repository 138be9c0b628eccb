"""Serves GDB's memory reads with few requests, and never with stale data.

Everything cached was read, or verified by CRC, since the program last ran and since
the last write. DMA can change memory while the CPU is stopped, so only code and the
lines of GDB's own stack cache are kept longer than DATA_LIFETIME_SECONDS, and a batch
until its command ends. The stub refuses to read ahead outside RAM.
"""

import time
from collections.abc import Callable, Iterable

from pistub.elf import ElfImage, MemoryBlock
from pistub.proxy.read_batch import ReadBatch
from pistub.rsp.framing import crc32
from pistub.rsp.packets import (
    MAX_DATA_SIZE,
    PAGE_SIZE,
    chain_requests,
    parse_binary_reply,
)
from pistub.rsp.stop_snapshot import PAGE_SLOT_COUNT, SNAPSHOT_REQUEST, StopSnapshot

CODE_PAGE_SIZE = 2048  # one CRC verifies this much of the ELF's read-only sections
LINE_SIZE = 64  # GDB's stack and code caches read aligned lines of this size
MAX_PLAIN_READ_SIZE = 8  # up to this, `m` and its hex reply are the shorter exchange
MAX_STACK_DEPTH = 1 << 16
DATA_LIFETIME_SECONDS = 0.1  # about one GDB command
NO_BLOCK = MemoryBlock(-1, b"")


class MemoryCache:
    def __init__(self, send_request: Callable[[bytes, int], bytes]) -> None:
        """send_request takes a payload and the expected size of the reply."""
        self._send_request = send_request
        self._code_pages: list[MemoryBlock] = []
        self._non_ram_pages: set[int] = set()  # MMU page numbers
        self.batch = ReadBatch(send_request)
        self.reset()

    def reset(self) -> None:
        """Call when the stub has cleared its snapshot and its page slots."""
        self._snapshot = StopSnapshot()
        self._page_slots: dict[MemoryBlock, int] = {}  # least recently used first
        self.invalidate()

    def invalidate(self) -> None:
        """Call before anything that may change memory or registers."""
        self.batch.invalidate()
        self._is_snapshot_valid = False
        self._stack_lines: list[MemoryBlock] = []
        self._read_ahead = self._watched = NO_BLOCK
        self._snapshot_time = self._read_ahead_time = 0.0

    def update_snapshot(self, delta: bytes) -> None:
        self._snapshot.apply_delta(delta)
        self._is_snapshot_valid, self._snapshot_time = True, time.monotonic()
        self._watched = self._snapshot.watched

    def get_snapshot(self) -> StopSnapshot:
        if not self._is_snapshot_valid:
            self._fetch_snapshot([])
        return self._snapshot

    def set_program(self, elf: ElfImage | None) -> None:
        """Reads of elf's read-only sections use the file, while their CRCs match."""
        self._code_pages = []
        for section in sorted(elf.sections if elf else [], key=lambda s: s.address):
            if not section.is_writable:
                self._add_code_pages(section)

    def is_code(self, address: int) -> bool:
        """Whether address is in a read-only section of the ELF, and in RAM."""
        is_in_elf = _find_block(self._code_pages, address) is not None
        return is_in_elf and self._read_code(address) is not None

    def get_code_crc(self, address: int, size: int) -> int | None:
        """Returns None unless the current snapshot has verified the whole range."""
        data = b""
        while len(data) < size:
            start = address + len(data)
            page = _find_block(self._page_slots, start)
            if not (page and self._is_snapshot_valid and self._is_unchanged(page)):
                return None
            data += page.data[start - page.address :]
        return crc32(data[:size])

    def read(self, address: int, size: int, allows_plain: bool = False) -> bytes | None:
        """Returns None if the range is not all RAM, and so needs a plain read.

        With allows_plain, it also returns None if a plain read costs less.
        """
        is_line = size == LINE_SIZE and address % LINE_SIZE == 0
        data = b""
        while len(data) < size:
            start, remaining = address + len(data), size - len(data)
            block = (
                _find_block(self.batch.blocks, start)
                or self._read_code(start)
                or self._read_stack(start, is_line and not data)
                or self._read_watched(start)
            )
            if not block and allows_plain and self._try_plain_read(address, size):
                return None
            block = block or self._read_data(start, remaining)
            if not block.contains(start):
                self._non_ram_pages.add(start // PAGE_SIZE)
                return None
            data += block.data[start - block.address :][:remaining]
        return data

    def read_or_defer(self, address: int, size: int) -> bytes | None:
        """May return fewer bytes. If it returns None, the batch records the range."""
        blocks = self.batch.blocks
        block = _find_block(blocks, address)
        if not block and (block := self._read_code(address)):
            blocks.append(block)  # since its page slot may be reused
        if not block and size == LINE_SIZE and address % LINE_SIZE == 0:
            block = _find_block([self.get_snapshot().stack], address)
        if block:
            return block.data[address - block.address :][:size]
        self.batch.add_range(address, size)
        return None

    def _read_code(self, address: int) -> MemoryBlock | None:
        if self._is_snapshot_valid and self._snapshot.code.contains(address):
            return self._snapshot.code
        page = _find_block(self._code_pages, address)
        if page is None:
            return None
        if page not in self._page_slots:
            # All pages of a small program get their slots in one request.
            all_fit = len(self._code_pages) <= PAGE_SLOT_COUNT
            self._fetch_snapshot(
                self._assign_slots(self._code_pages if all_fit else [page])
            )
        self._page_slots[page] = self._page_slots.pop(page)
        return page if self._is_unchanged(page) else None

    def _is_unchanged(self, page: MemoryBlock) -> bool:
        return self.get_snapshot().page_crcs[self._page_slots[page]] == crc32(page.data)

    def _read_stack(self, address: int, is_line: bool) -> MemoryBlock | None:
        top = self._snapshot.stack
        if not is_line:
            is_recent = _is_recent(self._snapshot_time)
            return top if is_recent and top.contains(address) else None
        depth = address - top.address
        if not 0 <= depth < MAX_STACK_DEPTH:
            return None
        if block := _find_block(
            [self.get_snapshot().stack, *self._stack_lines], address
        ):
            return block
        # Read further ahead the deeper a backtrace is, but not into code.
        end = address + LINE_SIZE * (2 + depth // LINE_SIZE // 2)
        for page in self._code_pages:
            if page.address >= address + LINE_SIZE:
                end = min(end, page.address)
        self._stack_lines.append(self._fetch_ram(address, end - address))
        return self._stack_lines[-1]

    def _read_watched(self, address: int) -> MemoryBlock | None:
        """Returns the snapshot's watched bytes at most once."""
        if not (self._watched.contains(address) and _is_recent(self._snapshot_time)):
            return None
        block, self._watched = self._watched, NO_BLOCK
        return block

    def _try_plain_read(self, address: int, size: int) -> bool:
        """Returns True for a small read that needs no read-ahead, and records it."""
        if size > MAX_PLAIN_READ_SIZE or self._is_sequential(address):
            return False
        self._read_ahead = MemoryBlock(address + size, b"")
        self._read_ahead_time = time.monotonic()
        return True

    def _is_sequential(self, address: int) -> bool:
        return address == self._read_ahead.address and _is_recent(self._read_ahead_time)

    def _read_data(self, address: int, size: int) -> MemoryBlock:
        """Reads ahead of sequential small reads, and returns each byte only once."""
        if address // PAGE_SIZE in self._non_ram_pages:
            return MemoryBlock(address, b"")
        block, is_sequential = self._read_ahead, self._is_sequential(address)
        if not is_sequential or not block.data:
            block = self._fetch_ram(
                address, max(size, LINE_SIZE if is_sequential else 0)
            )
            self._read_ahead_time = time.monotonic()
        data = block.data[:size]
        self._read_ahead = MemoryBlock(address + len(data), block.data[size:])
        return MemoryBlock(address, data)

    def _fetch_ram(self, address: int, size: int) -> MemoryBlock:
        size = min(size, MAX_DATA_SIZE)
        reply = self._send_request(b"qpistub.read:%x,%x" % (address, size), size)
        return MemoryBlock(address, parse_binary_reply(reply))

    def _fetch_snapshot(self, slot_requests: list[bytes]) -> None:
        reply = self._send_request(chain_requests(slot_requests, SNAPSHOT_REQUEST), 0)
        self.update_snapshot(parse_binary_reply(reply))

    def _assign_slots(self, pages: list[MemoryBlock]) -> list[bytes]:
        """Returns the requests that add the CRCs of `pages` to every snapshot."""
        slots, requests = self._page_slots, []
        for page in pages:
            if page in slots:
                slots[page] = slots.pop(page)
                continue
            is_full = len(slots) == PAGE_SLOT_COUNT
            slots[page] = slots.pop(next(iter(slots))) if is_full else len(slots)
            arguments = slots[page], page.address, len(page.data)
            requests.append(b"Qpistub.page:%x,%x,%x" % arguments)
        return requests

    def _add_code_pages(self, section: MemoryBlock) -> None:
        address, data = section.address, section.data
        if self._code_pages and self._code_pages[-1].end == address:
            last = self._code_pages.pop()
            address, data = last.address, last.data + data
        for offset in range(0, len(data), CODE_PAGE_SIZE):
            page_data = data[offset : offset + CODE_PAGE_SIZE]
            self._code_pages.append(MemoryBlock(address + offset, page_data))


def _is_recent(read_time: float) -> bool:
    return time.monotonic() - read_time < DATA_LIFETIME_SECONDS


def _find_block(blocks: Iterable[MemoryBlock], address: int) -> MemoryBlock | None:
    return next((block for block in blocks if block.contains(address)), None)
