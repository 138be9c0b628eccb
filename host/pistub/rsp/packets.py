"""What pistub's own requests and replies have in common."""

import re
from collections.abc import Callable

from pistub.errors import UserError
from pistub.rsp.framing import PACKET_SIZE

# Sends a request's payload, and returns the reply's.
SendRequest = Callable[[bytes], bytes]

OK, INVALID_REQUEST = b"OK", b"E16"
RESUME_PACKET = re.compile(rb"(?s)vCont;.*|[cCsSF].*|b[cs]")
MAX_DATA_SIZE = PACKET_SIZE - 64  # the rest is for a packet's name and numbers
PAGE_SIZE = 4096  # the MMU's smallest; a read ends at the first page that is not RAM

# These tell the stub which of GDB's own commands a sequence of writes belongs to.
LOAD_BEGINS = b"Qpistub.gdb:0"
LOAD_HAS_ENDED = b"Qpistub.gdb:1"
RESTORE_HAS_ENDED = b"Qpistub.gdb:2"
# The proxy itself replies: OK if the previous packet was `monitor reset`.
RESET_QUERY = b"qproxy.reset"


def get_packet_name(request: bytes) -> str:
    """Returns the start of request, for an error message."""
    return request.split(b":")[0][:40].decode("ascii", "backslashreplace")


def send_checked(send_request: SendRequest, request: bytes) -> None:
    """Raises UserError unless the reply to request is OK."""
    if (reply := send_request(request)) != OK:
        name = get_packet_name(request)
        raise UserError(f"The board refused {name} ({reply.decode('latin-1')}).")


def chain_requests(requests: list[bytes], last_request: bytes) -> bytes:
    """Joins requests into one, whose reply is last_request's if the others are OK."""
    return b"".join(b"&%s&" % request for request in requests) + last_request


def parse_binary_reply(reply: bytes) -> bytes:
    """Returns the data of an `=DATA` reply. An error reply has none."""
    return reply[1:] if reply.startswith(b"=") else b""


def make_qxfer_reply(request: bytes, document: bytes) -> bytes:
    """Returns the chunk of document that request's final OFFSET,SIZE selects."""
    offset, size = (int(field, 16) for field in request.split(b":")[-1].split(b","))
    return (b"m" if offset + size < len(document) else b"l") + document[offset:][:size]
