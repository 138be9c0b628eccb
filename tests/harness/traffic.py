"""Measures the helper's serial traffic."""

import re

CRC_FRAME = re.compile(rb"\xfb[^\xfb]*?#\w{8}")


def measure_traffic(gdb, *commands):
    """Returns (round trips, bytes), without the retransmissions of a busy machine."""
    streams = gdb.pi.capture.sent, gdb.pi.capture.received
    offsets = [len(stream) for stream in streams]
    gdb.run(*commands)
    sent, received = (
        set(CRC_FRAME.findall(bytes(stream[offset:])))
        for stream, offset in zip(streams, offsets)
    )
    return len(sent), sum(len(frame) + len("+") for frame in [*sent, *received])


def has_retransmission(pi):
    """Whether the helper has sent a frame twice in a row."""
    frames = CRC_FRAME.findall(bytes(pi.capture.sent))
    return any(first == second for first, second in zip(frames, frames[1:]))
