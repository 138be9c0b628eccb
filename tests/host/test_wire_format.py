"""The wire formats are stated in C and in Python. This checks that the two agree."""

import pytest

from pistub.client.connection import Connection
from pistub.client.serial_port import open_port
from pistub.rsp.framing import PACKET_SIZE, crc32
from pistub.rsp.packets import OK, parse_binary_reply
from pistub.rsp.stop_snapshot import PAGE_SLOT_COUNT, SNAPSHOT_REQUEST, StopSnapshot

ADDRESS = 0x100000
SP_REGISTER_NUMBERS = {32: 13, 64: 31}


@pytest.fixture
def send_request(pi, cleanup):
    """The helper's own connection, which uses CRC frames."""
    return Connection(cleanup(open_port(pi.port))).send_request


@pytest.mark.quick("pi1")
def test_packet_size_escapes_and_stop_snapshot_match(board, pi, send_request):
    assert b"PacketSize=%x" % PACKET_SIZE in send_request(b"qSupported").split(b";")

    # A packet of the maximum size, with every byte value and a run to compress.
    size = PACKET_SIZE - len(b"X100000,1234:")
    data = (bytes(40) + bytes(range(256)) * 16)[:size]
    assert send_request(b"X%x,%04x:%s" % (ADDRESS, size, data)) == OK
    assert pi.read_ram(ADDRESS, size) == data
    reply = send_request(b"qpistub.read:%x,400" % ADDRESS)
    assert parse_binary_reply(reply) == data[:0x400]

    sp = ADDRESS + 0xC0  # so that the stack wraps around in its ring buffer
    sp_hex = sp.to_bytes(board.bits // 8, "little").hex().encode()
    assert send_request(b"P%x=%s" % (SP_REGISTER_NUMBERS[board.bits], sp_hex)) == OK
    slot = PAGE_SLOT_COUNT - 1
    assert send_request(b"Qpistub.page:%x,%x,100" % (slot, ADDRESS)) == OK
    assert send_request(b"Qpistub.page:%x,%x,100" % (slot + 1, ADDRESS)) != OK

    snapshot = StopSnapshot()
    snapshot.apply_delta(parse_binary_reply(send_request(SNAPSHOT_REQUEST)))
    assert snapshot.registers.hex().encode() == send_request(b"g")
    assert snapshot.core_mask == 1
    assert snapshot.page_crcs[slot] == crc32(data[:0x100])
    assert snapshot.stack.contains(sp + 0x40)
    assert snapshot.code.address >= board.load_address and snapshot.code.data
    for block in (snapshot.stack, snapshot.code):
        assert block.data == pi.read_ram(block.address, len(block.data))
