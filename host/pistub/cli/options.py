"""The options that several subcommands share."""

import argparse
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from pistub.boards import BOARDS, Board

if TYPE_CHECKING:
    Subparsers = argparse._SubParsersAction[argparse.ArgumentParser]
else:
    Subparsers = argparse._SubParsersAction
Arguments = argparse.Namespace


def add_command(
    subparsers: Subparsers, name: str, run: Callable[[Arguments], None]
) -> argparse.ArgumentParser:
    """The docstring of `run` is the command's help."""
    parser = subparsers.add_parser(name, help=run.__doc__, description=run.__doc__)
    parser.set_defaults(run=run)
    return parser


def add_board(parser: argparse.ArgumentParser, default_text: str) -> None:
    text = f"{', '.join(BOARDS)} (default: {default_text})"
    parser.add_argument("--board", type=_parse_board, help=text)


def add_port(
    parser: argparse.ArgumentParser, default_text: str = "emulate a board"
) -> None:
    text = f"such as /dev/ttyUSB0 or localhost:3333 (default: {default_text})"
    parser.add_argument("--port", help=text)


def parse_path(text: str) -> Path:
    return Path(text).expanduser().absolute()


def _parse_board(name: str) -> Board:
    if name.lower() not in BOARDS:
        choices = ", ".join(BOARDS)
        raise argparse.ArgumentTypeError(f"no board {name!r}; choose from {choices}")
    return BOARDS[name.lower()]
