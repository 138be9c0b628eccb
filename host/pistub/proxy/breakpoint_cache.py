"""Saves the two round trips that each breakpoint costs at each stop.

GDB removes every breakpoint when the program stops, and reinserts it to resume. An
insertion that cannot fail is deferred, and only the net change is sent to the stub.
"""

import re

# The stub's tables are larger, so a deferred insertion cannot find one full.
MAX_DEFERRED_BREAKPOINTS = 32
MAX_DEFERRED_WATCHPOINTS = 8
WATCHPOINT_KEY = re.compile(rb"[234],([0-9a-f]+),([0-9a-f]+)")

TABLE_FULL = b"E1c"
BREAKPOINT_ERRORS = {
    TABLE_FULL: "the board's table of breakpoints is full",
    b"E07": "its conditions and commands are too long",
    b"E0e": "no instruction can start at that address",
}
WATCHPOINT_ERRORS = {TABLE_FULL: "the board's table of watchpoints is full"}


class BreakpointCache:
    def __init__(self) -> None:
        # Each maps "TYPE,ADDRESS,KIND" to the whole Z packet, with its conditions.
        self._requested: dict[bytes, bytes] = {}  # by GDB
        self._inserted: dict[bytes, bytes] = {}  # in the stub
        self.has_watchpoints = False  # the stub was built with that feature

    def defer_removal(self, packet: bytes) -> None:
        self._requested.pop(_get_key(packet), None)

    def try_defer_insertion(self, packet: bytes, is_in_code: bool) -> bool:
        """Returns False if the insertion may fail, so that it must be sent now."""
        key = _get_key(packet)
        is_plain_breakpoint = packet == b"Z" + key and key.startswith((b"0,", b"1,"))
        has_capacity = len(self._requested) < MAX_DEFERRED_BREAKPOINTS
        cannot_fail = is_plain_breakpoint and is_in_code and has_capacity
        cannot_fail |= self._is_safe_watchpoint(packet)
        if cannot_fail or self._inserted.get(key) == packet:
            self._requested[key] = packet
            return True
        return False

    def _is_safe_watchpoint(self, packet: bytes) -> bool:
        """The stub accepts any range that is not empty and does not wrap around."""
        match = WATCHPOINT_KEY.fullmatch(packet[1:])
        if not (match and self.has_watchpoints):
            return False
        address, size = int(match[1], 16), int(match[2], 16)
        count = sum(bool(WATCHPOINT_KEY.match(key)) for key in self._requested)
        return count < MAX_DEFERRED_WATCHPOINTS and address < address + size < 1 << 32

    def mark_inserted(self, packet: bytes) -> None:
        self._requested[_get_key(packet)] = self._inserted[_get_key(packet)] = packet

    def mark_refused(self, packet: bytes) -> None:
        self._requested.pop(_get_key(packet), None)
        self._inserted.pop(_get_key(packet), None)

    def mark_stub_cleared(self) -> None:
        self._inserted = {}

    def pop_changes(self) -> list[bytes]:
        """Returns the z and Z packets that bring the stub up to date."""
        old, new = self._inserted, dict(self._requested)
        self._inserted = new
        removals = [b"z" + key for key in old if key not in new]
        return removals + [new[key] for key in new if old.get(key) != new[key]]


def describe_insertion_error(packet: bytes, reply: bytes) -> str:
    is_breakpoint = packet.startswith((b"Z0", b"Z1"))
    kind = "breakpoint" if is_breakpoint else "watchpoint"
    causes = BREAKPOINT_ERRORS if is_breakpoint else WATCHPOINT_ERRORS
    cause = causes.get(reply, f"the board replied {reply.decode('latin-1')!r}")
    return f"Cannot insert the {kind} at 0x{packet.split(b',')[1].decode()}: {cause}."


def _get_key(packet: bytes) -> bytes:
    return packet[1:].split(b";")[0]
