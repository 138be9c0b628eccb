"""`pistub run`: runs a program with no prompt, and exits with its status."""

import argparse
import difflib
import math
import sys
from contextlib import ExitStack, suppress

from pistub.cli import debug, options, packages
from pistub.cli.streams import open_closed_streams
from pistub.emulator.qemu import Emulator
from pistub.errors import UserError

OPTION_NAMES = ("--port", "--board", "--timeout")
USAGE = "pistub run ELF [--port PORT] [--board BOARD] [--timeout SECONDS] [ARGUMENT...]"
TYPO_SIMILARITY = 0.8  # an unknown option this close to one of ours is an error


def add_commands(subparsers: options.Subparsers) -> None:
    parser = options.add_command(subparsers, "run", run_elf)
    parser.usage = USAGE
    parser.add_argument(
        "words",
        nargs=argparse.REMAINDER,
        metavar="ELF [ARGUMENT...]",
        help="the program and its arguments; no word after -- is pistub's option",
    )
    _add_options(parser)


def run_elf(arguments: options.Arguments) -> None:
    """Run a program with no prompt, and exit with its status."""
    elf_name, *program_arguments = _parse_later_options(arguments)
    open_closed_streams()
    packages.ensure_installed(*packages.DEBUGGER)
    # pyserial and pyelftools may be newly installed.
    from pistub.client.connection import BoardRebootError
    from pistub.elf import ElfImage
    from pistub.unattended.runner import EXIT_ERROR, Runner

    try:
        path = options.parse_path(elf_name)
        runner = Runner(ElfImage(path), path, packages.GDB, arguments.timeout)
        with ExitStack() as stack:
            if not (port := arguments.port):
                board = arguments.board or debug.choose_board(path)
                image = debug.prepare_emulation(board)
                port = stack.enter_context(Emulator(board, image, runner)).port
            elif arguments.board:
                debug.detect_board(port, arguments.board)
            status = runner.run_program(port, program_arguments)
    except (UserError, OSError, BoardRebootError) as error:
        print(f"pistub: {error}", file=sys.stderr)
        status = EXIT_ERROR
    sys.exit(status)


def _add_options(parser: argparse.ArgumentParser) -> None:
    options.add_port(parser)
    options.add_board(parser, "the one the ELF was built for")
    parser.add_argument(
        "--timeout",
        type=_parse_timeout,
        metavar="SECONDS",
        help="stop the program after this time (default: never)",
    )


def _parse_later_options(arguments: options.Arguments) -> list[str]:
    """Parses the options after the ELF. Returns the ELF and the program's arguments.

    Cargo appends those with no `--`, so an unknown option is the program's.
    """
    parser = argparse.ArgumentParser("pistub run", USAGE, allow_abbrev=False)
    _add_options(parser)
    end = (arguments.words + ["--"]).index("--")
    words = parser.parse_known_args(arguments.words[:end], arguments)[1]
    for name in (word.split("=")[0] for word in words if word.startswith("-")):
        for match in difflib.get_close_matches(name, OPTION_NAMES, 1, TYPO_SIMILARITY):
            parser.error(f"{name}: use {match}, or put it after -- for the program")
    words += arguments.words[end + 1 :]
    if not words:
        parser.error("the following arguments are required: ELF")
    return words


def _parse_timeout(text: str) -> float:
    with suppress(ValueError):
        if 0 < float(text) < math.inf:
            return float(text)
    raise argparse.ArgumentTypeError(f"{text!r} is not a positive number of seconds")
