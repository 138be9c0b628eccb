"""Formats and prints text. Colours follow `set style`, and are never the only cue."""

import os
import re
from collections.abc import Iterable

import gdb

from pistub.bits import sign_extend

COLOURS = ("black", "red", "green", "yellow", "blue", "magenta", "cyan", "white")
INTENSITIES = {"bold": 1, "dim": 2}
FIRST_COLOUR_CODES = {"foreground": 30, "background": 40}
ESCAPE_SEQUENCE = re.compile("(\033\\[[0-9;]*m)")
MAX_DECIMAL = 4095  # larger numbers are more often addresses or masks


def apply_style(style: str, text: str) -> str:
    """style is one of GDB's, such as "address", "function" or "highlight"."""
    is_terminal = os.isatty(1) and os.environ.get("TERM", "dumb") != "dumb"
    if not (text and is_terminal and gdb.parameter("style enabled")):
        return text
    codes = []
    for attribute, first_code in FIRST_COLOUR_CODES.items():
        colour = str(gdb.parameter(f"style {style} {attribute}"))
        if colour in COLOURS:
            codes.append(first_code + COLOURS.index(colour))
    intensity = str(gdb.parameter(f"style {style} intensity"))
    if intensity in INTENSITIES:
        codes.append(INTENSITIES[intensity])
    return f"\033[{';'.join(map(str, codes))}m{text}\033[m" if codes else text


def strip_style(text: str) -> str:
    return ESCAPE_SEQUENCE.sub("", text)


def pad_text(text: str, width: int) -> str:
    return text + " " * (width - len(strip_style(text)))


def truncate_text(text: str, width: int) -> str:
    """Cuts text to width columns, and ends it with ">" if it was longer."""
    if len(strip_style(text)) <= width:
        return text
    result, remaining = "", width - 1
    for part in ESCAPE_SEQUENCE.split(text):
        if not ESCAPE_SEQUENCE.match(part):
            part = part[:remaining]
            remaining -= len(part)
        result += part
    return result + ">"


def format_number(value: int, bits: int) -> str:
    """Formats a small value as signed decimal, and any other as hexadecimal."""
    signed = sign_extend(value, bits)
    return str(signed) if abs(signed) <= MAX_DECIMAL else f"{value:#x}"


def print_lines(lines: Iterable[str]) -> None:
    gdb.write("".join(line.rstrip() + "\n" for line in lines))
