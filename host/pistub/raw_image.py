"""A raw image, such as kernel.img: what its bytes and its name tell about it."""

import re
from pathlib import Path

from pistub.boards import BOARDS, MIB, Board
from pistub.errors import UserError

ELF_MAGIC = b"\x7fELF"
RAW_IMAGE_SUFFIXES = (".img", ".bin")
MAX_RAW_IMAGE_SIZE = 64 * MIB
# By what it is, a pattern for the start of a file that is not machine code.
NON_CODE_PATTERNS = {
    "an ELF file that is truncated": rb"\x7f(EL?)?\Z",
    "compressed": rb"\x1f\x8b\x08|\xfd7zXZ|PK\x03\x04",
    "a disk image": rb"(?s).{446}[\0\x80].{63}\x55\xaa",
    "all zero bytes": rb"\0+\Z",
}
TEXT = re.compile(r"[^\0-\x08\x0e-\x1f\ufffd]*")
# By word size: the installer of a linked stub, from STUB_MAGIC to its last instruction
# and the address of `_start` after that (stub/arch/*/install.S).
INSTALLER_PATTERNS = {
    32: rb"(?s)stub(?:.{4}){1,32}?.[\xf0-\xff]\xa0\xe3(.{4})",
    64: rb"(?s)stub(?:.{4}){1,32}?\x20\x01\x1f\xd6(?:\0{4})?(.{8})",
}


def is_raw_image(path: str | Path) -> bool:
    """An ELF file that is named kernel.img is not one."""
    if Path(path).suffix.lower() not in RAW_IMAGE_SUFFIXES:
        return False
    with open(path, "rb") as file:
        return file.read(len(ELF_MAGIC)) != ELF_MAGIC


def read_raw_image(path: Path) -> bytes:
    """Raises UserError if the file cannot be machine code."""
    size = path.stat().st_size
    if size > MAX_RAW_IMAGE_SIZE:
        raise UserError(
            f"{path} has {size:,} bytes, but a kernel image may have at most"
            f" {MAX_RAW_IMAGE_SIZE // MIB} MiB."
        )
    if not (data := path.read_bytes()):
        raise UserError(f"{path} is empty.")
    for description, pattern in NON_CODE_PATTERNS.items():
        if re.match(pattern, data):
            raise UserError(f"{path} is {description}, not a kernel image.")
    if TEXT.fullmatch(data.decode(errors="replace")):
        raise UserError(f"{path} is text, not a kernel image.")
    return data


def detect_word_size(data: bytes) -> int:
    """ARM start-up code is mostly unconditional, 0xE in the top four bits.

    No A64 instruction of these processors has those bits.
    """
    code = data[(len(data) - len(data.lstrip(b"\0"))) & ~3 :][:64]
    is_arm = [byte >> 4 == 0xE for byte in code[3::4]]
    return 32 if any(is_arm[:1]) or 2 * sum(is_arm) >= len(is_arm) else 64


def find_start_address(data: bytes, bits: int, address: int) -> int:
    """Returns `address`, or `_start` if the first instruction starts a linked stub."""
    branch = int.from_bytes(data[:4], "little")
    offset = 4 * (branch & 0xFFFFFF) + (8 if bits == 32 else 0)
    match = re.compile(INSTALLER_PATTERNS[bits]).match(data, offset - 4)
    entry = int.from_bytes(match[1], "little") if match else 0
    return entry if address < entry < address + len(data) else address


def find_board_by_path(path: Path, bits: int) -> Board | None:
    """Recognises build/BOARD/kernel.img, and the names that only a Pi 4 loads."""
    for board in BOARDS.values():
        is_pi4_image = board.chip == "bcm2711" and path.name.lower() == board.card_image
        is_led_kernel = path.parts[-3:] == ("build", board.name, "kernel.img")
        if board.bits == bits and (is_pi4_image or is_led_kernel):
            return board
    return None
