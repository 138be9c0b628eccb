"""Infers whether the program is running from the requests that the host sends."""

import enum

from pistub.rsp.framing import FrameParser, Packet
from pistub.rsp.packets import RESUME_PACKET

CHAIN_DELIMITER = b"&"
DETACH_PACKET = b"D"


class StubState(enum.Enum):
    BOOTED = enum.auto()  # no request has arrived since the reset
    STOPPED = enum.auto()  # the last request did not resume the program
    RESUMED = enum.auto()  # the last request did, though it may have stopped since
    DETACHED = enum.auto()  # the same, and the debugger has disconnected

    @property
    def is_resumed(self) -> bool:
        return self in (StubState.RESUMED, StubState.DETACHED)


class StubStateTracker:
    """A client has one request outstanding, so the last one determines the state."""

    def __init__(self) -> None:
        self.state = StubState.BOOTED
        # Separate, so that a `$` in the program's input cannot hide a CRC frame.
        self._parsers = FrameParser(crc_frames=False), FrameParser(plain_packets=False)

    def handle_reset(self) -> None:
        self.state = StubState.BOOTED

    def handle_host_data(self, data: bytes) -> None:
        for parser in self._parsers:
            for token in parser.feed(data):
                if isinstance(token, Packet):
                    self.state = _get_state_after(token.payload)


def _get_state_after(request: bytes) -> StubState:
    if request.startswith(CHAIN_DELIMITER):
        request = request.rpartition(CHAIN_DELIMITER)[2]
    if request.startswith(DETACH_PACKET):
        return StubState.DETACHED
    return StubState.RESUMED if RESUME_PACKET.fullmatch(request) else StubState.STOPPED
