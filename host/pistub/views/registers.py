"""`rpi regs`: each register with its role, and a star on those that changed."""

from pistub.bits import sign_extend
from pistub.views.arm import psr
from pistub.views.gdb_api import symbols
from pistub.views.gdb_api.snapshot import previous_stop, take_snapshot
from pistub.views.gdb_api.style import (
    MAX_DECIMAL,
    apply_style,
    format_number,
    pad_text,
    strip_style,
)
from pistub.views.gdb_api.threads import is_task_selected

ROLE_WIDTH = 24
NOT_SAVED = "not saved"  # by a suspended task


class RegisterView:
    def __init__(self) -> None:
        current, self.previous = take_snapshot(), previous_stop.snapshot
        self.abi, self.values = current.abi, current.values
        self.changed = current.list_changes(self.previous)
        is_wide = max(self.values.values()) >> 32
        self.bits = self.abi.word_bits if self.abi else 64 if is_wide else 32
        self.roles = self.abi.roles if self.abi else dict.fromkeys(self.values, "")
        previous_stop.is_tracking = True

    def render_table(self) -> list[str]:
        lines = []
        for name, role in self.roles.items():
            cell = self._mark_change(name, f"{name:4} {self._format_hex(name)}")
            notes = (self._interpret_value(name), self._format_previous(name))
            comment = ", ".join(filter(None, notes))
            lines.append(f"{cell}  {role:{ROLE_WIDTH}}  {comment}")
        return lines + self._render_status()

    def render_compact(self, width: int) -> list[str]:
        """For a TUI window: PC, LR and SP, then CPSR, a grid of the rest, and SPSR."""
        abi = self.abi
        special = ["pc", abi.link_register, abi.stack_pointer] if abi else []
        heading = ""
        for name in special:
            value = f"{self.values[name]:#x}" if name in self.values else NOT_SAVED
            cell = self._mark_change(name, f"{name:4}{value}")
            cell += f" {self._interpret_value(name)}"
            heading += pad_text(cell, width // 3) + " "
        others = [name for name in self.roles if name not in special]
        grid = self._render_grid(others, width)
        status = self._render_status()
        return [heading.rstrip(), *status[:1], *grid, *status[1:]]

    def _render_grid(self, names: list[str], width: int) -> list[str]:
        values = {name: self.values[name] for name in names if name in self.values}
        name_width = max(map(len, names))
        digits = max(8, len(f"{max(values.values(), default=0):x}"))
        cells = []
        for name in names:
            text = f"{values[name]:0{digits}x}" if name in values else "-" * digits
            cells.append(self._mark_change(name, f"{name:{name_width}} {text}"))
        column_count = max(1, width // (len(strip_style(cells[0])) + 1))
        starts = range(0, len(cells), column_count)
        return [" ".join(cells[start : start + column_count]) for start in starts]

    def render_banks(self) -> list[str]:
        """A column for each mode's banked registers."""
        banks = psr.get_shown_banks(self.bits, self.values.get("cpsr", 0))
        width = self.bits // 4 + 4
        if f"sp_{banks[0]}" not in self.values:
            subject = "A suspended task" if is_task_selected() else "This target"
            return [f"{subject} does not show other modes' registers."]
        active = psr.get_bank(self.values["cpsr"])
        titles = (f" {bank}" + " (now)" * (bank == active) for bank in banks)
        rows = {"": [apply_style("title", title) for title in titles]}
        for name in psr.BANKED_REGISTERS[self.bits]:
            rows[name] = [self._format_banked(name, bank, banks[0]) for bank in banks]
        return [
            f"  {name:4}" + "".join(pad_text(cell, width) for cell in cells)
            for name, cells in rows.items()
        ]

    def _format_banked(self, register: str, bank: str, user_bank: str) -> str:
        name = f"{register}_{bank}"
        if name in self.values:
            return self._mark_change(name, self._format_hex(name), separator="")
        is_shared = f"{register}_{user_bank}" in self.values
        return f" (as {user_bank})" if is_shared else " -"

    def _render_status(self) -> list[str]:
        if not (self.abi and self.abi.is_arm):
            return []
        if "cpsr" not in self.values:
            return [f"  cpsr {NOT_SAVED}"]
        lines, cpsr = [self._format_status("cpsr", "cpsr")], self.values["cpsr"]
        if self.bits == 32 and psr.get_bank(cpsr) == "usr":
            lines.append(f"  spsr (there is none in {psr.get_mode_name(cpsr)})")
        elif psr.get_spsr_name(cpsr) in self.values:
            lines.append(self._format_status("spsr", psr.get_spsr_name(cpsr)))
        return lines

    def _format_status(self, title: str, name: str) -> str:
        value = self.values[name] & 0xFFFFFFFF
        cell = self._mark_change(name, f"{title} {value:#010x}")
        if self.bits == 32 and not value & psr.AARCH32_BIT:
            return f"{cell}  not in use: it names no valid mode"
        return f"{cell}  {psr.format_status(value)}"

    def _format_hex(self, name: str) -> str:
        if name not in self.values:
            return NOT_SAVED.ljust(self.bits // 4 + 2)
        return f"0x{self.values[name]:0{self.bits // 4}x}"

    def _format_previous(self, name: str) -> str:
        if name not in self.changed or name == "pc" or not self.previous:
            return ""
        return f"was {format_number(self.previous.values[name], self.bits)}"

    def _mark_change(self, name: str, text: str, separator: str = " ") -> str:
        if name in self.changed:
            return apply_style("highlight", f"*{separator}{text}")
        return f" {separator}{text}"

    def _interpret_value(self, name: str) -> str:
        """Returns the value as a symbol or a small decimal number, or ""."""
        abi, value = self.abi, self.values.get(name)
        if value is None or abi and name == abi.stack_pointer:
            return ""
        if name == "pc" or abi and name == abi.link_register:
            return symbols.get_code_name(value)
        signed = sign_extend(value, self.bits)
        decimal = str(signed) if abs(signed) <= MAX_DECIMAL else ""
        return symbols.get_data_name(value) or decimal
