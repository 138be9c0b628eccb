"""Lost, duplicated and corrupt bytes: packet by packet, then at random under GDB."""

import random
import re

import pytest

from harness import build, wait_until
from harness.client import PacketClient
from pistub.elf import ElfImage
from pistub.peripherals import PL011_DR, SYSTEM_TIMER_CLO
from pistub.rsp import framing

pytestmark = pytest.mark.boards("pi1")  # the code is the same on every board
LOOP_PROGRAM = "helper/loop.c"
BYTES_PER_FAULT = 10_000
FIQ_CONTROL = 0xB20C


class FaultInjector:
    """Flips, drops, duplicates or inserts bytes, at offsets set by the seed alone."""

    def __init__(self, seed):
        self._random = random.Random(seed)
        self.count = 0
        self._next_offset = self._choose_gap()

    def _choose_gap(self):
        return int(self._random.expovariate(1 / BYTES_PER_FAULT))

    def __call__(self, data):
        if self._next_offset >= len(data):
            self._next_offset -= len(data)
            return data
        offset, self._next_offset = self._next_offset, self._choose_gap()
        byte, stray = data[offset], self._random.randrange(256)
        flipped = byte ^ 1 << self._random.randrange(8)
        fault = self._random.choice([[flipped], [], [byte, byte], [stray, byte]])
        self.count += 1
        return data[:offset] + bytes(fault) + self(data[offset + 1 :])


class FaultInjectorOutsideChecksums(FaultInjector):
    """Stock GDB aborts its command if a reply's checksum is not two hex digits."""

    recent_bytes = b""

    def __call__(self, data):
        if len(data) > 1:
            return b"".join(self(bytes([byte])) for byte in data)
        self.recent_bytes = (self.recent_bytes + data)[-len("#00") :]
        return data if b"#" in self.recent_bytes else super().__call__(data)


class ReplaceOnce:
    """Replaces the first match of pattern in the stream."""

    def __init__(self, pattern, replacement=b""):
        self.pattern, self.replacement, self.is_done = pattern, replacement, False

    def __call__(self, data):
        if not self.is_done:
            data, self.is_done = re.subn(self.pattern, self.replacement, data, count=1)
        return data


def read_pc(client):
    return int.from_bytes(bytes.fromhex(client.send_request("pf")), "little")


def wait_for_nak(client):
    while client.read_token() != framing.NAK:
        pass


@pytest.mark.quick
def test_retransmitted_step_runs_once_and_two_steps_run_twice(client):
    start = read_pc(client)
    client.send_packet(b"s")
    first = client.read_reply(acknowledge=False)
    assert client.send_request(b"s") == first
    assert read_pc(client) == start + 4
    assert client.send_request(b"s") != client.send_request(b"s")
    assert read_pc(client) == start + 12


@pytest.mark.quick
def test_retransmitted_crc_frame_runs_once(client):
    start = read_pc(client)
    client.write(framing.encode_crc_frame(b"s", b"Q"))
    first = client.read_reply()
    client.write(framing.encode_crc_frame(b"s", b"Q"))
    assert client.read_reply() == first
    assert read_pc(client) == start + 4


def test_unacknowledged_stop_reply_is_retransmitted(client):
    client.send_packet(b"s")
    stop = client.read_reply(acknowledge=False)
    for _ in range(3):
        assert client.read_reply(acknowledge=False) == stop
    client.write(framing.NAK)
    assert client.read_reply() == stop


@pytest.mark.quick
def test_corrupt_write_is_never_reported_as_successful(client):
    assert client.send_request(b"X4000,4:abcd") == b"OK"
    packet = framing.encode_packet(b"X4000,4:w\0yz")
    for corrupt in (packet.replace(b"\0", b""), packet[1:], packet.replace(b"y", b"#")):
        client.write(corrupt)
        wait_for_nak(client)
    client.write(framing.NAK)  # GDB has stopped retrying, and asks for the reply
    assert client.read_reply().startswith(b"E")
    assert client.send_request("m4000,4") == b"abcd".hex()
    assert client.unframed_bytes.count(framing.NAK) == 0, "one NAK for each burst"


def test_noise_is_harmless_before_a_client_and_while_running(client):
    noise = random.Random(1).randbytes(2000).replace(framing.INTERRUPT, b"")
    client.write(noise)
    wait_for_nak(client)
    assert client.send_request("?").startswith("T05")
    client.send_packet(b"c")
    client.write(noise + b"#00" + framing.encode_packet(b"c") + framing.INTERRUPT)
    assert client.read_reply().startswith(b"T02")


def test_running_program_pauses_for_a_retransmission(boot, cleanup):
    """Otherwise, while the stub steps the program, each copy could overrun the FIFO."""
    pi = boot(trace=True)
    client = cleanup(PacketClient(pi.port))
    client.send_packet(b"c")
    client.write(b"$qSupported#00")
    wait_for_nak(client)

    def get_timer_readings():
        times = None
        for each in list(pi.capture.accesses):
            if (each.is_write, each.offset, each.value) == (True, PL011_DR, ord("-")):
                times = []
            elif times is not None and each.offset == SYSTEM_TIMER_CLO:
                times.append(each.value)
            elif times and each.offset == FIQ_CONTROL:
                return times

    times = wait_until(get_timer_readings)
    assert times[-1] - times[0] > 100_000


def test_gdb_steps_once_whichever_acknowledgement_is_lost(gdb):
    capture = gdb.pi.capture
    gdb.run("set trust-readonly-sections on")  # so that steps follow each other
    start = gdb.evaluate_integer("$pc")
    to_host = ReplaceOnce(rb"\+"), ReplaceOnce(rb"\+")
    capture.corrupt_to_host = lambda data: to_host[1](to_host[0](data))
    gdb.run("maint packet s", "maint flush register-cache")
    assert gdb.evaluate_integer("$pc") == start + 4 and capture.sent.count(b"$s#") == 2

    capture.corrupt_to_host = ReplaceOnce(rb"\+", b"-+")
    gdb.run("stepi")
    assert gdb.evaluate_integer("$pc") == start + 8

    capture.corrupt_to_board = lambda data: data.replace(b"+", b"")
    gdb.run("stepi 2")
    assert gdb.evaluate_integer("$pc") == start + 16


def test_keepalives_reset_the_retry_count_of_gdb(gdb):
    def corrupt_six(data):
        matches.extend(re.findall(rb"[Xe]", data))
        return re.sub(rb"[Xe]", b"d", data) if len(matches) <= 6 else data

    gdb.run("set var *(int *)0x4000 = 1")
    matches, gdb.pi.capture.corrupt_to_board = [], corrupt_six
    gdb.run("set var *(int *)0x4000 = 0x123456e7")
    assert gdb.pi.read_word(0x4000) == 0x123456E7
    matches, gdb.pi.capture.corrupt_to_host = [], corrupt_six
    assert gdb.evaluate_integer("*(int *)0x4000") == 0x123456E7 and len(matches) == 7


@pytest.mark.parametrize("helper", [False, True], ids=["stock", "helper"])
def test_session_survives_random_serial_errors(pi, open_gdb, program, tmp_path, helper):
    elf = program(LOOP_PROGRAM, flags=["-DPADDING_SIZE=32768"])
    reply_injector = FaultInjector if helper else FaultInjectorOutsideChecksums
    injectors = FaultInjector(seed=2), reply_injector(seed=3)
    pi.capture.corrupt_to_board, pi.capture.corrupt_to_host = injectors
    gdb = open_gdb(elf, helper)
    gdb.connect(pi)
    gdb.run(gdb.load_command, "break *add_three", *["continue"] * 5)
    gdb.run("stepi")
    assert gdb.evaluate_integer("$pc") == build.get_symbol_address(elf, "add_three") + 4
    assert gdb.evaluate_integers("$r0", "iterations") == (15, 5)
    data = next(section for section in ElfImage(elf).sections if section.is_writable)
    gdb.run(f"dump binary memory {tmp_path}/dump {data.address} {data.end}")
    assert (tmp_path / "dump").read_bytes() == data.data
    assert all(each.count for each in injectors)
