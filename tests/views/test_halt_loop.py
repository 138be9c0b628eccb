"""The stop at the end of a program."""

import shutil

import pytest

from e2e.test_clients import GdbMi
from harness import build, wait_until
from pistub import ROOT

ENDED = "The program has ended: "
RETURNED = ENDED + "main returned -7. `rpi load` starts it again.\n"


@pytest.fixture
def ending(program):
    return lambda *flags: program("views/ending.c", flags=["-O0", *flags])


def test_each_command_stops_when_main_returns(debug, ending, tmp_path):
    elf = shutil.copy(ending("-DRESULT=-7"), tmp_path / "kernel.elf")
    gdb = debug(elf, helper=True)
    assert gdb.run("continue").endswith(RETURNED)
    end_address = gdb.evaluate_integer("$pc")
    assert gdb.run("continue").endswith(RETURNED)
    assert "No breakpoints" in gdb.run("info breakpoints")

    assert "Breakpoint 1 at" in gdb.run("break main", "set backtrace past-main on")
    for command in ("finish", "until\nuntil", "next 9"):
        assert ENDED not in gdb.run("rpi load", "continue")
        assert gdb.run(*command.split("\n")).endswith(RETURNED), command
        assert gdb.evaluate_integer("$pc") == end_address
    assert "}" in gdb.run("reverse-stepi")

    shutil.copy(ending("-DRESULT=1", "-DIS_VOID", "-w"), elf)
    assert ENDED + "main returned. " in gdb.run("delete", "rpi load", "continue")


@pytest.mark.boards("pi1", "pi3")
def test_a_kernel_that_idles_with_interrupts_enabled_runs_on(debug, ending):
    gdb = debug(ending("-DRESULT=-7"), helper=True)
    gdb.run("tbreak main", "continue", "set var is_idle_kernel = 1")
    sent = gdb.pi.capture.sent
    start_index = len(sent)
    gdb.start("continue")
    wait_until(lambda: b"z1," in bytes(sent[start_index:]), "the breakpoint's removal")
    wait_until(lambda: b"vCont;c" in bytes(sent).rpartition(b"z1,")[2], "the resume")
    output = gdb.interrupt()
    assert "SIGINT" in output and ENDED not in output
    assert gdb.run("rpi load", "continue").endswith(RETURNED)


@pytest.mark.boards("pi1")
@pytest.mark.extended
def test_no_trap_is_inserted_into_another_program(debug, ending):
    gdb = debug(helper=True)
    gdb.run(f"file {ending('-DRESULT=-7')}", "stepi")
    assert b"Z1," not in bytes(gdb.pi.capture.sent)


@pytest.mark.boards("pi1", "pi2")
@pytest.mark.extended
def test_main_that_ends_in_its_own_loop_in_user_mode(board, debug, tmp_path):
    lab = ROOT / "labs" / "6-system-calls"
    build.run_command("make", "-sC", lab, f"OUT={tmp_path}", f"BOARD={board.name}")
    gdb = debug(tmp_path / "lab.elf", helper=True)
    assert ENDED + "main is in its halt loop." in gdb.run("continue")


@pytest.mark.boards("pi1")
@pytest.mark.extended
def test_the_stop_record_of_mi_has_a_frame(pi, ending, cleanup):
    gdb = cleanup(GdbMi())
    gdb.send_command(f"source {ROOT / 'host' / 'gdbinit.py'}")
    gdb.run_to_stop(f"rpi connect {pi.port}")
    gdb.send_command(f"rpi load {ending('-DRESULT=-7')}")
    record = gdb.run_to_stop("-exec-continue")
    assert 'func="_start"' in record and 'thread-id="1"' in record
    assert gdb.evaluate("$r0") == "-7" and "main returned -7" in gdb.transcript
    assert 'nr_rows="0"' in gdb.send_command("-break-list")
