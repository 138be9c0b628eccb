"""Parses and describes the calling-convention violations of `monitor check why`."""

import re
from collections.abc import Callable
from typing import NamedTuple

VIOLATION = re.compile(r"function=(\w+) register=(\w+) entry=(\w+) now=(\w+)")


class Violation(NamedTuple):
    function: int
    register: str  # or "alignment"
    entry: int
    now: int

    def describe(
        self,
        word_size: int,
        format_address: Callable[[int], str],
        format_value: Callable[[int], str],
    ) -> str:
        function, register, entry, now = self
        name = format_address(function)
        if register == "pc":
            expected, actual = format_address(entry), format_address(now)
            return (
                f"{name} is about to return to {actual}, but should go to {expected}."
            )
        if register == "alignment":
            size = 2 * word_size
            return f"SP was {entry:#x} at the call of {name}: not a multiple of {size}."
        if register == "sp":
            direction = "low" if now < entry else "high"
            values = f"{entry:#x} at entry, {now:#x} now"
            return f"{name} left SP {abs(now - entry)} bytes too {direction}: {values}."
        values = f"{format_value(entry)} at entry, {format_value(now)} now"
        return f"{name} did not restore {register}, which is callee-saved: {values}."


def parse_violations(text: str) -> list[Violation]:
    return [
        Violation(int(function, 16), register, int(entry, 16), int(now, 16))
        for function, register, entry, now in VIOLATION.findall(text)
    ]
