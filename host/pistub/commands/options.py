"""Parses a command's options, and checks the output files that they name."""

import argparse
import math
import os
import re
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NoReturn

import gdb

from pistub.errors import UserError

HEADER_SIZE = 4096


class OptionParser(argparse.ArgumentParser):
    def __init__(self, usage: str) -> None:
        super().__init__(usage=usage, add_help=False, allow_abbrev=False)

    def error(self, message: str) -> NoReturn:
        raise gdb.GdbError(f"{message[0].upper()}{message[1:]}.\nUsage: {self.usage}")


def make_number_parser(minimum: float, maximum: int) -> Callable[[str], float]:
    def parse_number(text: str) -> float:
        number = math.nan
        with suppress(ValueError):
            number = float(text)
        if not minimum <= number <= maximum:
            message = f'"{text}" is not a number from {minimum} to {maximum}'
            raise argparse.ArgumentTypeError(message)
        return number

    return parse_number


def parse_output_path(text: str) -> Path:
    if not text:
        raise argparse.ArgumentTypeError("the file name is empty")
    return Path(os.path.expanduser(text)).absolute()


@contextmanager
def report_write_errors(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise UserError(f"Cannot write {path}: {error.strerror}.") from None


def validate_output_file(path: Path, format_name: str, header_pattern: bytes) -> None:
    """Raises unless path is writable, and is new, empty or starts with header_pattern.

    So a mistyped command replaces neither the program nor its source.
    """
    with report_write_errors(path):
        if not path.exists():
            tempfile.TemporaryFile(dir=path.parent).close()
            return
        if not path.is_file():
            raise UserError(f"Cannot write {path}: it is not a regular file.")
        with path.open("r+b") as file:
            header = file.read(HEADER_SIZE)
    if header and not re.match(header_pattern, header):
        raise UserError(f"{path} exists, and is not a {format_name} file.")
