"""The emulated board, tested with a program that needs no stub."""

import dataclasses
import os
import signal
import subprocess
import sys

import pytest

from harness import build, wait_until
from harness.boards import AARCH64_BOARDS, HYPERVISOR_BOARDS
from harness.client import PacketClient
from pistub import ROOT
from pistub.emulator.qemu import Emulator
from pistub.errors import UserError

ATAG_CORE = 0x54410001


def get_entry_state(board):
    """Returns what the probe prints: r0, r1, r2, then CPSR's low byte or CurrentEL."""
    if board.bits == 64:
        return b"00000100 00000000 00000000 00000008 "
    mode = 0xD3 if board.chip == "bcm2835" else 0xDA
    return b"00000000 00000c42 00000100 %08x " % mode


@pytest.fixture
def probe(program):
    return program("emulator_probe.c", boot=False)


@pytest.fixture
def pi(boot, probe):
    pi = boot(probe, stub=False)
    pi.expect(get_entry_state(pi.board))
    return pi


def exchange(client, command, length=1):
    client.write(command)
    return b"".join(client.read_token() for _ in range(length))


@pytest.mark.quick
@pytest.mark.chip_specific
def test_boots_like_a_board_and_again_after_a_watchdog_reset(board, pi, client):
    assert pi.read_word(0x104) == ATAG_CORE
    for address in (0x1000, board.load_address + 0x10000, 0x4000000):
        assert pi.read_word(address) not in (0, pi.read_word(address + 4))
    since = len(pi.capture.received)
    client.write(b"r")
    pi.expect(get_entry_state(board), since)


def test_serial_port_follows_the_pin_functions(client):
    exchange(client, b"m")
    assert exchange(client, b"?") == b"M"
    exchange(client, b"p")
    assert exchange(client, b"?") == b"P"
    assert exchange(client, b"s", 501) == b"mp" * 250 + b"P"


@pytest.mark.chip_specific
def test_led_changes_are_reported(board, pi, client):
    lit, dark = (b"1", b"0") if board.led.lit_level else (b"0", b"1")
    for command in (lit, dark, lit):
        exchange(client, command)
    assert pi.capture.led == [True, False, True]


@pytest.mark.boards(*HYPERVISOR_BOARDS)
@pytest.mark.chip_specific
def test_parked_core_starts_at_the_same_level(board, pi, client):
    level = int(get_entry_state(board).split()[-1], 16)
    assert pi.read_word(0x4000) != level
    exchange(client, b"c")
    wait_until(lambda: pi.read_word(0x4000) == level)


def test_port_can_be_opened_again_and_the_capture_can_corrupt_it(pi):
    with PacketClient(pi.port) as first:
        exchange(first, b"p")
    pi.capture.corrupt_to_board = lambda data: data * 2
    pi.capture.corrupt_to_host = bytes.lower
    with PacketClient(pi.port) as second:
        assert exchange(second, b"?", 2) == b"pp"


@pytest.mark.boards("pi1", "pi2", *AARCH64_BOARDS)  # see get_oracle_board
def test_oracle_stops_on_the_first_instruction(board, boot, probe, open_gdb):
    gdb = open_gdb(probe)
    gdb.connect_oracle(boot(probe, oracle=True))
    assert gdb.evaluate_integer("$pc") == board.load_address


@pytest.mark.boards("pi1")
def test_nothing_is_left_when_the_parent_is_killed(board, probe, tmp_path):
    script = (
        "import os, sys, pathlib, pistub.emulator.qemu\n"
        "board = pistub.boards.DEFAULT_BOARD\n"
        "pistub.emulator.qemu.Emulator(board, pathlib.Path(sys.argv[1]))\n"
        "assert os.listdir(os.environ['TMPDIR'])\n"
        "os.kill(os.getpid(), 9)"
    )
    result = subprocess.run(
        [sys.executable, "-c", script, build.make_image(board, probe)],
        env={**os.environ, "PYTHONPATH": str(ROOT / "host"), "TMPDIR": str(tmp_path)},
    )
    assert result.returncode == -signal.SIGKILL
    wait_until(lambda: not list(tmp_path.iterdir()))  # removed once QEMU has ended


@pytest.mark.boards("pi1")
def test_a_qemu_that_cannot_start_is_reported(board, probe):
    broken = dataclasses.replace(board, qemu_machine="raspi99")
    with pytest.raises(UserError, match="unsupported machine"):
        Emulator(broken, build.make_image(board, probe))


@pytest.mark.boards("pi1")
def test_jump_to_zero_enters_the_program_and_keeps_the_stub(debug, program):
    gdb = debug(program("add.c"))
    gdb.run("break main", "continue", "delete", "break *_start", "set $pc = 0")
    assert "Breakpoint 2, _start" in gdb.run("continue")
