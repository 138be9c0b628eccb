"""The harness must fail a test on a GDB error, and on a timeout."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from harness import TIMEOUT_SECONDS, wait_until
from harness.debugger import GdbCommandError
from pistub import ROOT

HANGING_TESTS = """
import ctypes, pathlib, signal, subprocess, pytest

def start_daemon(name):
    script = f"setsid tail -f /dev/null >&- 2>&- & echo $! >{name}.pid"
    subprocess.run(script, shell=True, check=True)

@pytest.mark.timeout(2)
def test_in_python():
    start_daemon("python")
    signal.pause()

@pytest.mark.timeout(2)
def test_in_c():
    start_daemon("c")
    mutex = ctypes.create_string_buffer(64)
    for _ in range(2):
        ctypes.CDLL(None).pthread_mutex_lock(mutex)

def test_after_the_hangs():
    assert pathlib.Path("c.pid").exists()
"""


@pytest.mark.quick
@pytest.mark.parametrize(
    "command",
    ["compare-sections", "print x", "rpi regs", "python raise gdb.GdbError('x')"],
)
def test_a_gdb_error_raises_unless_it_is_expected(open_gdb, command):
    gdb = open_gdb(helper=True)
    with pytest.raises(GdbCommandError):
        gdb.run("print 1", command)
    assert gdb.run_expecting_error(command)
    assert gdb.run("echo No symbol") == "No symbol"
    with pytest.raises(AssertionError, match="raised no error"):
        gdb.run_expecting_error("echo No symbol")


def test_an_exception_in_an_event_handler_raises(open_gdb):
    gdb = open_gdb()
    gdb.run("python gdb.events.new_objfile.connect(lambda event: 1 / 0)")
    with pytest.raises(GdbCommandError, match="ZeroDivisionError"):
        gdb.run("file /bin/sh")


@pytest.mark.boards("pi1")
def test_an_error_while_the_program_runs_raises(debug):
    gdb = debug(helper=True)
    gdb.resume()
    gdb.pi.close()
    with pytest.raises(GdbCommandError, match="continue"):
        gdb.wait()


def is_running(pid):
    """False for a zombie too, whose command line is empty."""
    try:
        return bool(Path(f"/proc/{pid}/cmdline").read_bytes())
    except OSError:
        return False


def test_a_timeout_fails_one_test_and_kills_its_processes(tmp_path):
    (tmp_path / "test_hangs.py").write_text(HANGING_TESTS)
    result = subprocess.run(
        [sys.executable, "-m", "pytest", "-q", "-n1", "-p", "harness.watchdog"],
        cwd=tmp_path,
        env=os.environ | {"PYTHONPATH": str(ROOT / "tests")},
        capture_output=True,
        text=True,
        timeout=TIMEOUT_SECONDS,
    )
    assert "2 failed, 1 passed" in result.stdout, result.stdout + result.stderr
    pids = [(tmp_path / f"{name}.pid").read_text().strip() for name in ("python", "c")]
    wait_until(lambda: not any(map(is_running, pids)), f"the exit of {pids}")
