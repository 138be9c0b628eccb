"""`rpi check`. tests/e2e/test_checker.py tests the stub's analysis."""

import pytest


@pytest.fixture
def gdb(debug, program):
    """A GDB at the start of labels.S, with the checker enabled."""
    gdb = debug(program("views/labels.S", flags=["-g0"]), helper=True)
    gdb.run("rpi check on", "break *halt_loop")
    return gdb


def test_describes_each_kind_of_violation(board, gdb):
    name = "r4" if board.bits == 32 else "x19"
    cause = f"clobbers did not restore {name}, which is callee-saved"
    output = gdb.run("continue")
    assert f"{cause}: 7 at entry, 99 now." in output and output.count("restore") == 1
    assert "unbalanced left SP 16 bytes too low: " in gdb.run("continue")

    gdb.run("rpi load", "tbreak *count", "continue")
    output = gdb.run("set var ((long *)$sp)[1] = &count", "continue")
    assert "outer is about to return to count, but should go to main+12." in output

    gdb.run("rpi load", "rpi check align on", "tbreak *restoring-4", "continue")
    gdb.run("set $sp = $sp - 4")
    assert "at the call of inner: not a multiple of" in gdb.run("continue")


@pytest.mark.boards("pi3", "pi4")
def test_exemption_survives_a_reload(gdb):
    assert "No symbol" in gdb.run_expecting_error("rpi check exempt undefined_name")
    assert gdb.run("rpi check exempt clobbers") == "clobbers is exempt.\n"
    assert "unbalanced left SP" in gdb.run("rpi load", "continue")


@pytest.mark.boards("pi2", "pi4-32")
def test_off_disables_the_checker(gdb):
    assert "Breakpoint" in gdb.run("rpi check off", "continue")


@pytest.mark.boards("pi1")
def test_reconnecting_disables_the_checker(gdb):
    gdb.run(f"rpi connect {gdb.pi.port}")
    assert gdb.run("rpi check") == "The call checker is off.\n"
