"""Loads a program: validates it, resets the board, writes it and verifies it."""

import itertools
from collections.abc import Callable

from pistub.boards import Board
from pistub.client import code_map, delta, previous_image, transfer
from pistub.elf import CORTEX_M, PHYSICAL_ADDRESS_LIMIT, ElfImage, MemoryBlock
from pistub.errors import UserError
from pistub.rsp.packets import SendRequest, send_checked
from pistub.rsp.stub_info import StubInfo


def validate_program(elf: ElfImage, info: StubInfo) -> None:
    """Raises UserError if elf cannot run on the board. Sends no request."""
    _validate_cpu(elf, info.board)
    for block in elf.get_load_blocks():
        _validate_addresses(_describe_file(elf), block, info)


def choose_start_address(elf: ElfImage, info: StubInfo) -> tuple[int, list[str]]:
    """Returns (address of the first instruction, warnings for the user)."""
    warnings = []
    if elf.architecture in info.board.unsupported_architectures:
        warnings.append(
            f"{_describe_file(elf)} is for another CPU ({elf.architecture}), and may"
            " use instructions that this one lacks. Build with"
            f" {' '.join(info.board.cpu_flags)}."
        )
    if (linked_board := elf.find_linked_board()) and linked_board != info.board:
        warnings.append(
            f"{_describe_file(elf)} is linked for {linked_board.name}, but this board"
            f" is {info.board.name}, whose peripherals are at other addresses."
        )
    if elf.is_raw:
        return elf.entry, warnings
    blocks = elf.get_load_blocks()
    entry = elf.get_load_address(elf.entry)
    image_start = info.load_address
    if _is_linked_at_zero(elf, info):
        image_start = 0
    elif not any(block.contains(image_start) for block in blocks):
        image_start = blocks[0].address
        warnings.append(
            f"The ELF is linked at {image_start:#x}, and is loaded there. From a card,"
            f" the firmware would load it at {info.load_address:#x}."
        )
    is_entry_loaded = any(block.contains(entry) for block in blocks)
    if is_entry_loaded and not _begins_with_startup_code(elf, image_start):
        return entry, warnings
    if entry != image_start:
        warnings.append(
            f"The ELF's entry is {elf.entry:#x}, but the firmware starts at the first"
            f" byte, {image_start:#x}. Starting there."
        )
    return image_start, warnings


def load_program(
    send_request: SendRequest,
    elf: ElfImage,
    board: Board,
    start_address: int,
    report_progress: Callable[[int, int], None],
) -> int:
    """Returns the number of bytes sent, which excludes those that the board had."""
    blocks = elf.get_load_blocks()
    image_id = previous_image.query_id(send_request)
    send_checked(send_request, b"Qpistub.load")
    previous = image_id and previous_image.find_contents(send_request, image_id, elf)
    sent_size = _write_blocks(send_request, blocks, previous, report_progress)
    wrong_blocks = _find_wrong_blocks(send_request, blocks)
    if wrong_blocks and previous:  # which was not what the backup holds
        sent_size += _write_blocks(send_request, wrong_blocks, None, report_progress)
        wrong_blocks = _find_wrong_blocks(send_request, blocks)
    if wrong_blocks:
        block = wrong_blocks[0]
        raise UserError(
            f"The CRC of {block.address:#x}-{block.end - 1:#x} is wrong after loading."
            " Is a DMA transfer or the GPU writing there? Reset the board and retry."
        )
    previous_image.save_to_cache(blocks[0])
    send_checked(send_request, make_end_request(blocks, start_address))
    for section in elf.sections if code_map.is_needed(board) else []:
        code_map.declare_code(send_request, section, section.load_address)
    return sent_size


def make_end_request(blocks: list[MemoryBlock], start_address: int) -> bytes:
    """Returns the request that ends a load of blocks."""
    ranges = (b";%x,%x" % (block.address, len(block.data)) for block in blocks)
    return b"Qpistub.loaded:%x%s" % (start_address, b"".join(ranges))


def _describe_file(elf: ElfImage) -> str:
    return "The image" if elf.is_raw else "The ELF"


def _validate_cpu(elf: ElfImage, board: Board) -> None:
    if elf.machine != board.elf_machine:
        cpu = elf.machine
    elif not elf.is_little_endian:
        cpu = f"big-endian {elf.machine}"
    elif elf.architecture == CORTEX_M:
        cpu = f"a {CORTEX_M}"
    else:
        return
    raise UserError(
        f"{_describe_file(elf)} is for another CPU: it is built for {cpu}, and this"
        f" board ({board.name}) runs {board.elf_machine} code."
    )


def _validate_addresses(subject: str, block: MemoryBlock, info: StubInfo) -> None:
    prefix = f"{subject} occupies {block.address:#x}-{block.end - 1:#x}, which"
    stub = f"the stub at {info.stub_range[0]:#x}-{info.stub_range[-1]:#x}"
    if block.overlaps(info.stub_range.start, len(info.stub_range)):
        raise UserError(f"{prefix} overlaps {stub}. Link it lower.")
    if block.end > info.ram_size:
        message = f"{prefix} is beyond the end of RAM at {info.ram_size:#x}."
        if info.board.peripherals > PHYSICAL_ADDRESS_LIMIT:
            message += " The program may use RAM above 1 GiB, but a load cannot."
        raise UserError(message)


def _is_linked_at_zero(elf: ElfImage, info: StubInfo) -> bool:
    """As for kernel_old=1. False if `_start` is at the load address or above it."""
    if min(section.load_address for section in elf.sections) != 0:
        return False
    return elf.get_load_address(dict(elf.symbols).get("_start", 0)) < info.load_address


def _begins_with_startup_code(elf: ElfImage, image_start: int) -> bool:
    """False if the first bytes start a linked stub, or are the C library's _init."""
    addresses = {section.name: section.load_address for section in elf.sections}
    has_default_script = addresses.get(".init") == image_start and ".fini" in addresses
    return ".pistub" not in addresses and not has_default_script


def _write_blocks(
    send_request: SendRequest,
    blocks: list[MemoryBlock],
    previous: MemoryBlock | None,
    report_progress: Callable[[int, int], None],
) -> int:
    """Copies what `previous` has, and sends the rest where memory differs from it."""
    copies: list[transfer.Write] = []
    differences = []
    for block in blocks:
        gaps = [range(len(block.data))]
        if previous and block is blocks[0]:
            copies, gaps = delta.make_writes(previous, block)
        for gap in gaps:
            found = transfer.find_differences(send_request, block, gap)
            differences += [(block, offsets) for offsets in found]
    total_size = sum(write.size for write in copies)
    total_size += sum(len(offsets) for _, offsets in differences)
    writes = itertools.starmap(transfer.make_write_requests, differences)
    sent_size = 0
    for request, size in itertools.chain(copies, *writes):
        send_checked(send_request, request)
        sent_size += size
        if size:
            report_progress(sent_size, total_size)
    return total_size


def _find_wrong_blocks(
    send_request: SendRequest, blocks: list[MemoryBlock]
) -> list[MemoryBlock]:
    return [each for each in blocks if not transfer.is_in_memory(send_request, each)]
