"""The encoders and the parser of both framings."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pistub.rsp.framing import (
    CorruptFrame,
    FrameParser,
    Packet,
    crc32,
    encode_crc_frame,
    encode_packet,
)

seeded = settings(derandomize=True, max_examples=60, deadline=None, database=None)


def test_crc_is_the_catalogued_crc32_mpeg2():
    assert crc32(b"123456789") == 0x0376E6E7


def test_run_lengths_are_expanded_before_escapes():
    body = b"0* *!}]*!"
    stream = b"$%s#%02x" % (body, sum(body) % 256)
    assert FrameParser().feed(stream) == [Packet(b"0" * 8 + b"}]]]]")]


@seeded
@given(st.binary(), st.integers(1, 9))
@pytest.mark.quick
def test_any_payload_survives_any_split_of_the_stream(payload, size):
    stream = encode_packet(payload) + encode_crc_frame(payload, b"K")
    parser = FrameParser()
    chunks = [stream[offset : offset + size] for offset in range(0, len(stream), size)]
    tokens = [token for chunk in chunks for token in parser.feed(chunk)]
    assert tokens == [Packet(payload), Packet(payload, b"K")]


@seeded
@given(st.lists(st.sampled_from([b"\xfb", b"A", b"#", b"0", b"$OK#9a", b"\n"])))
def test_text_before_a_crc_frame_is_preserved(parts):
    text = b"".join(parts)
    *before, last = FrameParser(plain_packets=False).feed(
        text + encode_crc_frame(b"S05", b"B")
    )
    assert last == Packet(b"S05", b"B")
    assert b"".join(getattr(token, "raw", token) for token in before) == text


def test_the_crc_catches_a_dropped_zero_that_the_sum_misses():
    def parse_without_zeros(stream):
        return FrameParser().feed(stream.replace(b"\0", b""))[0]

    assert isinstance(parse_without_zeros(encode_packet(b"X0,2:\0a")), Packet)
    assert isinstance(
        parse_without_zeros(encode_crc_frame(b"X0,2:\0a", b"A")), CorruptFrame
    )
