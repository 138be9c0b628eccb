"""Reads memory through a kernel's pointers, which may be corrupt."""

import struct

import gdb

from pistub.elf import MemoryBlock
from pistub.rsp.packets import PAGE_SIZE, parse_binary_reply
from pistub.rsp.read_batch import format_range
from pistub.views.gdb_api import inferior
from pistub.views.stub_requests import send_request

MAX_PADDING = 8  # bytes in a saved frame that its restore code skips
MAX_SCAN_RANGE_COUNT = 128  # in one request
UNREADABLE_SIZE = 0xFFFFFFFF  # in the reply to `qpistub.fill`
SCAN_BLOCK_SIZE = 256


def get_word_size() -> int:
    return 8 if inferior.get_architecture().name().startswith("aarch64") else 4


def to_address(number: int) -> int:
    return number % (1 << 8 * get_word_size())


def require_ram(address: int) -> None:
    if address in inferior.get_peripheral_range():
        raise gdb.MemoryError(f"Cannot read {address:#x}, which is a peripheral")


def read_ram(address: int, size: int) -> bytes:
    require_ram(address)
    return bytes(gdb.selected_inferior().read_memory(address, size))


def read_ram_in_page(address: int, max_size: int) -> bytes:
    """The next page may be unmapped."""
    return read_ram(address, min(max_size, PAGE_SIZE - address % PAGE_SIZE))


class BlockReader:
    """Keeps what has been read, so that a task's saved frame costs one read."""

    def __init__(self) -> None:
        self._blocks: list[MemoryBlock] = []
        self._used_addresses: set[int] = set()  # by read_integer

    def add_value(self, value: gdb.Value) -> None:
        """Keeps the contents of value, if GDB has already read them."""
        if not value.is_lazy and value.address is not None:
            address = to_address(int(value.address))
            self._blocks.append(MemoryBlock(address, inferior.get_value_bytes(value)))

    def read_bytes(self, address: int, size: int, read_ahead_size: int = 0) -> bytes:
        for block in self._blocks:
            if block.contains(address) and block.contains(address + size - 1):
                break
        else:
            size_in_page = min(read_ahead_size, PAGE_SIZE - address % PAGE_SIZE)
            block = MemoryBlock(address, read_ram(address, max(size, size_in_page)))
            self._blocks.append(block)
        return block.data[address - block.address :][:size]

    def read_integer(self, address: int, size: int, read_ahead_size: int = 0) -> int:
        self._used_addresses.update(range(address, address + size))
        return int.from_bytes(self.read_bytes(address, size, read_ahead_size), "little")

    def count_used_below(self, end: int) -> int:
        """Returns the size of the consecutive integers that were read up to end."""
        start = end
        while used := self._used_addresses & {*range(start - MAX_PADDING - 1, start)}:
            start = min(used)
        return end - start


def count_fill_bytes(ranges: list[tuple[int, int]], word: int) -> list[int | None]:
    """Returns the size of the run of word that starts each (address, size).

    The size is None if the run reaches unreadable memory.
    """
    sizes: list[int | None] = []
    for index in range(0, len(ranges), MAX_SCAN_RANGE_COUNT):
        group = ranges[index : index + MAX_SCAN_RANGE_COUNT]
        sizes += _scan_on_board(group, word) or [
            _scan_on_host(address, size, word) for address, size in group
        ]
    return sizes


def _scan_on_board(ranges: list[tuple[int, int]], word: int) -> list[int | None]:
    """Returns [] from a target without `qpistub.fill`."""
    if not inferior.get_stub_info():
        return []
    request = b"qpistub.fill:%x;%s" % (word, b";".join(map(format_range, ranges)))
    sizes = struct.iter_unpack("<I", parse_binary_reply(send_request(request)))
    return [None if size == UNREADABLE_SIZE else size for (size,) in sizes]


def _scan_on_host(address: int, max_size: int, word: int) -> int | None:
    pattern = word.to_bytes(4, "little")
    for size in range(0, max_size, SCAN_BLOCK_SIZE):
        try:
            data = read_ram(address + size, min(SCAN_BLOCK_SIZE, max_size - size))
        except gdb.MemoryError:
            return None
        for offset in range(0, len(data), len(pattern)):
            if not data.startswith(pattern, offset):
                return size + offset
    return max_size
