"""Encodes and parses the two framings: GDB's plain packets, and CRC frames."""

import re
import zlib
from dataclasses import dataclass

ACK = b"+"
NAK = b"-"
INTERRUPT = b"\x03"
BOOT_MARKER = b"\xfbAboot+$$"  # parsed as the notification `boot`
PACKET_SIZE = 4096
# A field of an input prompt or block header is one byte, which holds six bits.
INPUT_FIELD_BASE, INPUT_FIELD_LIMIT = 0x80, 64

_MAX_FRAME_SIZE = 4 * PACKET_SIZE
_ESCAPE_XOR = 0x20
_RUN_LENGTH_BIAS = 29
_REVERSED_BITS = bytes(int(f"{byte:08b}"[::-1], 2) for byte in range(256))

# Each pattern matches a complete frame, or an incomplete one at the end of the input.
_PLAIN_PACKET = rb"\$(?P<plain_body>[^$#]*)(?:#(?P<sum>[^$]{2})|(?:#[^$]?)?\Z)"
_CRC_FRAME = (
    rb"\xfb(?:\Z|(?P<sequence>[A-Za-z])(?P<crc_body>[^#\xfb]*)"
    rb"(?:#(?P<crc>[0-9a-f]{8})|(?:#[0-9a-f]{0,7})?\Z))"
)
_INPUT_PROMPT = rb"\xfb(?:(?P<prompt>[\x80-\xbf]{5})|[\x80-\xbf]{1,4}\Z)"


@dataclass(frozen=True)
class Packet:
    """A frame with a valid checksum."""

    payload: bytes
    sequence: bytes = b""  # of a CRC frame: A to Z, or a to z for program output


@dataclass(frozen=True)
class CorruptFrame:
    """A frame with a wrong checksum."""

    raw: bytes


@dataclass(frozen=True)
class InputPrompt:
    """The stub's request for a block of the program's input."""

    capacity: int
    count: int  # of the bytes that the program has taken, modulo INPUT_FIELD_LIMIT


# `bytes` lie outside any frame: acknowledgements, Ctrl-C, program output or noise.
Token = Packet | CorruptFrame | InputPrompt | bytes


def crc32(data: bytes) -> int:
    """The CRC of qCRC, which is zlib's with the bit order reversed."""
    crc = zlib.crc32(data.translate(_REVERSED_BITS)) ^ 0xFFFFFFFF
    return int.from_bytes(crc.to_bytes(4, "little").translate(_REVERSED_BITS), "big")


def increment_sequence(sequence: bytes) -> bytes:
    return bytes([sequence[0] + 1]) if b"A" <= sequence < b"Z" else b"A"


def encode_packet(payload: bytes) -> bytes:
    body = escape(payload)
    return b"$%s#%02x" % (body, sum(body) % 256)


def encode_crc_frame(payload: bytes, sequence: bytes) -> bytes:
    body = escape(payload, rb"[$#}*\xfb]")
    return b"\xfb%s%s#%08x" % (sequence, body, crc32(sequence + payload))


def encode_input_fields(*values: int) -> bytes:
    return bytes(INPUT_FIELD_BASE + value % INPUT_FIELD_LIMIT for value in values)


def escape(payload: bytes, reserved: bytes = rb"[$#}*]") -> bytes:
    return re.sub(reserved, lambda match: b"}%c" % (match[0][0] ^ _ESCAPE_XOR), payload)


def unescape(body: bytes) -> bytes:
    return re.sub(rb"(?s)}(.)", lambda match: bytes([match[1][0] ^ _ESCAPE_XOR]), body)


class FrameParser:
    """Splits a byte stream into tokens. A disabled framing is returned as `bytes`."""

    def __init__(self, *, plain_packets: bool = True, crc_frames: bool = True) -> None:
        patterns = [_PLAIN_PACKET] * plain_packets
        patterns += [re.escape(BOOT_MARKER), _CRC_FRAME, _INPUT_PROMPT] * crc_frames
        self._pattern = re.compile(b"|".join(patterns))
        self.partial_frame = b""

    def feed(self, data: bytes) -> list[Token]:
        data = self.flush() + data
        tokens: list[Token] = []
        offset = 0
        for match in self._pattern.finditer(data):
            tokens.append(data[offset : match.start()])
            offset = match.end()
            if match.lastgroup in ("sum", "crc"):
                tokens.append(_decode_frame(match))
            elif match[0] == BOOT_MARKER:
                tokens.append(Packet(b"boot", b"A"))
            elif match.lastgroup == "prompt":
                tokens.append(_decode_prompt(match["prompt"]) or match[0])
            elif len(match[0]) < _MAX_FRAME_SIZE:
                self.partial_frame = match[0]
            else:
                tokens.append(match[0])
        return [token for token in [*tokens, data[offset:]] if token != b""]

    def flush(self) -> bytes:
        """Discards partial_frame, and returns its bytes."""
        data, self.partial_frame = self.partial_frame, b""
        return data


def _decode_frame(match: re.Match[bytes]) -> Packet | CorruptFrame:
    if match.lastgroup == "sum":
        if match["sum"].lower() == b"%02x" % (sum(match["plain_body"]) % 256):
            return Packet(_decode_body(match["plain_body"]))
    else:
        payload = _decode_body(match["crc_body"])
        if int(match["crc"], 16) == crc32(match["sequence"] + payload):
            return Packet(payload, match["sequence"])
    return CorruptFrame(match[0])


def _decode_prompt(fields: bytes) -> InputPrompt | None:
    crc = crc32(fields[:2])
    if fields[2:] != encode_input_fields(crc, crc >> 6, crc >> 12):
        return None
    return InputPrompt(fields[0] - INPUT_FIELD_BASE, fields[1] - INPUT_FIELD_BASE)


def _decode_body(body: bytes) -> bytes:
    """Expands run-length encoding and then escapes, in the order that GDB does."""

    def expand_run(match: re.Match[bytes]) -> bytes:
        repeat_count = sum(count - _RUN_LENGTH_BIAS for count in match[2][1::2])
        return match[1] * (1 + repeat_count)

    return unescape(re.sub(rb"(?s)(.)((?:\*.)+)", expand_run, body))
