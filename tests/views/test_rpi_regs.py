"""`rpi regs`."""

import re

import pytest

from pistub import ROOT


def list_starred(table):
    return re.findall(r"^\* (\w+)", table, re.MULTILINE)


@pytest.mark.quick("pi1")
def test_table_matches_gdb_and_marks_changes(board, debug, program):
    gdb = debug(program("views/labels.S"))  # the helper is sourced after connecting
    gdb.run(f"source {ROOT}/host/gdbinit.py", "tbreak *main+8", "continue")
    assert not list_starred(gdb.run("rpi regs"))
    gdb.run("stepi")
    table = gdb.run("rpi regs")
    assert list_starred(table) == ["lr" if board.bits == 32 else "x30", "pc"]
    assert re.search(r"return address +main\+12", table)
    assert re.search(r"next to run +outer$", table, re.MULTILINE)
    rows = re.findall(r"^[ *] (\w+) +(0x\w+)", table, re.MULTILINE)
    assert len(rows) == (18 if board.bits == 32 else 35)
    for name, value in rows[:-1]:
        assert gdb.evaluate_integer(f"${name}") == int(value, 16)
    banks = gdb.run("rpi regs all")
    assert ("svc (now)" if board.bits == 32 else "el1 (now)") in banks
    assert max(map(len, banks.splitlines())) <= 80


@pytest.mark.boards("pi1")
def test_all_shows_the_banked_registers_of_each_mode(debug, program):
    gdb = debug(program("views/modes.S"), helper=True)
    gdb.run("tbreak *thumb", "continue")
    banks = gdb.run("rpi regs all")
    assert re.search(r"usr +fiq +irq +svc \(now\) +abt +und", banks)
    assert re.search(r"r8 +0x\w+ +0x00000058 +\(as usr\)", banks)
    assert re.search(r"sp +0x\w+ +0x\w+ +0x00007000 +0x00008000", banks)
    assert "SVC mode, Thumb, IRQ and FIQ masked" in banks
    assert max(map(len, banks.splitlines())) <= 80
