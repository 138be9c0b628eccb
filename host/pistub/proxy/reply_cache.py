"""Caches constant replies on disk, in one file for each build of the stub."""

import json
import zlib
from contextlib import suppress

from pistub.client.cache_files import read_cache_file, write_cache_file
from pistub.paths import get_cache_directory
from pistub.rsp.packets import SendRequest


class ReplyCache:
    def __init__(self, send_request: SendRequest, build_crc: int) -> None:
        self._send_request = send_request
        self._path = get_cache_directory() / f"replies-{build_crc:08x}.json"
        self._replies: dict[str, str] = {}
        with suppress(ValueError, TypeError, RecursionError):  # the file is corrupt
            crc, replies = json.loads(read_cache_file(self._path))
            if crc == _compute_crc(replies):
                self._replies = replies

    def get_reply(self, request: bytes) -> bytes:
        key = request.decode("latin-1")
        if key not in self._replies:
            self._replies[key] = self._send_request(request).decode("latin-1")
            contents = [_compute_crc(self._replies), self._replies]
            write_cache_file(self._path, json.dumps(contents).encode())
        return self._replies[key].encode("latin-1")


def _compute_crc(replies: object) -> int:
    """A corrupt reply may still be valid JSON, and would give GDB wrong registers."""
    return zlib.crc32(json.dumps(replies).encode())
