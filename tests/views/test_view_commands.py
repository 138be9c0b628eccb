"""What the views have in common: help, usage errors, and GDB's other commands."""

import pytest

from pistub import ROOT

COMMANDS = ["regs", "stack", "args", "explain", "live", "check", "simulate"]
INVALID_ARGUMENTS = {
    "regs x": 'Invalid argument "x".\nUsage: ',
    "args 1": 'Invalid argument "1".\nUsage: ',
    "explain x": 'Invalid argument "x".\nUsage: ',
    "live -1": 'Invalid argument "-1".\nUsage: ',
    "live nan": 'Invalid argument "nan".\nUsage: ',
    "check x": 'Invalid argument "x".\nUsage: ',
    "check exempt": "Missing argument.\nUsage: ",
    "stack 0": "BYTES must be from 1 to 65536, not 0.",
    "simulate /none": "There is no file /none.",
}


def test_sourcing_the_helper_twice_prints_nothing(open_gdb):
    gdb = open_gdb(helper=True)
    assert gdb.greeting + gdb.run(f"source {ROOT}/host/gdbinit.py") == ""


def test_each_command_has_help(open_gdb):
    gdb = open_gdb(helper=True)
    for name in COMMANDS:
        assert f"rpi {name} -- " in gdb.run("help rpi")
        assert f"Usage: rpi {name}" in gdb.run(f"help rpi {name}")


def test_commands_require_a_program(open_gdb):
    gdb = open_gdb(helper=True)
    for line in ("regs", "stack", "args", "live", "check on", "check exempt 0x8000"):
        assert gdb.run_expecting_error(f"rpi {line}").startswith("No program is")


def test_errors_name_the_invalid_argument(open_gdb):
    gdb = open_gdb(helper=True)
    for line, expected in INVALID_ARGUMENTS.items():
        assert gdb.run_expecting_error(f"rpi {line}").startswith(expected)


@pytest.mark.boards("pi1")
def test_listeners_do_not_disturb_other_commands(debug, program, tmp_path):
    """Covers breakpoint commands, a function call, `finish`, `kill` and `run`."""
    script = tmp_path / "commands.gdb"
    script.write_text("break recurse\ncommands\nrpi stack\ncontinue\nend\n")
    gdb = debug(program("views/workload.c", flags=["-O0"]), helper=True)
    gdb.run("rpi explain on", "rpi check on", f"source {script}", "break leaf")
    output = gdb.run("continue")
    assert output.count("SP>") == 3 and "Breakpoint 2, leaf" in output
    gdb.run("delete")
    result = gdb.format_value("recurse(0)")
    assert f"= {result}\n" in gdb.run("up", "finish")
    gdb.run("kill", "break main", "run", "next")
    assert "Python" not in gdb.transcript and "main" in gdb.run("rpi stack")
