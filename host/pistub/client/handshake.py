"""Identifies the stub at the start of a connection, and after a reboot."""

from pistub.client import diagnosis
from pistub.client.connection import (
    ACK_TIMEOUT_SECONDS,
    BoardRebootError,
    BoardTimeoutError,
    Connection,
)
from pistub.errors import UserError
from pistub.rsp.stub_info import (
    STUB_INFO_REQUEST,
    IncompatibleStubError,
    StubInfo,
    parse_stub_info,
)

ATTEMPT_COUNT = 4
FIRST_TIMEOUT_SECONDS = 1.5  # then the diagnosis runs
REQUIRED_FEATURES = {"proxy_packets", "range_step", "trap_emulate"}


def perform_first_handshake(connection: Connection, port_name: str) -> StubInfo:
    """As perform_handshake, but an error names the likely cause."""
    try:
        return perform_handshake(connection, FIRST_TIMEOUT_SECONDS)
    except (BoardTimeoutError, IncompatibleStubError):
        diagnosis.identify_stub(connection.port, port_name)  # returns if only slow
        return perform_handshake(connection)


def perform_handshake(
    connection: Connection, timeout: float = ACK_TIMEOUT_SECONDS
) -> StubInfo:
    """The first reply may be to an earlier client, so this tries several times."""
    for attempt in range(ATTEMPT_COUNT):
        try:
            info = parse_stub_info(connection.send_request(STUB_INFO_REQUEST, timeout))
        except (BoardRebootError, IncompatibleStubError) as error:
            cause = str(error)
        else:
            if attempt:  # that reply may be an earlier attempt's, with another to come
                connection.send_request(b"qAttached", stale_reply=info.reply)
            _validate_features(info.omitted_features)
            connection.is_uart_shared = info.board.name == "pi1"
            return info
    raise IncompatibleStubError(cause)


def _validate_features(omitted_features: frozenset[str]) -> None:
    if missing := sorted(omitted_features & REQUIRED_FEATURES):
        raise UserError(
            f"The stub was built without {', '.join(missing)}, which `rpi connect`"
            " needs. Use `target remote`, or build the stub without FEATURES=."
        )
