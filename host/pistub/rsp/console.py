"""Decodes the packets that carry the stub's text for GDB's console."""

import re
from enum import Enum

from pistub import ROOT

_TEXT_PACKET = re.compile(rb"O((?:[0-9a-f]{2})+)")
_SEMIHOSTING_PACKET = re.compile(rb"(?s)O([12]):(.+)")
_SLOWDOWN_PACKET = re.compile(rb"Oslow:(.*):(\d+)")
_SLOWDOWN_HEADER = ROOT / "stub" / "transport" / "slowdown_notice.h"


class Stream(Enum):
    NOTICE = 0  # the stub's own text
    STDOUT = 1  # semihosting's
    STDERR = 2


def get_console_stream(payload: bytes) -> Stream:
    match = _SEMIHOSTING_PACKET.fullmatch(payload)
    return Stream(int(match[1])) if match else Stream.NOTICE


def decode_console_packet(payload: bytes) -> bytes | None:
    """Returns the text to show, or None if payload is not a console packet."""
    if match := _TEXT_PACKET.fullmatch(payload):
        return bytes.fromhex(match[1].decode())
    if match := _SEMIHOSTING_PACKET.fullmatch(payload):
        return match[2]
    if match := _SLOWDOWN_PACKET.fullmatch(payload):
        return _read_slowdown_format() % (match[1], int(match[2]))
    return None


def _read_slowdown_format() -> bytes:
    """Joins the string literals of SLOWDOWN_NOTICE_FORMAT, which are the only ones."""
    literals = re.findall(rb'"(.*)"', _SLOWDOWN_HEADER.read_bytes())
    return b"".join(literals).replace(rb"\n", b"\n")
