"""Runs code that makes many small reads, in one round trip for each level of pointers.

GDB evaluates an expression one read at a time. So the proxy fails each read that needs
the board, fetches all those ranges together, and the code runs again until none fails.
"""

from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar

import gdb

from pistub.errors import UserError
from pistub.rsp import read_batch
from pistub.rsp.packets import OK
from pistub.views.gdb_api.inferior import get_gdb_connection, get_stub_info
from pistub.views.stub_requests import send_request

MAX_PASS_COUNT = 16  # after these, the remaining reads are sent one at a time

Result = TypeVar("Result")

_has_proxy: dict[int, bool] = {}  # by connection number


def run_batched(function: Callable[[], Result], keeps_data: bool = False) -> Result:
    """function must have no side effects, and should continue after a gdb.MemoryError.

    With keeps_data, the proxy serves later reads from the batch until release_batch.
    """
    try:
        if _send_to_proxy(read_batch.DEFER):
            for _ in range(MAX_PASS_COUNT):
                try:
                    result = function()
                except (gdb.error, UserError):
                    if not _send_to_proxy(read_batch.FETCH):
                        raise
                else:
                    if not _send_to_proxy(read_batch.FETCH):
                        return result
            _send_to_proxy(read_batch.END_DEFERRAL)
        return function()
    finally:
        with suppress(gdb.error):  # the connection may have closed
            _send_to_proxy(
                read_batch.END_DEFERRAL if keeps_data else read_batch.RELEASE
            )


def release_batch() -> None:
    _send_to_proxy(read_batch.RELEASE)


def add_batch_range(*fields: int) -> None:
    """Adds a range of `qpistub.gather` to the next fetch, after a read of it failed."""
    _send_to_proxy(read_batch.ADD_RANGE + read_batch.format_range(fields))


def _send_to_proxy(request: bytes) -> bool:
    """Returns whether the reply is OK. The stub's own reply is empty."""
    connection = get_gdb_connection()
    if not get_stub_info() or not _has_proxy.get(connection.num, True):
        return False
    reply = send_request(request)
    _has_proxy[connection.num] = bool(reply)
    return reply == OK
