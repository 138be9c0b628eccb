"""Determines what the stub's backup holds, so that a load can copy from it.

A wrong answer costs only time, because the loader verifies the result by CRC.
"""

import re
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from pistub.client import cache_files
from pistub.client.transfer import MAX_CRC_SIZE
from pistub.elf import ElfImage, MemoryBlock
from pistub.paths import get_cache_directory
from pistub.rsp.framing import crc32
from pistub.rsp.packets import SendRequest, parse_binary_reply

MAX_CACHED_IMAGE_COUNT = 8
INSTALLER_SIZE = 256  # at most; this start of .pistub differs between kernels
TAIL_SIZE = 48  # more than the padding after the stub


class ImageId(NamedTuple):
    address: int
    size: int
    crc: int  # of the first MAX_CRC_SIZE bytes


def query_id(send_request: SendRequest) -> ImageId | None:
    """Identifies the first segment of the loaded program. None if there is none."""
    match = re.fullmatch(rb"(\w+),(\w+),(\w+)", send_request(b"qpistub.backup"))
    return ImageId(*(int(field, 16) for field in match.groups())) if match else None


def find_contents(
    send_request: SendRequest, image_id: ImageId, elf: ElfImage
) -> MemoryBlock | None:
    """Returns the known part of that image. The program's MMU must be off."""
    data = cache_files.read_cache_file(_get_path(image_id))
    block = MemoryBlock(image_id.address, data)
    if block.data and _compute_id(block) == image_id:
        return block
    return _find_linked_stub(send_request, image_id, elf)


def save_to_cache(block: MemoryBlock) -> None:
    path = _get_path(_compute_id(block))
    cache_files.write_cache_file(path, block.data)
    with suppress(OSError):  # another session is deleting them too
        paths = sorted(path.parent.iterdir(), key=lambda each: each.lstat().st_mtime_ns)
        for old_path in paths[:-MAX_CACHED_IMAGE_COUNT]:
            cache_files.remove_cache_file(old_path)


def _find_linked_stub(
    send_request: SendRequest, image_id: ImageId, elf: ElfImage
) -> MemoryBlock | None:
    """The card's kernel ends with a stub, which may be the one that elf links."""
    if not any(section.name == ".pistub" for section in elf.sections):
        return None
    stub = elf.get_section(".pistub").data[INSTALLER_SIZE:].rstrip(b"\0")
    tail_address = image_id.address + max(0, image_id.size - TAIL_SIZE)
    reply = send_request(b"qpistub.read:%x,%x" % (tail_address, TAIL_SIZE))
    tail = parse_binary_reply(reply).rstrip(b"\0")
    address = tail_address + len(tail) - len(stub)
    is_found = tail and stub.endswith(tail) and address >= image_id.address
    return MemoryBlock(address, stub) if is_found else None


def _compute_id(block: MemoryBlock) -> ImageId:
    return ImageId(block.address, len(block.data), crc32(block.data[:MAX_CRC_SIZE]))


def _get_path(image_id: ImageId) -> Path:
    return get_cache_directory() / "images" / ("%x-%x-%08x" % image_id)
