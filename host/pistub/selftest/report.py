"""Runs the checks, and prints their results as a Markdown table."""

import platform

from pistub import VERSION
from pistub.client import diagnosis
from pistub.client.connection import BoardRebootError, BoardTimeoutError
from pistub.client.serial_port import is_network_port
from pistub.errors import UserError
from pistub.selftest.checks import CHECKS
from pistub.selftest.target import Target


def run_selftest(port_name: str) -> None:
    """Raises UserError if a check failed."""
    with diagnosis.open_with_diagnosis(port_name) as port:
        info = diagnosis.identify_stub(port, port_name)
        target = Target(port, info.board, is_network_port(port_name))
        print("Paste this into an issue, with your Pi's model and your adapter's:\n")
        print(f"pistub {VERSION} on {platform.platform()}, port {port_name}")
        print("Stub:", info.reply.decode().replace(":", "=").replace(";", " "))
        print("\n| Check | Result | Observed |\n|---|---|---|")
        failure_count = _run_checks(target)
    print()
    if failure_count:
        raise UserError(f"{failure_count} of the {len(CHECKS)} checks failed.")


def _run_checks(target: Target) -> int:
    failure_count = 0
    for title, check in CHECKS.items():
        try:
            target.load_program()
            print(f"| {title} | ok | {check(target)} |", flush=True)
        except (UserError, BoardRebootError) as error:
            failure_count += 1
            print(f"| {title} | FAILED | {error} |")
            if isinstance(error, BoardTimeoutError):
                break
    return failure_count
