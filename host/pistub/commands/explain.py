"""`rpi explain`: prints an explanation after each step."""

from contextlib import suppress

import gdb

from pistub.commands.registry import command
from pistub.views.arm.instruction import Instruction
from pistub.views.explain import Explanation, summarize_changes
from pistub.views.gdb_api.cli import parse_switch, run_command
from pistub.views.gdb_api.events import add_listener, add_stop_listener
from pistub.views.gdb_api.memory import read_instruction
from pistub.views.gdb_api.snapshot import Snapshot, previous_stop, take_snapshot
from pistub.views.gdb_api.style import print_lines
from pistub.views.listing import instruction_cache
from pistub.views.step import Step


class StepExplainer:
    def __init__(self) -> None:
        self.is_enabled = False
        self.is_reversing = False
        self.next_insn: Instruction | None = None
        self.flag_setter: str | None = None  # the mnemonic that last set the flags
        self.last_snapshot: Snapshot | None = None
        add_listener(gdb.events.cont, self._on_resume)
        add_stop_listener(self._on_stop)

    def _on_resume(self, _: object) -> None:
        """Reads the instruction before it runs, since it may overwrite itself."""
        before = previous_stop.snapshot
        if self.is_enabled and before and before.is_arm:
            self.is_reversing = "Reverse" in run_command("show exec-direction")
            self.next_insn = None if self.is_reversing else _fetch_instruction(before)
            if before != self.last_snapshot:  # the user has changed a register
                self.flag_setter = None
        instruction_cache.clear()

    def _on_stop(self, event: object) -> None:
        before = previous_stop.snapshot
        if not self.is_enabled or not before or hasattr(event, "stop_signal"):
            return
        after = self.last_snapshot = take_snapshot()
        if line := after.is_arm and self._explain_instruction(before, after):
            print_lines([f"  {line}"])
        elif before != after and not hasattr(event, "breakpoints"):
            print_lines([f"  {summarize_changes(before, after)}"])

    def _explain_instruction(self, before: Snapshot, after: Snapshot) -> str:
        """Returns "" unless a single instruction accounts for every change."""
        flag_setter, self.flag_setter = self.flag_setter, None
        if self.is_reversing:
            step = _match_step(_fetch_instruction(after), after, before)
            return f"back over: {Explanation(step, None)}" if step else ""
        step = _match_step(self.next_insn, before, after)
        if not step:
            return ""
        self.flag_setter = step.insn.mnemonic if step.sets_flags else flag_setter
        return str(Explanation(step, flag_setter))


def _fetch_instruction(snapshot: Snapshot) -> Instruction | None:
    with suppress(gdb.error):
        return instruction_cache.get(snapshot["pc"]) or read_instruction(snapshot["pc"])
    return None


def _match_step(insn: Instruction | None, old: Snapshot, new: Snapshot) -> Step | None:
    step = insn and Step(insn, old, new)
    return step if step and step.explains_all_changes() else None


explainer = StepExplainer()


@command("rpi explain")
def set_explaining(argument: str) -> None:
    """Say after each step what it did, and why.
    Usage: rpi explain [on|off]

    After "stepi" the line explains the instruction.  After a longer step it lists
    the registers that changed."""
    if argument:
        explainer.is_enabled = parse_switch(argument, "rpi explain")
        previous_stop.is_tracking |= explainer.is_enabled
    else:
        print_lines([f"Explanations are {'on' if explainer.is_enabled else 'off'}."])
