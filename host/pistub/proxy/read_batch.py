"""Combines a view's independent reads into one `qpistub.gather`.

While reads are deferred, one that needs the board fails, and its range is recorded.
The view then has those ranges fetched, and runs again (views/gdb_api/read_batch.py).
"""

import re
import struct
from collections.abc import Callable, Iterator

from pistub.elf import MemoryBlock
from pistub.rsp import read_batch
from pistub.rsp.packets import INVALID_REQUEST, MAX_DATA_SIZE, OK, parse_binary_reply

RECORD_HEADER = struct.Struct("<QH")  # address and size
RANGE = re.compile(rb"[0-9a-f]{1,16},[0-9a-f]{1,5}((,[0-9a-f]{1,16}){4})?")

Range = tuple[int, ...]  # the address, the size, and for a list its link


class ReadBatch:
    def __init__(self, send_request: Callable[[bytes, int], bytes]) -> None:
        self._send_request = send_request
        self.is_deferring = False
        self.invalidate()

    def invalidate(self) -> None:
        self.blocks: list[MemoryBlock] = []
        self._ranges: list[Range] = []
        self.non_ram_addresses: set[int] = set()

    def handle_packet(self, packet: bytes) -> bytes:
        if packet == read_batch.FETCH:
            has_ranges = bool(self._ranges)
            self._fetch_ranges()
            return OK if has_ranges else INVALID_REQUEST
        if packet in (read_batch.DEFER, read_batch.END_DEFERRAL, read_batch.RELEASE):
            self.is_deferring = packet == read_batch.DEFER
            if packet != read_batch.END_DEFERRAL:
                self.invalidate()
        elif RANGE.fullmatch(text := packet.removeprefix(read_batch.ADD_RANGE)):
            self.add_range(*(int(field, 16) for field in text.split(b",")))
        else:
            return INVALID_REQUEST
        return OK

    def add_range(self, address: int, size: int, *link: int) -> None:
        """Keeps no range that another one contains, nor one that is not RAM."""
        end = address + size
        is_recorded = any(_contains(each, (address, size)) for each in self._ranges)
        if address in self.non_ram_addresses or is_recorded and not link:
            return
        self._ranges = [
            each
            for each in self._ranges
            if len(each) > 2 or not _contains((address, size), each)
        ]
        for start in range(address, end, MAX_DATA_SIZE):
            self._ranges.append((start, min(end - start, MAX_DATA_SIZE), *link))

    def _fetch_ranges(self) -> None:
        """Repeats the ranges that did not fit in the reply."""
        ranges, self._ranges = self._ranges, []
        while ranges:
            sizes, records = {each[0]: each[1] for each in ranges}, self._gather(ranges)
            self.blocks += records
            for block in records:
                if len(block.data) < sizes.get(block.address, 1):
                    self.non_ram_addresses.add(block.end)
            addresses = {block.address for block in records}
            if not addresses & sizes.keys():
                return
            ranges = [each for each in ranges if each[0] not in addresses]

    def _gather(self, ranges: list[Range]) -> list[MemoryBlock]:
        """Requests as many of ranges as one request and its reply can hold."""
        fields, reply_size = b"", 0
        for each in ranges:
            field = read_batch.format_range(each) + b";"
            if max(len(fields + field), reply_size) > MAX_DATA_SIZE:
                break
            fields, reply_size = fields + field, reply_size + each[1]
        reply = self._send_request(b"qpistub.gather:" + fields[:-1], reply_size)
        return list(_parse_records(parse_binary_reply(reply)))


def _contains(outer: Range, inner: Range) -> bool:
    return outer[0] <= inner[0] and inner[0] + inner[1] <= outer[0] + outer[1]


def _parse_records(data: bytes) -> Iterator[MemoryBlock]:
    while data:
        address, size = RECORD_HEADER.unpack_from(data)
        data = data[RECORD_HEADER.size :]
        yield MemoryBlock(address, data[:size])
        data = data[size:]
