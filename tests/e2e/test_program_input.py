"""`rpi input`: each byte reaches the program once, and nothing else does."""

import pytest

from harness import build
from harness.boards import PI1_AND_AARCH64_BOARDS

MINI_UART, FIFO, IRQ, SLOW = 1, 2, 4, 8  # uart_reader.c's flags
POLLING_DRIVERS = [FIFO, SLOW, MINI_UART | SLOW]
IRQ_DRIVERS = [IRQ, IRQ | FIFO | SLOW, IRQ | MINI_UART]
PROTOCOL_BYTES = b"\x03\x04\x05\x10\x10$#+-\xfb}\x00\r\n\xff and text after them"


def start_reader(gdb, driver, expected_size):
    gdb.run("tbreak main", "continue")
    gdb.run(f"set var driver = {driver}", f"set var expected_size = {expected_size}")


def read_received(gdb, elf):
    size = gdb.evaluate_integer("received_size")
    return gdb.pi.read_ram(build.get_symbol_address(elf, "received"), size)


@pytest.mark.chip_specific
def test_each_driver_reads_the_input_and_no_ctrl_c(program, debug, board, tmp_path):
    elf = program("uart_reader.c")
    path = tmp_path / "protocol bytes"
    path.write_bytes(PROTOCOL_BYTES)
    gdb = debug(elf, helper=True)
    gdb.run("break finish")
    for driver in POLLING_DRIVERS + (IRQ_DRIVERS if board.bits == 32 else []):
        start_reader(gdb, driver, len(PROTOCOL_BYTES))
        assert "finish ()" in gdb.run(f"rpi input -file {path}", "continue")
        if driver & IRQ:  # on a Pi 1, the handler's last poll may have no trap
            gdb.run("tbreak *idle", "continue")
        gdb.resume()
        assert "SIGINT" in gdb.interrupt()
        assert read_received(gdb, elf) == PROTOCOL_BYTES, f"driver = {driver}"
        gdb.run("monitor reset")


@pytest.mark.boards(*PI1_AND_AARCH64_BOARDS)
def test_unread_input_does_not_reach_the_next_program(program, debug, tmp_path):
    elf = program("uart_reader.c")
    path = tmp_path / "large"
    path.write_bytes(b"old" * 1_000_000)
    gdb = debug(elf, helper=True)
    gdb.run("break finish")
    for restart in ["load", "rpi load", "starti", "monitor reset"]:
        start_reader(gdb, SLOW, 3)
        gdb.run(f"rpi input -file '{path}'", "continue")
        assert read_received(gdb, elf) == b"old"
        gdb.run(restart)
        start_reader(gdb, FIFO, 3)
        gdb.run('rpi input "new"', "continue")
        assert read_received(gdb, elf) == b"new", f"after {restart}"
        gdb.run("monitor reset")

    missing_path = tmp_path / "missing"
    error = gdb.run_expecting_error(f"rpi input -file {missing_path}")
    assert f"Cannot read {missing_path}: No such file or directory." in error
    error = gdb.run_expecting_error(f"rpi input -file {tmp_path}")
    assert "not a regular file" in error
    assert "Name the file" in gdb.run_expecting_error("rpi input -file")
