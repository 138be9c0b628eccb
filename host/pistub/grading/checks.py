"""Parses the [exercise] and [[check]] tables of lab.toml (docs/grading.md)."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple

from pistub.errors import UserError

DEFAULT_START_SYMBOL = "main"
DEFAULT_TIMEOUT_SECONDS = 1.0
MAX_TIMEOUT_SECONDS = 600
MAX_OUTPUT_SIZE = 1 << 16
MEMORY_WORD_BITS = 32
NUMBER = r"0[xX][0-9a-fA-F]+|0|[1-9][0-9]*"
ADDRESS = re.compile(rf"({NUMBER})|([A-Za-z_.$][\w.$]*)(?: *([+-]) *({NUMBER}))?")


class Address(NamedTuple):
    symbol: str  # empty for an absolute address
    offset: int

    def __str__(self) -> str:
        if not self.symbol:
            return f"{self.offset:#x}"
        return f"{self.symbol}{self.offset:+}" if self.offset else self.symbol


Value = int | Address
MemoryWords = tuple[tuple[Address, Value], ...]


@dataclass(frozen=True)
class Check:
    name: str
    start: Address | None = None  # None for the program's first instruction
    call: Address | None = None
    until: Address | None = None
    arguments: tuple[Value, ...] = ()
    returns: tuple[Value, ...] = ()
    before: MemoryWords = ()
    after: MemoryWords = ()
    output: str | None = None
    timeout: float = DEFAULT_TIMEOUT_SECONDS

    def list_symbols(self) -> list[str]:
        values = [self.start, self.call, self.until, *self.arguments, *self.returns]
        values += [value for pair in self.before + self.after for value in pair]
        addresses = [value for value in values if isinstance(value, Address)]
        return [address.symbol for address in addresses if address.symbol]


@dataclass(frozen=True)
class Exercise:
    file_names: tuple[str, ...]
    checks: tuple[Check, ...]


def parse_exercise(settings: dict[str, Any], path: Path, bits: int) -> Exercise:
    """`settings` were read from `path`. `bits` is the width of a register."""
    table, checks = settings.get("exercise"), settings.get("check")
    if table is None or not checks:
        raise UserError(f"{path} needs an [exercise] table and a [[check]] to grade.")
    where = f"{path}: [exercise]"
    fields = _parse_table(table, {"files": _parse_file_names}, where)
    if not fields:
        raise UserError(f"{where}: the key `files` is missing.")
    if not isinstance(checks, list):
        raise UserError(f"{path}: write each check as [[check]], in double brackets.")
    return Exercise(
        fields["files"],
        tuple(
            _parse_check(check, f"{path}: check {number}", bits)
            for number, check in enumerate(checks, start=1)
        ),
    )


def _parse_table(
    table: object, parsers: dict[str, Callable[[Any], Any]], where: str
) -> dict[str, Any]:
    """`parsers` has a function for each valid key, which may raise ValueError."""
    if not isinstance(table, dict):
        raise UserError(f"{where}: expected a table, not {table!r}.")
    fields = {}
    for key, value in table.items():
        if key not in parsers:
            raise UserError(
                f"{where}: unknown key `{key}`. The keys are {', '.join(parsers)}."
            )
        try:
            fields[key] = parsers[key](value)
        except ValueError as error:
            raise UserError(f"{where}: `{key}`: {error}.") from None
    return fields


def _parse_check(table: object, where: str, bits: int) -> Check:
    if isinstance(table, dict) and isinstance(table.get("name"), str):
        where += f" ({table['name']})"
    parsers: dict[str, Callable[[Any], Any]] = {
        "name": _parse_string,
        "start": _parse_address,
        "before": _parse_memory_words,
        "call": _parse_address,
        "arguments": lambda value: _parse_values(value, bits),
        "until": _parse_address,
        "returns": lambda value: _parse_result(value, bits),
        "after": _parse_memory_words,
        "output": _parse_output,
        "timeout": _parse_timeout,
    }
    fields = _parse_table(table, parsers, where)
    if ("call" in fields) == ("until" in fields):
        raise UserError(f"{where}: give exactly one of `call` and `until`.")
    if "call" in fields:
        arguments = ", ".join(map(format_value, fields.get("arguments", ())))
        default_name = f"{fields['call']}({arguments})"
        fields.setdefault("start", Address(DEFAULT_START_SYMBOL, 0))
    elif "arguments" in fields:
        raise UserError(f"{where}: `arguments` needs `call`, not `until`.")
    else:
        default_name = f"until {fields['until']}"
    fields["name"] = fields.get("name") or default_name
    return Check(**fields)


def format_value(value: Value) -> str:
    """A large number is usually an address or a bit pattern, so it is in hex."""
    return f"{value:#x}" if isinstance(value, int) and value >= 0x1000 else str(value)


def _parse_string(value: object) -> str:
    if not isinstance(value, str):
        raise ValueError(f"expected a string in quotes, not {value!r}")
    return value


def _parse_output(value: object) -> str:
    text = _parse_string(value)
    if len(text.encode()) >= MAX_OUTPUT_SIZE // 2:  # LF may arrive as CRLF
        raise ValueError(f"the limit is {MAX_OUTPUT_SIZE // 2 - 1} bytes")
    return text.replace("\r\n", "\n")


def _parse_file_names(value: object) -> tuple[str, ...]:
    if not isinstance(value, list) or not value:
        raise ValueError(f'expected a list such as ["exercise.S"], not {value!r}')
    for name in value:
        path = PurePosixPath(_parse_string(name))
        if path.is_absolute() or ".." in path.parts or not path.parts:
            raise ValueError(f"{name!r} is not a file in the lab's directory")
        if path.name.lower() in ("makefile", "gnumakefile") or path.suffix == ".mk":
            raise ValueError(f"{name!r} is a makefile, which a student may not supply")
    return tuple(value)


def _parse_timeout(value: object) -> float:
    if isinstance(value, (int, float)) and not isinstance(value, bool):
        if 0 < value <= MAX_TIMEOUT_SECONDS:
            return value
    raise ValueError(
        f"expected seconds above 0 and up to {MAX_TIMEOUT_SECONDS}, not {value!r}"
    )


def _parse_address(value: object) -> Address:
    if not (match := ADDRESS.fullmatch(_parse_string(value).strip())):
        raise ValueError(f"{value!r} is not an address, a symbol or symbol+offset")
    number, symbol, sign, offset = match.groups(default="")
    return Address(symbol, int(number or sign + offset or "0", 0))


def _parse_value(value: object, bits: int) -> Value:
    if isinstance(value, str):
        return _parse_address(value)
    if not isinstance(value, int) or isinstance(value, bool):
        raise ValueError(f"expected an integer or a symbol in quotes, not {value!r}")
    if not -(1 << bits - 1) <= value < 1 << bits:
        raise ValueError(f"{value} does not fit in {bits} bits")
    return value


def _parse_values(value: object, bits: int) -> tuple[Value, ...]:
    values = value if isinstance(value, list) else [value]
    return tuple(_parse_value(each, bits) for each in values)


def _parse_result(value: object, bits: int) -> tuple[Value, ...]:
    values = _parse_values(value, bits)
    if len(values) not in (1, 2):
        raise ValueError(f"expected one value or [low, high], not {value!r}")
    return values


def _parse_memory_words(table: object) -> MemoryWords:
    if not isinstance(table, dict):
        raise ValueError(f'expected a table such as {{ "0x4000" = 7 }}, not {table!r}')
    words = []
    for key, value in table.items():
        symbol, offset = _parse_address(key)
        for index, word in enumerate(_parse_values(value, MEMORY_WORD_BITS)):
            words.append((Address(symbol, offset + 4 * index), word))
    return tuple(words)
