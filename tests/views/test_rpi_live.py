"""`rpi live`."""

import pytest

from harness.debugger import HISTORY_END

pytestmark = pytest.mark.boards("pi1")


@pytest.fixture
def gdb(debug, program):
    """A GDB that is stopped at `outer` in labels.S, with explanations enabled."""
    gdb = debug(program("views/labels.S"), helper=True)
    gdb.run("tbreak *outer", "continue", "rpi explain on")
    return gdb


def test_stops_at_a_breakpoint(gdb):
    assert gdb.run("tbreak *inner", "rpi live 0").count("jumps to count") == 8
    assert gdb.evaluate_integer("$pc") == gdb.evaluate_integer("&inner")


def test_stops_at_ctrl_c(gdb):
    gdb.run("tbreak *inner", "continue")
    gdb.start("rpi live 1000")
    gdb.expect("returned to restoring")
    assert "Python" not in gdb.interrupt()
    assert gdb.evaluate_integer("$pc") == gdb.evaluate_integer("&restoring")


def test_stops_at_the_start_of_the_execution_log(gdb):
    assert HISTORY_END.search(gdb.run("stepi 5", "rpi live 0 reverse-stepi"))
    assert gdb.evaluate_integer("$pc") == gdb.evaluate_integer("&outer")


def test_stops_at_a_jump_to_itself(gdb):
    gdb.run("find /w /1 &_start, +1024, 0xe12fff1e")  # bx lr
    gdb.run("set $pc = $_", "set $lr = $pc")
    for command in ("stepi", "next"):
        assert "The program is stuck at " in gdb.run(f"rpi live 0 {command}")
