"""`pistub emulate`, power cycles, and the notice of a device that QEMU lacks."""

import os
import re
import signal
import subprocess
import time
from pathlib import Path
from types import SimpleNamespace

import pytest

from harness import TIMEOUT_SECONDS, wait_until
from harness.boards import AARCH64_BOARDS, HYPERVISOR_BOARDS
from harness.process import InteractiveProcess
from pistub import ROOT
from pistub.emulator.idle_observer import IdleObserver
from pistub.emulator.port_link import link_port
from pistub.emulator.stub_state import StubState
from pistub.errors import UserError

PISTUB = ROOT / "pistub"
UNUSED_WORD = "*(unsigned *)0x2000000"  # which the firmware does not fill
# Replaces the Pi Zero's stub with endless loops: str r0, [r1], #4; cmp r1, r2; bne; b .
DESTROY_STUB = (
    "set {unsigned[4]}$pc = {0xe4810004, 0xe1510002, 0x1afffffc, 0xeafffffe}",
    "set $r0 = 0xeafffffe, $r1 = 0x1e700000, $r2 = 0x1e800000",
)


@pytest.fixture
def emulate(board, cleanup, tmp_path):
    """emulate(*wrapper) starts the command, whose files all go under tmp_path."""

    def emulate(*wrapper, use_terminal=False):
        link = tmp_path / "my port"
        command = [*wrapper, PISTUB, "emulate", "--board", board.name, "--link", link]
        environment = {"TMPDIR": str(tmp_path)}
        process = cleanup(InteractiveProcess(command, environment, use_terminal))
        greeting = process.expect(r"\[Waiting for a debugger\]")
        process.port = re.search(r"serial port on (\S+)", greeting)[1]
        assert os.readlink(link) == process.port
        return process

    return emulate


def list_reported_devices(text):
    return re.findall(r"The program has accessed the (.*), which", text)


@pytest.mark.boards("pi1")
def test_sequential_clients_and_sigusr1(board, emulate, open_gdb, tmp_path):
    emulator = emulate("sh", "-c", 'exec "$@" <&-', "sh")
    gdb = open_gdb(ROOT / "build" / board.name / "kernel.elf")
    gdb.run("set serial baud 115200", f"target remote {tmp_path}/my port")
    entry_address = gdb.evaluate_integer("$pc")
    gdb.run(f"set {UNUSED_WORD} = 5", "tbreak main", "continue", "disconnect")
    assert "main" in gdb.run(f"target remote {emulator.port}")
    assert gdb.evaluate_integer(UNUSED_WORD) == 5

    gdb.start("continue")
    emulator.expect(r"after \d+ changes")
    emulator.process.send_signal(signal.SIGUSR1)
    assert "The board has started" in gdb.wait()
    assert gdb.evaluate_integers("$pc", UNUSED_WORD) == (entry_address, 0)

    emulator.process.terminate()
    assert emulator.process.wait(TIMEOUT_SECONDS) == 0
    assert not list(tmp_path.iterdir())


@pytest.mark.extended
@pytest.mark.boards(*HYPERVISOR_BOARDS)
def test_the_same_with_a_hypervisor(board, emulate, open_gdb, tmp_path):
    test_sequential_clients_and_sigusr1(board, emulate, open_gdb, tmp_path)


@pytest.mark.extended
@pytest.mark.boards("pi1", "pi3")
def test_run_follows_each_kind_of_end(emulate, program):
    emulator = emulate()
    command = [PISTUB, "run", program("unattended.c"), "--port", emulator.port]

    def run_scenario(*words):
        return subprocess.run(
            [*command, *words], input=b"", capture_output=True, timeout=TIMEOUT_SECONDS
        ).returncode

    assert run_scenario("crash") == 128 + signal.SIGILL
    assert run_scenario("spin", "--timeout", "0.1") == 124
    assert run_scenario("streams") == 42
    assert run_scenario("reboot") == 123
    assert run_scenario("semihosting") == 7
    emulator.process.send_signal(signal.SIGUSR1)
    emulator.expect("has been power-cycled")
    assert run_scenario("streams") == 42


@pytest.mark.boards("pi1")
def test_a_line_power_cycles_and_sigkill_leaves_nothing(emulate, open_gdb, tmp_path):
    emulator = emulate("setsid", "--ctty", use_terminal=True)
    gdb = open_gdb(ROOT / "build" / "pi1" / "kernel.elf", helper=True)
    gdb.run(f"rpi connect {emulator.port}")
    assert "On a real board, unplug" in gdb.run_expecting_error("rpi power-cycle")
    gdb.start("continue")
    emulator.expect(r"\[LED on\]")
    emulator.type("r\n")
    assert "The board has rebooted" in gdb.wait()
    emulator.expect("has been power-cycled")
    emulator.process.kill()
    wait_until(lambda: not list(tmp_path.iterdir()))


@pytest.mark.extended
@pytest.mark.boards("pi1")
@pytest.mark.parametrize("exit_signal", [signal.SIGINT, signal.SIGHUP])
def test_other_signals_leave_nothing(emulate, tmp_path, exit_signal):
    emulator = emulate()
    emulator.process.send_signal(exit_signal)
    assert emulator.process.wait(TIMEOUT_SECONDS) == 0
    assert not list(tmp_path.iterdir())


@pytest.mark.extended
@pytest.mark.boards("pi1", *AARCH64_BOARDS)
def test_lldb_recipe(board, emulate):
    emulator = emulate()
    commands = [
        "settings set target.process.disable-memory-cache true",
        re.search(r"LLDB: +(.*)", emulator.transcript)[1],
        "target modules load --load --set-pc-to-entry --slide 0",
        "breakpoint set --name main",
        "continue",
    ]
    elf = ROOT / "build" / board.name / "kernel.elf"
    options = [word for command in commands for word in ("-o", command)]
    output = subprocess.check_output(
        ["lldb", "--no-lldbinit", "--batch", elf, *options],
        input="",
        text=True,
        timeout=TIMEOUT_SECONDS,
    )
    assert "stop reason = breakpoint 1.1" in output


def test_link_replaces_only_a_stale_link(tmp_path):
    master_fd, slave_fd = os.openpty()
    port, link = os.ttyname(slave_fd), tmp_path / "port"
    link.symlink_to("/dev/pts/99999999")
    with link_port(link, port, master_fd):
        assert link.readlink() == Path(port)
        with pytest.raises(UserError, match="another emulator"):
            link_port(link, "/dev/pts/99999999", master_fd).__enter__()
        assert link.readlink() == Path(port)
    assert not link.is_symlink()

    link.write_text("notes")
    with pytest.raises(UserError, match="exists"):
        link_port(link, port, master_fd).__enter__()
    assert link.read_text() == "notes"
    with pytest.raises(UserError, match="Cannot create .*Not a directory"):
        link_port(link / "port", port, master_fd).__enter__()
    os.close(master_fd)
    os.close(slave_fd)


def test_only_a_booted_stub_is_suspended_and_only_its_blink_is_hidden(monkeypatch):
    suspensions = []
    emulator = SimpleNamespace(
        stub_state=StubState.BOOTED, set_suspended=suspensions.append
    )
    observer = IdleObserver()
    observer.attach(emulator)

    def blink(*change_times):
        for index, change_time in enumerate(change_times):
            with monkeypatch.context() as patch:
                patch.setattr(time, "monotonic", lambda: change_time)
                observer.on_led_change(index % 2 == 0)

    blink(0, 0.13)
    observer.filter_to_board(b"+")
    assert suspensions == [True, False] and observer.pop_change_count() == 0
    emulator.stub_state = StubState.DETACHED
    blink(*(0.13 * index for index in range(20)))
    assert not observer.is_idle and observer.pop_change_count() == 20
    blink(*(start + 0.13 * index for start in (5, 6.05, 7.1) for index in range(4)))
    assert observer.is_idle and suspensions == [True, False]


def test_a_booted_stub_is_not_suspended_while_it_answers_the_host(monkeypatch):
    suspensions = []
    observer = IdleObserver()
    observer.attach(
        SimpleNamespace(stub_state=StubState.BOOTED, set_suspended=suspensions.append)
    )
    with monkeypatch.context() as patch:
        patch.setattr(time, "monotonic", lambda: 100)
        observer.filter_to_board(b"-")  # stock GDB's response to the boot marker
        observer.on_led_change(False)
        assert not suspensions
        patch.setattr(time, "monotonic", lambda: 110)
        observer.on_led_change(False)
    assert suspensions == [True]


@pytest.mark.boards("pi1")
def test_debug_reports_a_missing_device_and_power_cycles(program):
    commands = [
        *("tbreak main", "continue", "set var scenario = 2", "continue"),
        *(f"set {UNUSED_WORD} = 5", "tbreak main", "rpi power-cycle"),
        *(f"print {UNUSED_WORD}", "rpi load", "continue"),
    ]
    with InteractiveProcess([PISTUB, "debug", program("missing_devices.c")]) as gdb:
        gdb.type("".join(f"{command}\n" for command in commands[:4]))
        gdb.expect("SIG(BUS|SEGV)")

        def has_reported():
            gdb.type("echo <end>\\n\n")
            gdb.expect("<end>")
            return "ARM timer" in list_reported_devices(gdb.transcript)

        wait_until(has_reported)
        gdb.type("".join(f"{command}\n" for command in commands[4:]))
        gdb.expect(r"(?s)has rebooted.*\$1 = 0\n.*Temporary breakpoint 2, main")


@pytest.mark.extended
@pytest.mark.boards("pi1")
def test_debug_power_cycles_a_board_that_ignores_ctrl_c(program):
    command = [PISTUB, "debug", program("add.c")]
    with InteractiveProcess(command, {"TERM": "dumb"}, use_terminal=True) as gdb:
        gdb.type("".join(f"{line}\n" for line in (*DESTROY_STUB, "continue")))
        while True:
            gdb.expect("Continuing")
            gdb.process.send_signal(signal.SIGINT)
            if "rpi power-cycle" in gdb.expect("rpi power-cycle|SIGINT"):
                break
            gdb.type("continue\n")  # Ctrl-C arrived while the stub was intact
        gdb.process.send_signal(signal.SIGINT)
        gdb.expect(r"\(y or n\)")
        gdb.type("y\n")
        gdb.expect(r"\(gdb\) ")
        gdb.type("rpi power-cycle\nrpi load\nbreak main\ncontinue\n")
        gdb.expect("Breakpoint 1, main")


@pytest.mark.parametrize(
    "helper", [True, pytest.param(False, marks=pytest.mark.extended)]
)
def test_only_the_programs_accesses_are_reported_once(debug, program, capfd, helper):
    gdb = debug(program("missing_devices.c", flags=["-O0"]), helper=helper)
    counter = gdb.pi.board.peripherals + 0xB420
    gdb.run(f"x/x {counter}", "stepi", *["rpi periph armtimer"] * helper)
    assert "exited normally" in gdb.run("continue")

    def run_scenario(name):
        gdb.connect(gdb.pi)
        gdb.run(gdb.load_command, "tbreak main", "continue")
        gdb.run(f"set var scenario = {name}", "tbreak done", "continue", "delete")

    run_scenario("WATCHDOG")
    assert not list_reported_devices(capfd.readouterr().err)
    for _ in range(2):
        run_scenario("ACCESS_DEVICES")
    assert sorted(list_reported_devices(capfd.readouterr().err)) == [
        "ARM timer",
        "PCM (I2S) controller",
        "PWM controller",
        "SPI controller SPI1",
    ]
