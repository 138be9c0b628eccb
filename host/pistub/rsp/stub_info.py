"""Parses the reply to `qpistub`, which identifies the stub and its board."""

import re
from dataclasses import dataclass

from pistub.boards import BOARDS, Board, Led
from pistub.errors import UserError

STUB_INFO_REQUEST = b"qpistub"
PROTOCOL_VERSION = "2"


class IncompatibleStubError(UserError):
    """The target is not a stub that this pistub supports."""


@dataclass(frozen=True)
class StubInfo:
    reply: bytes
    board: Board
    load_address: int
    stub_range: range  # the physical addresses that the stub reserves
    ram_size: int
    build_crc: int
    led: Led | None  # None unless the LED is on a GPIO
    omitted_features: frozenset[str]  # by `make FEATURES=`


def parse_stub_info(reply: bytes) -> StubInfo:
    """Parses `version:2;board:pi1;load:8000;stub:START,SIZE;...`."""
    fields = dict(re.findall(r"([^:;]+):([^;]*)", reply.decode("latin-1")))
    if fields.get("version", PROTOCOL_VERSION) != PROTOCOL_VERSION:
        raise IncompatibleStubError(
            f"The stub is of another version: {fields['version']}, where this pistub"
            f" needs version {PROTOCOL_VERSION}."
        )
    try:
        stub_start, stub_size = _parse_numbers(fields["stub"])
        return StubInfo(
            reply,
            board=BOARDS[fields["board"]],
            load_address=int(fields["load"], 16),
            stub_range=range(stub_start, stub_start + stub_size),
            ram_size=int(fields["ram"], 16),
            build_crc=int(fields["build"], 16),
            led=Led(*_parse_numbers(fields["led"])) if "led" in fields else None,
            omitted_features=frozenset(fields.get("omits", "").split()),
        )
    except (KeyError, TypeError, ValueError):
        raise IncompatibleStubError(
            f"The target is not pistub on a known board: its reply to qpistub is"
            f" {reply[:100].decode('latin-1')!r}."
        ) from None


def _parse_numbers(text: str) -> list[int]:
    return [int(number, 16) for number in text.split(",")]
