"""The views in a real 80 by 24 terminal, which tmux provides."""

import re
import shlex
import subprocess

import pytest

from harness import wait_until
from pistub import ROOT

PACKET = re.compile(rb"(?:\$|\xfb[A-Z])[^#]*#")
STEP_COUNT = 8


class Terminal:
    def __init__(self, socket, elf):
        self.socket, self.prompt_number = socket, 0
        gdb = ["gdb-multiarch", "-nx", "-q", "-x", ROOT / "host" / "gdbinit.py", elf]
        command = "exec " + shlex.join(map(str, gdb))
        self.run_tmux("-f/dev/null", "new-session", "-d", "-x80", "-y24", command)
        self.wait_for(r"\(gdb\)")

    def run_tmux(self, *arguments):
        command = ["tmux", "-u", "-S", self.socket, *arguments]
        return subprocess.run(command, capture_output=True, encoding="utf-8").stdout

    def capture_screen(self, *options):
        return self.run_tmux("capture-pane", "-p", *options)

    def wait_for(self, pattern):
        capture = self.capture_screen
        wait_until(lambda: re.search(pattern, capture()), capture)

    def type_line(self, line):
        self.run_tmux("send-keys", "-l", line + "\n")

    def run(self, *lines):
        """Waits for a new prompt after each line. A GDB error causes a timeout."""
        for line in lines:
            self.prompt_number += 1
            script = f"{line}\nset prompt [{self.prompt_number}]"
            self.type_line(f"python gdb.execute({script!r})")
            self.wait_for(rf"(?m)^\[{self.prompt_number}\] *$")
        return self.capture_screen()

    def close(self):
        self.run_tmux("kill-server")


@pytest.fixture
def terminal(pi, program, cleanup, tmp_path_factory):
    elf = program("views/workload.c", flags=["-O0"])
    return cleanup(Terminal(tmp_path_factory.mktemp("tmux") / "socket", elf))


def run_to_recurse(terminal, pi, connect):
    terminal.run(f"{connect} {pi.port}", "load", "tbreak *recurse", "continue")


@pytest.mark.boards("pi1")
def test_colours_follow_the_style_settings(terminal, pi):
    run_to_recurse(terminal, pi, "rpi connect")
    terminal.run("set pagination off", "shell clear", "rpi stack")
    assert re.search(r"\033\[33mrecurse", terminal.capture_screen("-e"))
    terminal.run("set style function foreground cyan", "shell clear", "rpi stack")
    assert re.search(r"\033\[36mrecurse", terminal.capture_screen("-e"))
    terminal.run("set style enabled off", "shell clear", "rpi stack")
    assert "-+ recurse" in terminal.capture_screen()
    assert "\033" not in terminal.capture_screen("-e")


@pytest.mark.boards("pi1", "pi3")
def test_layout_follows_the_program(terminal, pi):
    run_to_recurse(terminal, pi, "rpi connect")
    terminal.run("layout rpi")  # which may still be drawing at the prompt
    terminal.wait_for(r"pc +0x\w+ recurse .*(lr|x30) +0x\w+ main\+")
    terminal.wait_for(r"=> \w+ +(push|stp|sub)")
    terminal.wait_for("SP>")
    terminal.type_line("rpi live 1000")
    terminal.wait_for(r"\* pc +0x\w+ recurse\+4 .*\* sp")
    terminal.wait_for(r"to main\+")
    terminal.run_tmux("send-keys", "C-c")
    terminal.run("next", "set var level = 0x1234")
    terminal.wait_for(r"01234\w* +level")
    assert "callee-saved" in terminal.run("rpi regs"), "the pager would wait for a key"


@pytest.mark.boards("pi1", "pi3")
@pytest.mark.parametrize("connect", ["rpi connect", "target remote"])
def test_refresh_costs_at_most_four_round_trips(terminal, pi, connect):
    def count_round_trips():
        counts = []
        for _ in range(STEP_COUNT):
            start = len(pi.capture.sent)
            terminal.run("stepi")
            counts.append(len(PACKET.findall(bytes(pi.capture.sent[start:]))))
        return counts

    run_to_recurse(terminal, pi, connect)
    baseline = count_round_trips()
    terminal.run("set confirm off", "load", "tbreak *recurse", "continue")
    terminal.run("layout rpi", "rpi explain on")
    extra = [count - base for count, base in zip(count_round_trips(), baseline)]
    print("extra round trips:", extra)  # for docs/views.md
    assert "recurse+" in terminal.capture_screen()
    assert max(extra) <= 4


@pytest.mark.extended
@pytest.mark.boards("pi1")
def test_gpio_layout_has_room_for_every_pin(terminal, pi):
    screen = terminal.run(f"rpi connect {pi.port}", "layout rpi", "layout gpio")
    assert len(re.findall(r"\d (low|high) ", screen)) == 28, screen
