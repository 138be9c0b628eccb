"""Copies parts of the program's RAM to the host, with few bytes on the serial port.

The stub's two requests that it uses read only RAM. A block whose CRC is that of the
ELF's bytes, or of zeros where the ELF has none, is not transferred.
"""

import itertools
import struct
from collections.abc import Iterable, Iterator

from pistub.client.transfer import CRC
from pistub.elf import MemoryBlock
from pistub.errors import UserError
from pistub.rsp.framing import crc32
from pistub.rsp.packets import MAX_DATA_SIZE, PAGE_SIZE, SendRequest, parse_binary_reply

BLOCK_SIZE = 1024
MAX_CRC_COUNT = MAX_DATA_SIZE // CRC.size
MAX_HOLE_SIZE = 16 * PAGE_SIZE  # each page of a hole costs a request


def group_addresses(addresses: Iterable[int]) -> Iterator[range]:
    """Merges the ascending addresses of blocks into ranges."""
    for _, group in itertools.groupby(
        enumerate(addresses), lambda pair: pair[1] - pair[0] * BLOCK_SIZE
    ):
        starts = [address for _, address in group]
        yield range(starts[0], starts[-1] + BLOCK_SIZE)


class MemoryImage:
    def __init__(
        self, send_request: SendRequest, bits: int, expected_blocks: list[MemoryBlock]
    ) -> None:
        self._send_request = send_request
        self._bits = bits
        self._expected_blocks = expected_blocks
        self._blocks: dict[int, bytes] = {}  # by address

    def save_range(
        self, addresses: range, max_transfer_size: int | None = None
    ) -> None:
        """Skips small holes. Ends at a large one, or after max_transfer_size bytes."""
        remaining_size = max_transfer_size or len(addresses) + 2 * BLOCK_SIZE
        for part in self.find_missing(addresses):
            address = hole_start = part.start
            while address < min(part.stop, hole_start + MAX_HOLE_SIZE):
                count = min((part.stop - address) // BLOCK_SIZE, MAX_CRC_COUNT)
                crcs = self._read_crcs(address, count)
                differences = self._save_expected_blocks(address, crcs)
                for each in group_addresses(
                    differences[: remaining_size // BLOCK_SIZE]
                ):
                    self._transfer_blocks(each)
                remaining_size -= len(differences) * BLOCK_SIZE
                if remaining_size < 0:
                    return
                address += len(crcs) * BLOCK_SIZE
                hole_start = address if crcs else hole_start
                if len(crcs) < count:
                    address += PAGE_SIZE - address % PAGE_SIZE

    def find_missing(self, addresses: range) -> list[range]:
        """Returns the whole blocks that overlap `addresses`, and are not saved."""
        blocks = self._list_blocks(addresses)
        return list(
            group_addresses(each for each in blocks if each not in self._blocks)
        )

    def iterate_words(self, addresses: range) -> Iterator[tuple[int, int]]:
        """Yields the address and value of each aligned word that is saved."""
        size, code = (4, "I") if self._bits == 32 else (8, "Q")
        for start in self._list_blocks(addresses):
            words = struct.iter_unpack("<" + code, self._blocks.get(start, b""))
            for address, (value,) in zip(itertools.count(start, size), words):
                if address in addresses:
                    yield address, value

    def get_segments(self) -> list[MemoryBlock]:
        return [
            MemoryBlock(
                each.start,
                b"".join(self._blocks[start] for start in each[::BLOCK_SIZE]),
            )
            for each in group_addresses(sorted(self._blocks))
        ]

    def _list_blocks(self, addresses: range) -> range:
        stop = min(addresses.stop, 1 << self._bits)
        return range(addresses.start & -BLOCK_SIZE, stop, BLOCK_SIZE)

    def _read_crcs(self, address: int, count: int) -> list[int]:
        """Returns fewer than count at the end of RAM or of a mapping."""
        request = b"qpistub.crcs:%x,%x,%x" % (address, count * BLOCK_SIZE, BLOCK_SIZE)
        reply = parse_binary_reply(self._send_request(request))
        return [crc for (crc,) in CRC.iter_unpack(reply)]

    def _save_expected_blocks(self, address: int, crcs: list[int]) -> list[int]:
        """Returns the addresses of the other blocks."""
        differences = []
        for start, crc in zip(itertools.count(address, BLOCK_SIZE), crcs):
            data = self._get_expected_data(start)
            if crc32(data) == crc:
                self._blocks[start] = data
            else:
                differences.append(start)
        return differences

    def _get_expected_data(self, address: int) -> bytes:
        data = bytearray(BLOCK_SIZE)
        for block in self._expected_blocks:
            if block.overlaps(address, BLOCK_SIZE):
                start, end = max(address, block.address), address + BLOCK_SIZE
                part = block.data[start - block.address : end - block.address]
                data[start - address : start - address + len(part)] = part
        return bytes(data)

    def _transfer_blocks(self, addresses: range) -> None:
        data = bytearray()
        while size := min(len(addresses) - len(data), MAX_DATA_SIZE):
            address = addresses.start + len(data)
            reply = self._send_request(b"qpistub.read:%x,%x" % (address, size))
            if len(part := parse_binary_reply(reply)) != size:
                raise UserError(f"The board did not read {size} bytes at {address:#x}.")
            data += part
        for offset in range(0, len(data), BLOCK_SIZE):
            self._blocks[addresses[offset]] = bytes(data[offset : offset + BLOCK_SIZE])
