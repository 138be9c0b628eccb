"""Describes the calling-convention violations that the stub reports."""

import gdb

from pistub.rsp.violations import Violation, parse_violations
from pistub.views.gdb_api.cli import run_command
from pistub.views.gdb_api.events import add_listener, add_stop_listener
from pistub.views.gdb_api.inferior import require_convention
from pistub.views.gdb_api.style import format_number, print_lines
from pistub.views.gdb_api.symbols import format_code_address


def describe_violation(violation: Violation) -> str:
    abi = require_convention()
    return violation.describe(
        abi.word_size,
        format_code_address,
        lambda value: format_number(value, abi.word_bits),
    )


class ViolationReporter:
    def __init__(self) -> None:
        self.is_enabled = False
        self.has_violation = False  # at the latest stop
        add_stop_listener(self._on_stop)
        removed = gdb.events.connection_removed  # type: ignore[attr-defined]
        add_listener(removed, self._on_disconnect)

    def _on_stop(self, _: object) -> None:
        """Queries at every stop, since a violation looks like the end of a step."""
        output = run_command("monitor check why") if self.is_enabled else ""
        violations = parse_violations(output)
        self.has_violation = bool(violations)
        print_lines(map(describe_violation, violations))

    def _on_disconnect(self, _: object) -> None:
        """The stub disables its checker for each new client."""
        self.is_enabled = False


reporter = ViolationReporter()
