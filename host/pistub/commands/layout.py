"""For demonstrations: `layout rpi`, and `rpi live`, which steps on a timer."""

import math
import time
from contextlib import nullcontext, suppress

import gdb

from pistub.commands.registry import command
from pistub.views.arm import psr
from pistub.views.arm.instruction import REGISTER_BRANCHES
from pistub.views.checker import reporter
from pistub.views.gdb_api import events
from pistub.views.gdb_api.cli import UsageError, run_command
from pistub.views.gdb_api.inferior import require_program
from pistub.views.gdb_api.memory import read_instruction
from pistub.views.gdb_api.snapshot import Snapshot, take_snapshot
from pistub.views.gdb_api.style import print_lines
from pistub.views.gdb_api.symbols import format_code_address
from pistub.views.sampling.ctrl_c import defer_ctrl_c
from pistub.views.windows import refresh_windows, register_windows

DEFAULT_INTERVAL_SECONDS, MAX_INTERVAL_SECONDS = 1.0, 3600.0
STEP_COMMANDS = ("stepi", "nexti", "step", "next", "reverse-stepi")
LAYOUT = "rpi rpi_regs 7 {-horizontal rpi_code 1 rpi_stack 1} 11 cmd 6"

if hasattr(gdb, "register_window_type"):  # GDB can be built without its TUI
    register_windows()
    gdb.execute(f"tui new-layout {LAYOUT}")
    events.add_listener(gdb.events.before_prompt, refresh_windows)


def _parse_live_arguments(argument: str) -> tuple[float, str]:
    interval, step_command = DEFAULT_INTERVAL_SECONDS, STEP_COMMANDS[0]
    for word in argument.lower().split():
        if word in STEP_COMMANDS:
            step_command = word
            continue
        try:
            interval = float(word)
        except ValueError:
            interval = math.nan
        if not 0 <= interval <= MAX_INTERVAL_SECONDS:
            raise UsageError(word, f"rpi live [SECONDS] [{'|'.join(STEP_COMMANDS)}]")
    return interval, step_command


def _run_step(step_command: str) -> bool:
    """Returns False if anything but the end of the step stopped the program."""
    events.pending_interrupts.clear()
    # A reverse step cannot be interrupted, so a Ctrl-C sent to the board is lost.
    with defer_ctrl_c() if step_command == "reverse-stepi" else nullcontext():
        gdb.execute(step_command)
    is_complete = "after being stepped" in run_command("info program")
    return is_complete and not (events.pending_interrupts or reporter.has_violation)


def _is_branch_to_itself(snapshot: Snapshot) -> bool:
    """Checked before each step, since a `next` or `step` from there never ends."""
    if not snapshot.is_arm:
        return False
    try:
        insn = read_instruction(snapshot["pc"])
    except gdb.MemoryError:  # the step will report the fault
        return False
    if insn.condition and not psr.passes_condition(snapshot["cpsr"], insn.condition):
        return False
    if insn.operation in REGISTER_BRANCHES or insn.writes_pc and insn.mnemonic == "mov":
        register = insn.operands[-1] if insn.operands else "x30"
        is_thumb = psr.is_thumb(snapshot["cpsr"])
        thumb_bit = int(is_thumb and insn.operation == "bx")
        return register in snapshot and snapshot[register] == insn.address | thumb_bit
    return insn.operation == "b" and insn.target == insn.address


def _report_stuck(snapshot: Snapshot) -> None:
    address = format_code_address(snapshot["pc"])
    print_lines([f"The program is stuck at {address}, which jumps to itself."])


@command("rpi live")
def step_repeatedly(argument: str) -> None:
    """Step repeatedly, until Ctrl-C, a breakpoint, a fault or a jump to itself.
    Usage: rpi live [SECONDS] [stepi|nexti|step|next|reverse-stepi]

    SECONDS is the interval, from 0 to 3600.  The default is one "stepi" each
    second.  Use it with "layout rpi" and "rpi explain on"."""
    interval, step_command = _parse_live_arguments(argument)
    require_program()
    print_lines(["Stepping.  Press Ctrl-C to stop."])
    with suppress(KeyboardInterrupt), gdb.with_parameter("pagination", False):
        while True:
            deadline = time.monotonic() + interval
            if step_command != "reverse-stepi":
                if _is_branch_to_itself(snapshot := take_snapshot()):
                    _report_stuck(snapshot)
                    break
            if not _run_step(step_command):
                break
            refresh_windows()
            gdb.flush()
            time.sleep(max(0, deadline - time.monotonic()))
